// Chooses the mapper for a variable of a derived type. Flang lowers those that the program
// declares, here and in the modules that it uses. The one that the standard predefines is built
// here.
#include "frontend/fortran/openmp/openmp.h"

#include "dialect/gw/gw.h"
#include "frontend/fortran/fir/fir.h"
#include "frontend/fortran/passes/carriers.h"
#include "frontend/openmp/build.h"

#include <string.h>

#define DEFAULT_SUFFIX "_omp_default_mapper"

void find_user_mappers(OpenmpSource *source, const Op *module) {
  FOR_EACH_OP (op, op_body(module, 0)) {
    if (op->code != OP_OMP_DECLARE_MAPPER)
      continue;
    vec_push(&source->mappers, (UserMapper){op_text_attr(op, FIELD_sym_name),
                                            fir_type(op_type_attr(op, FIELD_type))->name});
    Ops items = ops_with_code(op, OP_OMP_MAP_INFO);
    VEC_FOR_EACH (item, items)
      if (fir_type(op_type_attr(item, FIELD_var_type))->kind != FIR_BOX)
        note_record_type(item, op_value(item, FIELD_var_ptr));
  }
}

typedef struct {
  const OpenmpSource *source;
  const Op *user;
  bool attaches;
  Map records; // by name, since one that is mentioned inside itself has no fields there
} Search;

// ---- The program's mappers

// As Flang's names spell it: "MmFf" for the procedure "_QMmPf".
static const char *scope_of(const Op *op) {
  const Op *function = op_enclosing(op, OP_LLVM_FUNC);
  const char *symbol =
      op_text_attr(function ? function : op_enclosing(op, OP_OMP_DECLARE_MAPPER), FIELD_sym_name);
  if (!function)
    return symbol + strlen("_QQ");
  if (!starts_with(symbol, "_Q"))
    return format("F%.*s", (int)strlen(symbol) - ends_with(symbol, "_"), symbol);
  char *scope = arena_string(symbol + strlen("_Q"), strlen(symbol) - strlen("_Q"));
  for (char *at = scope; (at = strchr(at, 'P'));)
    *at = 'F';
  return *scope == 'Q' ? "F" : scope;
}

// Flang's symbol is "_QQ", the scope and the name. The innermost scope's hides a module's.
static const char *user_mapper(const Search *search, const FirType *record, const char *name) {
  const char *suffix = name ? name : format("%s" DEFAULT_SUFFIX, source_name(record->name));
  const char *best = NULL;
  size_t best_rank = 0;
  VEC_FOR_EACH (mapper, search->source->mappers) {
    if (mapper.record != record->name || !ends_with(mapper.symbol, suffix))
      continue;
    const char *scope = mapper.symbol + strlen("_QQ");
    scope = arena_string(scope, strlen(scope) - strlen(suffix));
    size_t rank =
        starts_with(scope_of(search->user), scope) ? 1 + strlen(scope) : !strchr(scope, 'F');
    if (rank > best_rank) {
      best = mapper.symbol;
      best_rank = rank;
    }
  }
  return best;
}

// ---- The predefined mapper

typedef enum {
  WHOLE_RECORD,
  COMPONENTS_ONLY, // of a record that lies in another
} Coverage;

static const char *default_mapper(Search *search, const FirType *record, Coverage coverage,
                                  Strings left_out);

static const FirType *with_fields(Search *search, const FirType *record) {
  if (record->kind == FIR_RECORD && !map_get(&search->records, record->name))
    map_put(&search->records, record->name, (void *)record);
  return record->kind == FIR_RECORD ? map_get(&search->records, record->name) : record;
}

static bool needs_item(Search *search, const FirType *field) {
  if (field->kind == FIR_BOX)
    return field->is_allocatable || search->attaches;
  const FirType *element = with_fields(search, fir_element(field));
  if (field->kind == FIR_REFERENCE || element->kind != FIR_RECORD)
    return false;
  VEC_FOR_EACH (inner, element->fields)
    if (needs_item(search, inner))
      return true;
  return user_mapper(search, element, NULL);
}

