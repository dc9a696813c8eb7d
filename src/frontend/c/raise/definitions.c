// Moves the code of mappers and declared reductions into their ops, and gives each item of a map
// clause its mapper. Clang has one LLVM type for each struct, so those tell which applies.
#include "frontend/c/raise/raise.h"

#include "dialect/llvm/build.h"
#include "frontend/c/raise/address.h"
#include "frontend/openmp/leaves.h"
#include "passes/acc/rewrite.h"

typedef struct {
  const Directive *directive;
  const Type *type;
  const char *symbol;
} Mapper;

typedef struct Mappers {
  VEC(Mapper) declared;
  Map for_members; // what such a mapper maps, as text -> its symbol
} Mappers;

static const Type *defined_type(const Op *marker) {
  return probed_type(op_operand(marker, MARKER_VALUES));
}

Mappers *find_mappers(const Import *import, const Op *module) {
  Mappers *mappers = NEW(Mappers);
  Ops calls = ops_with_code(module, OP_LLVM_CALL);
  VEC_FOR_EACH (call, calls) {
    const Directive *directive =
        is_marker(call, MARK_DIRECTIVE)
            ? import->unit->directives.items[constant_operand(call, MARKER_NUMBER)]
            : NULL;
    if (directive && directive->leaves == LEAF_DEFINITION && !directive->subject)
      vec_push(&mappers->declared,
               (Mapper){directive->outer, defined_type(call),
                        intern(format("omp.mapper.%d", mappers->declared.count))});
  }
  return mappers;
}

// ---- Definitions

static bool is_free_standing(const Value *value) {
  return value->op && !value->op->operands.count && op_has_trait(value->op, PURE);
}

static void replace_markers(const Op *scope, const char *name, Values replacements) {
  Ops calls = ops_with_code(scope, OP_LLVM_CALL);
  VEC_FOR_EACH (call, calls)
    if (is_marker(call, name))
      op_replace(call, VALUES(replacements.items[constant_operand(call, 0)]));
}

// An op that holds the body, whose arguments are those of MARK_ARGUMENT; NULL after an error.
static Op *take_body(Site *site, int arguments) {
  Op *holder = build(&site->b, OP_SCF_EXECUTE_REGION, NO_VALUES, NO_TYPES);
  fill_from_body(site, holder, OP_OMP_YIELD);
  Block *entry = op_body(holder, 0);
  if (!entry)
    return NULL;
  while (entry->args.count < arguments)
    block_add_arg(entry, PTR);
  replace_markers(holder, MARK_ARGUMENT, entry->args);
  raise_nested(site->raiser, holder);
  sink_live_ins(holder, is_free_standing);
  return holder;
}

static void define_mapper(Site *site, Op *holder) {
  const Mappers *mappers = site->raiser->mappers;
  Op *mapper = NULL;
  VEC_FOR_EACH (declared, mappers->declared)
    if (!mapper && declared.directive == site->directive->outer &&
        declared.type == defined_type(site->call))
      mapper = declare_recipe(holder, OP_OMP_DECLARE_MAPPER, declared.symbol, declared.type);
  Ops items = ops_with_code(holder, OP_OMP_DECLARE_MAPPER_INFO);
  if (!mapper || !items.count)
    return;
  Op *end = items.items[0]->block->last;
  op_move_before(items.items[0], end);
  op_erase(end);
  region_move_blocks(op_region(holder, 0), op_region(mapper, 0), NULL);
}

enum { ALLOC_REGION, INITIALIZER_REGION, COMBINER_REGION, CLEANUP_REGION = 4 };

// `order` has the region's argument for each of the body's.
static void fill_step(Op *reduction, int region, const Op *holder, ReductionStep step,
                      const int *order) {
  Builder b = open_region(reduction, region, step == REDUCTION_ENDS ? TYPES(PTR) : TYPES(PTR, PTR));
  Value *copy = block_arg(b.block, order[0]), *number = llvm_i64(&b, step);
  Op *body = build_clone(&b, holder, &(Map){0});
  replace_markers(body, MARK_INDEX, VALUES(number));
  inline_region(op_region(body, 0), VALUES(copy, block_arg(b.block, order[1])), body);
  op_erase(body);
  build(&b, OP_OMP_YIELD, step == REDUCTION_ENDS ? NO_VALUES : VALUES(copy), NO_TYPES);
}

static void define_reduction(Site *site, const Op *holder) {
  const char *name = symbol_unique_name(site->raiser->module, "omp.reduction");
  const Type *type = defined_type(site->call);
  Op *reduction = declare_recipe(holder, OP_OMP_DECLARE_REDUCTION, name, PTR);
  op_set_attr(reduction, FIELD_byref_element_type, attr_type(type));
  Builder b = open_region(reduction, ALLOC_REGION, NO_TYPES);
  Value *storage = llvm_alloca(&b, type, NULL);
  build(&b, OP_OMP_YIELD, VALUES(storage), NO_TYPES);
  fill_step(reduction, INITIALIZER_REGION, holder, REDUCTION_STARTS, (const int[]){1, 0});
  fill_step(reduction, COMBINER_REGION, holder, REDUCTION_COMBINES, (const int[]){0, 1});
  if (site->raiser->import->unit->is_cxx)
    fill_step(reduction, CLEANUP_REGION, holder, REDUCTION_ENDS, (const int[]){0, 0});
  map_put(&site->raiser->reductions, site->directive->subject, attr_symbol(name));
}

void raise_definition(Site *site) {
  Op *holder = take_body(site, site->directive->subject ? 2 : 1);
  if (!holder)
    return;
  if (site->directive->subject)
    define_reduction(site, holder);
  else
    define_mapper(site, holder);
  op_erase(holder);
}

