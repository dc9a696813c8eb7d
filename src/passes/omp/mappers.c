// A mapper becomes a function for each kind of directive and each map type that it is used with.
// That takes the address of one element, and calls the functions of the mapper's own items.
#include "passes/omp/mappers.h"

#include "dialect/scf/build.h"
#include "ir/verify.h"
#include "passes/acc/variables.h"
#include "passes/launch/host.h"

enum { MOTION = OMP_MAP_TO | OMP_MAP_FROM };

static Op *mapper_of(const Op *map) {
  const Attr *symbol = op_attr(map, FIELD_mapper_id);
  return symbol ? symbol_resolve(map, symbol) : NULL;
}

bool has_mapper(Ops items) {
  VEC_FOR_EACH (map, items)
    if (op_attr(map, FIELD_mapper_id))
      return true;
  return false;
}

static void set_flags(Op *map, int flags) {
  op_set_attr(map, FIELD_map_type, enum_attr(&omp_map_flags, flags));
}

static int decayed(int outer, int inner) {
  return (outer & ~(MOTION | OMP_MAP_PRESENT)) | (outer & inner & MOTION) |
         (inner & (OMP_MAP_ALWAYS | OMP_MAP_IMPLICIT));
}

// Such an item is mapped for all the elements of an array at once.
static bool is_whole_element(const Op *map, const Value *element, const Op *mapper) {
  int64_t offset = 0;
  return constant_root(op_value(map, FIELD_var_ptr), &offset) == element && !offset &&
         !op_value(map, FIELD_var_ptr_ptr) && !op_value(map, FIELD_bounds) &&
         !op_attr(map, FIELD_mapper_id) &&
         llvm_size_of(op_type_attr(map, FIELD_var_type)) ==
             llvm_size_of(op_type_attr(mapper, FIELD_type));
}

int flags_under_mapper(const Op *map) {
  const Op *mapper = mapper_of(map);
  int flags = omp_map_flags_of(map), own = 0;
  Ops items = mapper ? ops_with_code(mapper, OP_OMP_MAP_INFO) : (Ops){0};
  VEC_FOR_EACH (item, items)
    if (is_whole_element(item, block_arg(op_body(mapper, 0), 0), mapper) &&
        !op_int_attr(item, FIELD_partial_map, false))
      own |= omp_map_flags_of(item);
  if (!mapper)
    return flags;
  return decayed(flags, own) | (flags & OMP_MAP_PRESENT) |
         (op_attr(mapper, OMP_HOLDS_DESCRIPTORS) ? OMP_MAP_TO : 0);
}

// ---- Functions

static void replace_end(Op *end, const Op *mapper, OpCode code, int flags) {
  const Value *element = block_arg(end->block->region->first, 0);
  Ops all = mapped_items(end), items = {0};
  VEC_FOR_EACH (map, all) {
    set_flags(map, decayed(flags, omp_map_flags_of(map)));
    if (!is_whole_element(map, element, mapper) && !described_data(map))
      vec_push(&items, map);
  }
  Builder b = builder_before(end);
  build_motion(&b, code, items);
  build(&b, OP_LLVM_RETURN, NO_VALUES, NO_TYPES);
  Values operands = op_operands(end);
  op_erase(end);
  erase_dead_maps(operands);
}

static const char *function_for(Op *mapper, OpCode code, int flags) {
  const char *name =
      intern(format("%s.%s.%d", op_text_attr(mapper, FIELD_sym_name), op_def(code)->name, flags));
  Op *module = op_parent(mapper);
  if (symbol_lookup(module, name))
    return name;
  Loc loc = {mapper->loc.file, mapper->loc.line, mapper->loc.column, NULL};
  Op *function = llvm_define(module, loc, name, llvm_function_type(NULL, TYPES(PTR)), true);
  block_erase(op_body(function, 0));
  region_clone(op_region(mapper, 0), op_region(function, 0), &(Map){0});
  Ops ops = ops_preorder(function);
  VEC_FOR_EACH (op, ops)
    op->loc.full = NULL;
  VEC_FOR_EACH (op, ops)
    if (starts_with(op->name, "llvm.intr.dbg."))
      op_erase(op);
    else if (op->code == OP_OMP_DECLARE_MAPPER_INFO)
      replace_end(op, mapper, code, flags);
  return name;
}

// ---- Elements

// In bytes. Without a stride, the extents of the inner dimensions give it.
static Value *stride_of(Builder *b, AccData data, int k) {
  Value *stride = acc_read_bounds(data.bounds.items[k]->op).stride;
  if (stride || k == 0)
    return stride ? to_integer(b, stride, I64) : llvm_i64(b, llvm_size_of(data.var_type));
  return llvm_mul(b, stride_of(b, data, k - 1),
                  to_integer(b, acc_read_bounds(data.bounds.items[k - 1]->op).extent, I64));
}

// Leaves the builder in the loop, and returns the address there.
static Value *step_along(Builder *b, Value *address, Value *first, Value *end, Value *stride) {
  Op *loop = scf_for(b, first, end, llvm_i64(b, 1), NO_VALUES);
  *b = builder_in(loop, 0);
  return llvm_element(b, I8, address, llvm_mul(b, for_index(loop), stride));
}

