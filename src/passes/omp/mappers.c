// Mappers, which Flang also declares by itself for derived types with allocatable components. An
// item that names one gets the mapper's items as its members.
#include "passes/omp/lowering.h"

#include "ir/verify.h"
#include "passes/launch/host.h"

enum { MAX_MAPPER_DEPTH = 16, MOTION = OMP_MAP_TO | OMP_MAP_FROM };

static void refuse(const Op *map, const char *mapper) {
  const char *name = op_text_attr(map, "name");
  name = name && *name ? name : "a component";
  if (!ends_with(mapper, "_omp_default_mapper"))
    diag_error(map->loc,
               "'%s' is an array or a pointer, to which a mapper cannot be applied; map its "
               "components by name",
               name);
  else if (!(omp_map_flags_of(map) & OMP_MAP_IMPLICIT))
    diag_warning(map->loc,
                 "the allocatable components of '%s' are not mapped with it; map them by name",
                 name);
}

// Data moves only where both the item and the mapper say so.
static void decay(Op *member, const Op *map) {
  int outer = omp_map_flags_of(map), inner = omp_map_flags_of(member);
  op_set_attr(member, "map_type",
              enum_attr(&omp_map_flags, (outer & ~MOTION) | (outer & inner & MOTION)));
  if (op_text_attr(map, "name"))
    op_set_attr(member, "name", op_attr(map, "name"));
}

static void expand(Op *map, int depth) {
  const Attr *symbol = op_attr(map, "mapper_id");
  if (!symbol)
    return;
  const Block *body = op_body(symbol_resolve(map, symbol), 0);
  op_set_attr(map, "mapper_id", NULL);
  if (op_value(map, "bounds") || op_value(map, "var_ptr_ptr") || body->args.count != 1 ||
      depth == MAX_MAPPER_DEPTH) {
    refuse(map, symbol->text);
    return;
  }
  Map mapping = {0};
  map_put(&mapping, block_arg(body, 0), op_value(map, "var_ptr"));
  Builder b = builder_before(map);
  for (const Op *op = body->first; op != body->last; op = op->next) {
    if (op->code == OP_LLVM_ALLOCA) {
      map_put(&mapping, op_result(op, 0), host_temporary(map, op_type_attr(op, "elem_type")));
      continue;
    }
    Op *copy = build_clone(&b, op, &mapping);
    copy->loc = map->loc;
    if (copy->code != OP_OMP_MAP_INFO)
      continue;
    decay(copy, map);
    expand(copy, depth + 1);
  }
  VEC_FOR_EACH (use, body->last->operands)
    if (defined_by(use.value, OP_OMP_MAP_INFO))
      op_add_to_group(map, "members", mapped(&mapping, use.value));
  op_set_attr(map, "partial_map", attr_bool(true));
}

void expand_mappers(Op *module) {
  Ops maps = ops_with_code(module, OP_OMP_MAP_INFO),
      mappers = ops_with_code(module, OP_OMP_DECLARE_MAPPER);
  VEC_FOR_EACH (map, maps)
    if (!op_enclosing(map, OP_OMP_DECLARE_MAPPER))
      expand(map, 0);
  VEC_FOR_EACH (mapper, mappers)
    op_erase(mapper);
}
