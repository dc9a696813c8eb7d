// A map item that is reached through a pointer, as `a->b->count` is, has that pointer attached.
#include "frontend/c/raise/raise.h"

#include "dialect/gw/gw.h"
#include "dialect/llvm/build.h"
#include "frontend/openmp/build.h"

// The load of the pointer that the address was computed from, unless that is a whole variable's.
static const Op *base_pointer(const Value *address) {
  while (defined_by(address, OP_LLVM_GETELEMENTPTR) && !op_attr(address->op, GW_VARIABLE))
    address = op_operand(address->op, 0);
  const Op *load = defined_by(address, OP_LLVM_LOAD),
           *place = load ? op_operand(load, 0)->op : NULL;
  if (place && (place->code == OP_LLVM_ALLOCA || op_attr(place, GW_VARIABLE)))
    return is_llvm_ptr(op_type_attr(place, FIELD_elem_type)) ? NULL : load;
  return load;
}

static void add_item(Op *construct, AccData data, int flags) {
  Builder b = builder_before(construct);
  Value *item = build_map(&b, data, flags, OMP_BY_REF);
  if (construct->code == OP_OMP_TARGET)
    omp_add_clause_operand(construct, FIELD_map_vars, item);
  else
    op_add_to_group(construct, FIELD_map_vars, item);
}

// An empty section maps nothing, and attaches its pointer to what is present.
static void attach(Op *construct, const Op *load, const char *name) {
  Builder b = builder_before(construct);
  Value *zero = llvm_i64(&b, 0);
  Value *bounds = acc_build_bounds(
      &b, (AccBounds){
              .lower = zero, .extent = zero, .stride = llvm_i64(&b, 1), .stride_in_bytes = true});
  add_item(construct,
           (AccData){.var = op_result(load, 0),
                     .var_type = I8,
                     .var_ptr_ptr = op_operand(load, 0),
                     .bounds = VALUES(bounds),
                     .name = name},
           OMP_MAP_STORAGE);
}

void attach_base_pointers(Op *construct) {
  Values maps =
      construct->code == OP_OMP_TARGET_UPDATE ? NO_VALUES : op_group(construct, FIELD_map_vars);
  VEC_FOR_EACH (map, maps) {
    const Op *load = base_pointer(op_value(map->op, FIELD_var_ptr));
    if (load && !op_value(map->op, FIELD_var_ptr_ptr) &&
        !(omp_map_flags_of(map->op) & OMP_MAP_IMPLICIT))
      attach(construct, load, op_text_attr(map->op, FIELD_name));
  }
}
