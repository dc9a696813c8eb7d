// Mappers, which Flang also declares by itself for derived types with allocatable components. An
// item that names one gets the mapper's items as its members.
#include "passes/omp/lowering.h"

#include "ir/verify.h"
#include "passes/launch/host.h"

enum { MAX_MAPPER_DEPTH = 16, MOTION = OMP_MAP_TO | OMP_MAP_FROM };

static bool is_scalar_item(const Op *map) {
  return !op_value(map, FIELD_bounds) && !op_value(map, FIELD_var_ptr_ptr);
}

// Data moves only where both the item and the mapper say so.
static void decay(Op *member, const Op *map) {
  int outer = omp_map_flags_of(map), inner = omp_map_flags_of(member);
  op_set_attr(member, FIELD_map_type,
              enum_attr(&omp_map_flags, (outer & ~MOTION) | (outer & inner & MOTION)));
  if (op_text_attr(map, FIELD_name))
    op_set_attr(member, FIELD_name, op_attr(map, FIELD_name));
}

static void expand(Op *map, int depth) {
  const Attr *symbol = op_attr(map, FIELD_mapper_id);
  if (!symbol || !is_scalar_item(map))
    return;
  const Block *body = op_body(symbol_resolve(map, symbol), 0);
  op_set_attr(map, FIELD_mapper_id, NULL);
  if (body->args.count != 1 || depth == MAX_MAPPER_DEPTH) {
    diag_error(map->loc, "the mapper '%s' cannot be applied", symbol->text);
    return;
  }
  Map mapping = {0};
  map_put(&mapping, block_arg(body, 0), op_value(map, FIELD_var_ptr));
  Builder b = builder_before(map);
  for (const Op *op = body->first; op != body->last; op = op->next) {
    if (op->code == OP_LLVM_ALLOCA) {
      map_put(&mapping, op_result(op, 0), host_temporary(map, op_type_attr(op, FIELD_elem_type)));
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
      op_add_to_group(map, FIELD_members, mapped(&mapping, use.value));
  op_set_attr(map, FIELD_partial_map, attr_bool(true));
}

// The mappers that the loops around a directive are applying.
typedef struct Applied {
  const Op *mapper;
  const struct Applied *outer;
} Applied;

static void apply_mappers(Op *construct, const Applied *outer);

// A mapper that leads back to itself would need loops without end.
static void apply_to_elements(Op *construct, Op *map, const Applied *outer) {
  Applied applied = {symbol_resolve(map, op_attr(map, FIELD_mapper_id)), outer};
  const char *name = op_text_attr(map, FIELD_name);
  op_set_attr(map, FIELD_mapper_id, NULL);
  while (outer && outer->mapper != applied.mapper)
    outer = outer->outer;
  if (outer || !ends_with(op_text_attr(applied.mapper, FIELD_sym_name), "_omp_default_mapper")) {
    diag_error(map->loc,
               "%s cannot be applied to the elements of '%s'; map their components by name",
               outer ? "the mapper of a recursive type" : "this mapper",
               name && *name ? name : "a component");
    return;
  }
  Ops added = {0};
  map_elements(construct, map, applied.mapper, &added);
  VEC_FOR_EACH (directive, added)
    apply_mappers(directive, &applied);
}

static void apply_mappers(Op *construct, const Applied *outer) {
  Ops items = mapped_items(construct);
  VEC_FOR_EACH (map, items)
    expand(map, 0);
  items = mapped_items(construct);
  VEC_FOR_EACH (map, items)
    if (op_attr(map, FIELD_mapper_id))
      apply_to_elements(construct, map, outer);
}

void expand_mappers(Op *module, Ops constructs) {
  VEC_FOR_EACH (construct, constructs)
    apply_mappers(construct, NULL);
  Ops maps = ops_with_code(module, OP_OMP_MAP_INFO),
      mappers = ops_with_code(module, OP_OMP_DECLARE_MAPPER);
  VEC_FOR_EACH (map, maps)
    op_set_attr(map, FIELD_mapper_id, NULL);
  VEC_FOR_EACH (mapper, mappers)
    op_erase(mapper);
}