static Value *bytes_apart(Builder *b, Value *count, Value *stride) {
  return acc_build_bounds(
      b, (AccBounds){
             .lower = llvm_i64(b, 0), .extent = count, .stride = stride, .stride_in_bytes = true});
}

// No element of a pointer's target is mapped: it is only looked up.
static AccData described_elements(Builder *b, const FirType *box, Value *descriptor) {
  enum { DIMENSION_BYTES = 24, EXTENT_OFFSET = 8 };
  AccData data = {.var = llvm_load(b, PTR, descriptor), .var_type = I8, .var_ptr_ptr = descriptor};
  Value *length = llvm_load(b, I64, llvm_offset(b, descriptor, DESCRIPTOR_LENGTH));
  Value *count = llvm_i64(b, box->is_allocatable), *zero = llvm_i64(b, 0);
  for (int k = 0; box->is_allocatable && k < fir_rank(box); k++) {
    int64_t offset = DESCRIPTOR_DIMENSIONS + (int64_t)k * DIMENSION_BYTES + EXTENT_OFFSET;
    count =
        llvm_binary(b, OP_LLVM_MUL, count, llvm_load(b, I64, llvm_offset(b, descriptor, offset)));
  }
  count = llvm_select(b, llvm_icmp(b, EQ, data.var, llvm_zero(b, PTR)), zero, count);
  vec_push(&data.bounds, bytes_apart(b, length, llvm_i64(b, 1)));
  vec_push(&data.bounds, bytes_apart(b, count, length));
  return data;
}

// The items are implicit, so a section that the program has mapped by itself will do.
static Value *map_component(Search *search, Builder *b, const FirType *field, AccData data) {
  const FirType *element = with_fields(search, fir_element(field));
  const char *name = data.name, *mapper = NULL;
  if (field->kind == FIR_BOX)
    data = described_elements(b, field, data.var);
  data.name = name;
  if (element->kind == FIR_RECORD && !field->is_pointer)
    mapper = default_mapper(search, element,
                            field->kind == FIR_BOX ? WHOLE_RECORD : COMPONENTS_ONLY, (Strings){0});
  Value *map = build_map(b, data, OMP_MAP_TO | OMP_MAP_FROM | OMP_MAP_IMPLICIT, OMP_BY_REF);
  op_set_attr(map->op, FIELD_mapper_id, mapper ? attr_symbol(mapper) : NULL);
  if (field->kind == FIR_BOX)
    op_set_attr(map->op, GW_DESCRIPTOR_BYTES, attr_int(I64, llvm_size_of(field->llvm)));
  return map;
}

static void fill_mapper(Search *search, Op *mapper, const FirType *record, Coverage coverage,
                        const char *left_out) {
  Builder b = builder_at_end(region_add_block(op_region(mapper, 0)), mapper->loc);
  Value *address = block_add_arg(b.block, PTR);
  const char *type_name = source_name(record->name);
  Values maps = {0};
  if (coverage == WHOLE_RECORD)
    vec_push(&maps, build_map(&b, (AccData){.var = address, .var_type = record->llvm},
                              OMP_MAP_TO | OMP_MAP_FROM, OMP_BY_REF));
  VEC_FOR_EACH (field, record->fields) {
    const char *name = record->field_names.items[field_index];
    if (has_word(left_out, name) || !needs_item(search, field))
      continue;
    AccData data = {.var = llvm_offset(&b, address, llvm_member_offset(record->llvm, field_index)),
                    .var_type = field->llvm,
                    .name = format("%s%%%s", type_name, name)};
    vec_push(&maps, map_component(search, &b, field, data));
  }
  op_set_group(build(&b, OP_OMP_DECLARE_MAPPER_INFO, NO_VALUES, NO_TYPES), FIELD_map_vars, maps);
}