static Value *step_along_dimension(Builder *b, Value *address, AccData data, int k) {
  const Op *dimension = data.bounds.items[k]->op;
  AccBounds bounds = acc_read_bounds(dimension);
  Value *first = bounds.lower ? to_integer(b, bounds.lower, I64) : llvm_i64(b, 0);
  Value *end = bounds.upper ? llvm_add(b, to_integer(b, bounds.upper, I64), llvm_i64(b, 1))
                            : llvm_add(b, first, to_integer(b, bounds.extent, I64));
  address = step_along(b, address, first, end, stride_of(b, data, k));
  return op_attr(dimension, GW_INDIRECT) ? llvm_load(b, PTR, address) : address;
}

void apply_mapper(Builder b, OpCode code, const Op *map) {
  Op *mapper = mapper_of(map);
  AccData data = data_of_map(&b, map);
  int64_t bytes = llvm_size_of(op_type_attr(mapper, FIELD_type));
  int64_t count = bytes ? llvm_size_of(data.var_type) / bytes : 1;
  Value *address = data.var;
  b = builder_in(scf_if(&b, llvm_icmp(&b, NE, address, llvm_zero(&b, PTR)), NO_TYPES), 0);
  // The first dimension of a polymorphic variable runs over the bytes of one element.
  for (int k = data.bounds.count - 1; k >= (count == 0); k--)
    address = step_along_dimension(&b, address, data, k);
  if (count > 1)
    address = step_along(&b, address, llvm_i64(&b, 0), llvm_i64(&b, count), llvm_i64(&b, bytes));
  VEC_FOR_EACH (bounds, data.bounds)
    op_erase(bounds->op);
  llvm_call(&b, function_for(mapper, code, omp_map_flags_of(map)), NULL, VALUES(address));
}

// ---- Constructs with a region

static void add_directive(Builder b, OpCode code, const Op *construct, Values maps, Value *test) {
  Op *directive = build(&b, code, NO_VALUES, NO_TYPES);
  op_set_group(directive, FIELD_map_vars, maps);
  op_set_group(directive, FIELD_device, op_group(construct, FIELD_device));
  op_set_group(directive, FIELD_if_expr, test ? VALUES(test) : NO_VALUES);
  lower_data_directive(directive);
}

// The items enter before the construct and leave after it, so it finds them present.
static void surround(Op *construct, Values maps, Value *test) {
  add_directive(builder_before(construct), OP_OMP_TARGET_ENTER_DATA, construct, maps, test);
  add_directive(builder_after(construct), OP_OMP_TARGET_EXIT_DATA, construct, maps, test);
}

static bool always_copies(const Op *mapper) {
  Ops items = mapper ? ops_with_code(mapper, OP_OMP_MAP_INFO) : (Ops){0};
  VEC_FOR_EACH (item, items)
    if (omp_map_flags_of(item) & OMP_MAP_ALWAYS)
      return true;
  return false;
}

// Whoever has put a variable on the device has seen to its parts.
static Value *test_absence(Op *construct, const Op *map) {
  if (always_copies(mapper_of(map)))
    return op_value(construct, FIELD_if_expr);
  Builder b = builder_before(construct);
  AccData data = data_of_map(&b, described_data(map) ? described_data(map) : map);
  VEC_FOR_EACH (bounds, data.bounds)
    op_erase(bounds->op);
  Value *device = llvm_resize(&b, op_value(construct, FIELD_device), I32);
  Value *found = launch_call_aside(&b, "__gw_omp_target_is_present", I32, VALUES(data.var, device));
  Value *is_absent = llvm_icmp(&b, EQ, found, llvm_i32(&b, 0));
  Value *condition = op_value(construct, FIELD_if_expr);
  return condition ? llvm_and(&b, condition, is_absent) : is_absent;
}

static bool leads_to_mapper(const Op *map) {
  Values members = op_group(map, FIELD_members);
  VEC_FOR_EACH (member, members)
    if (leads_to_mapper(member->op))
      return true;
  return op_attr(map, FIELD_mapper_id);
}

static void apply_around(Op *construct) {
  Builder b = builder_before(construct);
  wait_for_dependences(&b, construct);
  pin_device(&b, construct);
  Values maps = op_group(construct, FIELD_map_vars), named = {0};
  bool names_mapper = false;
  VEC_FOR_EACH (map, maps) {
    if (omp_map_flags_of(map->op) & OMP_MAP_IMPLICIT || omp_is_by_copy(map->op))
      continue;
    vec_push(&named, map);
    names_mapper |= leads_to_mapper(map->op);
  }
  if (names_mapper)
    surround(construct, named, op_value(construct, FIELD_if_expr));
  VEC_FOR_EACH (map, maps)
    if (omp_map_flags_of(map->op) & OMP_MAP_IMPLICIT && leads_to_mapper(map->op))
      surround(construct, VALUES(map), test_absence(construct, map->op));
}

void expand_mappers(Op *module, Ops constructs) {
  VEC_FOR_EACH (construct, constructs) {
    if (!has_mapper(mapped_items(construct)) || !is_llvm_code(construct))
      continue;
    op_set_attr(construct, FIELD_nowait, NULL);
    if (construct->regions.count)
      apply_around(construct);
    else
      lower_data_directive(construct);
  }
  Ops maps = ops_with_code(module, OP_OMP_MAP_INFO),
      mappers = ops_with_code(module, OP_OMP_DECLARE_MAPPER);
  VEC_FOR_EACH (map, maps)
    if (!op_enclosing(map, OP_OMP_DECLARE_MAPPER)) {
      set_flags(map, flags_under_mapper(map));
      op_set_attr(map, FIELD_mapper_id, NULL);
    }
  VEC_FOR_EACH (mapper, mappers)
    op_erase(mapper);
}