// ---- Choosing mappers

static const Type *element_of(const Type *type) {
  while (is_llvm_array(type))
    type = llvm_member_type(type, 0);
  return type;
}

static bool is_named(const Directive *mapper, Tokens name) {
  return is_empty(name) ? is_empty(mapper->mapper_name)
                        : !is_empty(mapper->mapper_name) &&
                              same_token(mapper->mapper_name.begin, name.end - 1);
}

// A mapper can see itself, for the members that point to its own type.
static const Attr *declared_mapper(const Site *site, Tokens name, const Type *type) {
  const Mappers *mappers = site->raiser->mappers;
  const Mapper *nearest = NULL;
  for (int i = 0; i < mappers->declared.count; i++) {
    const Mapper *mapper = &mappers->declared.items[i];
    if (mapper->type == type && is_named(mapper->directive, name) &&
        is_visible(mapper->directive->pragma, site->directive->pragma + 1) &&
        (!nearest || mapper->directive->pragma > nearest->directive->pragma))
      nearest = mapper;
  }
  return nearest ? attr_symbol(nearest->symbol) : NULL;
}

const Attr *named_mapper(const Site *site, const Clause *clause, const AccData *data) {
  if (is_empty(clause->declared))
    return NULL;
  const Attr *symbol = declared_mapper(site, clause->declared, element_of(data->var_type));
  if (!symbol)
    directive_error(site->directive, "no mapper '%s' is declared for the type of '%s'",
                    spell_compact(clause->declared), data->name);
  return symbol;
}

static void add_item(Builder *b, Op *list, Value *address, const Type *type, const Attr *mapper) {
  Value *item = build_map(b, (AccData){.var = address, .var_type = type}, OMP_MAP_TO | OMP_MAP_FROM,
                          OMP_BY_REF);
  op_set_attr(item->op, FIELD_mapper_id, mapper);
  op_add_to_group(list, FIELD_map_vars, item);
}

static const Attr *define_for_members(const Site *site, const Type *type,
                                      const Attr *const *symbols) {
  const char *name = symbol_unique_name(site->raiser->module, "omp.members");
  Builder b =
      open_region(declare_recipe(site->call, OP_OMP_DECLARE_MAPPER, name, type), 0, TYPES(PTR));
  Op *list = b.before = build(&b, OP_OMP_DECLARE_MAPPER_INFO, NO_VALUES, NO_TYPES);
  Value *whole = block_arg(b.block, 0);
  add_item(&b, list, whole, type, NULL);
  for (int i = 0; i < llvm_member_count(type); i++)
    if (symbols[i])
      add_item(&b, list, llvm_offset(&b, whole, llvm_member_offset(type, i)),
               llvm_member_type(type, i), symbols[i]);
  return attr_symbol(name);
}

static const Attr *default_mapper(const Site *site, const Type *type);

// A struct is mapped as if each of its members were. NULL if none of those has a mapper.
static const Attr *mapper_for_members(const Site *site, const Type *type) {
  if (!is_llvm_struct(type) || (type->label && starts_with(type->label, "union.")))
    return NULL;
  const Attr **symbols = NEW_ARRAY(const Attr *, llvm_member_count(type));
  Text key = {0};
  for (int i = 0; i < llvm_member_count(type); i++) {
    symbols[i] = default_mapper(site, element_of(llvm_member_type(type, i)));
    if (symbols[i])
      text_format(&key, "%p %d %s ", (const void *)type, i, symbols[i]->text);
  }
  Map *made = &site->raiser->mappers->for_members;
  if (key.length && !map_get(made, intern(text_string(&key))))
    map_put(made, intern(text_string(&key)), define_for_members(site, type, symbols));
  return map_get(made, intern(text_string(&key)));
}

static const Attr *default_mapper(const Site *site, const Type *type) {
  const Attr *own = declared_mapper(site, (Tokens){0}, type);
  return own ? own : mapper_for_members(site, type);
}

// Of a C++ reference only the size is known, but the region's use of its members shows its class.
static const Type *mapped_type(const Op *map, const Value *arg) {
  const Type *type = op_type_attr(map, FIELD_var_type);
  for (const Use *use = arg ? arg->uses : NULL; use && !is_llvm_struct(element_of(type));
       use = use->next) {
    const Type *seen =
        use->user->code == OP_LLVM_GETELEMENTPTR ? op_type_attr(use->user, FIELD_elem_type) : NULL;
    if (seen && is_llvm_struct(seen) && llvm_size_of(seen) == llvm_size_of(type))
      return seen;
  }
  return element_of(type);
}

static bool is_own_variable(const Site *site, const Op *map, const Type *type) {
  const Value *base = split_address(op_value(map, FIELD_var_ptr)).base;
  return site->directive->leaves == LEAF_MAPPER && !base->op &&
         type == defined_type(site->outer->call);
}

void add_default_mappers(const Site *site, Op *construct) {
  Values maps =
      site->raiser->mappers->declared.count ? op_group(construct, FIELD_map_vars) : NO_VALUES;
  Values args =
      construct->code == OP_OMP_TARGET ? omp_clause_args(construct, FIELD_map_vars) : NO_VALUES;
  VEC_FOR_EACH (map, maps) {
    const Type *type = mapped_type(map->op, args.count ? args.items[map_index] : NULL);
    if (!op_attr(map->op, FIELD_mapper_id) && !omp_is_by_copy(map->op))
      op_set_attr(
          map->op, FIELD_mapper_id,
          (is_own_variable(site, map->op, type) ? mapper_for_members : default_mapper)(site, type));
  }
}