static const char *predefined_mapper(Search *search, const FirType *record, Coverage coverage,
                                     Strings left_out) {
  if (!record->llvm || !needs_item(search, record))
    return NULL;
  Text names = {0};
  VEC_FOR_EACH (name, left_out)
    text_format(&names, "%s%s", names.length ? " " : "", name);
  const char *symbol = intern(
      format("%s.mapper.%d%d%s.%s", record->name, coverage, search->attaches,
             search->source->mappers.count ? scope_of(search->user) : "", text_string(&names)));
  Op *module = op_root(search->user);
  if (symbol_lookup(module, symbol))
    return symbol;
  Loc loc = search->user->loc;
  Builder b = builder_at_start(op_body(module, 0), (Loc){loc.file, loc.line, loc.column, NULL});
  Op *mapper = build(&b, OP_OMP_DECLARE_MAPPER, NO_VALUES, NO_TYPES);
  op_set_attr(mapper, FIELD_sym_name, attr_string(symbol));
  op_set_attr(mapper, FIELD_type, attr_type(record->llvm));
  op_set_attr(mapper, OMP_HOLDS_DESCRIPTORS, coverage == WHOLE_RECORD ? attr_unit() : NULL);
  fill_mapper(search, mapper, record, coverage, text_string(&names));
  return symbol;
}

static const char *default_mapper(Search *search, const FirType *record, Coverage coverage,
                                  Strings left_out) {
  const char *own = user_mapper(search, record, NULL);
  return own ? own : predefined_mapper(search, record, coverage, left_out);
}

const FirType *record_of(const Op *data_op) {
  const char *text = op_text_attr(data_op, RECORD_TYPE);
  return text ? fir_type(type_opaque(text)) : NULL;
}

const Attr *mapper_for(const OpenmpSource *source, const Op *data_op, MapperWish wish) {
  Search search = {.source = source, .user = data_op, .attaches = wish.attaches};
  const FirType *record = record_of(data_op);
  const char *symbol = NULL;
  if (wish.name && !equals(wish.name, "default")) {
    if (!record || !(symbol = user_mapper(&search, record, wish.name)))
      diag_error(data_op->loc, "no mapper '%s' is declared for the type of '%s'", wish.name,
                 op_text_attr(data_op, FIELD_name));
  } else if (record) {
    symbol = default_mapper(&search, with_fields(&search, record), WHOLE_RECORD, wish.left_out);
  }
  return symbol ? attr_symbol(symbol) : NULL;
}

// ---- The items of the program's mappers, to which Flang applies no default mapper

// Their names are `variable%component`, perhaps with more after that.
static Strings components_named_by(Ops items) {
  Strings names = {0};
  VEC_FOR_EACH (item, items) {
    const char *name = op_text_attr(item, FIELD_name), *rest = name ? strchr(name, '%') : NULL;
    if (rest)
      vec_push(&names, arena_string(rest + 1, strcspn(rest + 1, "(%")));
  }
  return names;
}

// The mapper's own variable brings the allocatable components that have no items.
static void add_other_components(Search *search, const Op *whole, Op *end, Strings named) {
  const char *symbol =
      predefined_mapper(search, with_fields(search, record_of(whole)), COMPONENTS_ONLY, named);
  if (!symbol)
    return;
  Builder b = builder_before(end);
  Op *item = build_clone(&b, whole, &(Map){0});
  op_set_group(item, FIELD_members, NO_VALUES);
  op_set_attr(item, FIELD_members_index, NULL);
  op_set_attr(item, FIELD_mapper_id, attr_symbol(symbol));
  op_add_to_group(end, FIELD_map_vars, op_result(item, 0));
}

static void complete_mapper(const OpenmpSource *source, const Op *mapper) {
  Ops items = ops_with_code(mapper, OP_OMP_MAP_INFO);
  Block *body = op_body(mapper, 0);
  VEC_FOR_EACH (item, items) {
    Search search = {.source = source, .user = item};
    if (!record_of(item) || op_attr(item, FIELD_mapper_id) ||
        op_int_attr(item, FIELD_partial_map, false))
      continue;
    if (op_value(item, FIELD_var_ptr) == block_arg(body, 0))
      add_other_components(&search, item, body->last, components_named_by(items));
    else
      op_set_attr(item, FIELD_mapper_id, mapper_for(source, item, (MapperWish){0}));
  }
}

void complete_user_mappers(const OpenmpSource *source, const Op *module) {
  VEC_FOR_EACH (mapper, source->mappers)
    if (symbol_lookup(module, mapper.symbol))
      complete_mapper(source, symbol_lookup(module, mapper.symbol));
}
