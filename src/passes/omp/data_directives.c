// The omp data constructs and `declare target` variables. OpenMP has one reference count, which
// `exit data` may lower even inside `target data`; so all of them use OpenACC's dynamic count.
#include "passes/omp/mappers.h"

#include "dialect/launch/marks.h"
#include "dialect/scf/build.h"
#include "passes/acc/variables.h"
#include "passes/launch/host.h"
#include "passes/omp/initial_pointers.h"

#include <string.h>

typedef struct {
  Op *construct; // NULL in a mapper
  Ops items;
  Builder b;
  Selection selection;
} Directive;

static Op *begin_op(Directive *d, OpCode code) {
  Op *op = build(&d->b, code, NO_VALUES, NO_TYPES);
  if (!d->construct)
    return op;
  op_set_group(op, FIELD_ifCond, VALUES(d->selection.offloads));
  Builder before = builder_before(op);
  copy_nowait(&before, d->construct, op);
  return op;
}

static void erase_if_empty(Op *op) {
  if (!op_value(op, FIELD_dataClauseOperands))
    op_erase(op);
}

// Only a data region can require that something is present.
static void require_present(Directive *d) {
  Op *region = begin_op(d, OP_ACC_DATA);
  acc_set_entries(region, ACC_CLAUSE_ASYNC, (AccEntries){0});
  Builder inside = builder_at_end(region_add_block(op_region(region, 0)), region->loc);
  build(&inside, OP_ACC_TERMINATOR, NO_VALUES, NO_TYPES);
  VEC_FOR_EACH (map, d->items)
    if (omp_map_flags_of(map) & OMP_MAP_PRESENT)
      add_map_exit(region, add_map_entry(region, map, OP_ACC_PRESENT), map);
  erase_if_empty(region);
}

static Ops enter(Directive *d) {
  Op *op = begin_op(d, OP_ACC_ENTER_DATA);
  Ops entries = {0};
  VEC_FOR_EACH (map, d->items)
    vec_push(&entries, add_map_entry(op, map, OP_UNKNOWN));
  erase_if_empty(op);
  return entries;
}

// A data region gives up the sections that it entered, wherever their pointers point by now.
static void leave(Directive *d, Ops entries, bool deletes) {
  Op *op = begin_op(d, OP_ACC_EXIT_DATA);
  op_set_attr(op, FIELD_finalize, deletes ? attr_unit() : NULL);
  VEC_FOR_EACH (map, d->items) {
    if (deletes != ((omp_map_flags_of(map) & OMP_MAP_DEL) != 0))
      continue;
    Op *lookup = add_map_entry(op, map, OP_ACC_GETDEVICEPTR);
    if (entries.count)
      op_set_group(lookup, FIELD_var, VALUES(acc_var(entries.items[map_index])));
    add_map_exit(op, lookup, map);
  }
  erase_if_empty(op);
}

static void update(Directive *d) {
  Op *op = begin_op(d, OP_ACC_UPDATE);
  op_set_attr(op, FIELD_ifPresent, attr_unit());
  VEC_FOR_EACH (map, d->items) {
    if (op_int_attr(map, FIELD_partial_map, false) ||
        !(flags_under_mapper(map) & (OMP_MAP_TO | OMP_MAP_FROM)))
      continue;
    if (omp_map_flags_of(map) & OMP_MAP_FROM)
      add_map_exit(op, add_map_entry(op, map, OP_ACC_GETDEVICEPTR), map);
    else
      add_map_entry(op, map, OP_ACC_UPDATE_DEVICE);
  }
  erase_if_empty(op);
}

static void move_items(Directive *d, OpCode code) {
  if (code == OP_OMP_TARGET_ENTER_DATA) {
    enter(d);
  } else if (code == OP_OMP_TARGET_UPDATE) {
    update(d);
  } else {
    leave(d, (Ops){0}, false);
    leave(d, (Ops){0}, true);
  }
}

void build_motion(Builder *b, OpCode code, Ops items) {
  move_items(&(Directive){.items = items, .b = *b}, code);
  VEC_FOR_EACH (map, items)
    if (op_attr(map, FIELD_mapper_id))
      apply_mapper(*b, code, map);
}

static void gather_items(Directive *d) {
  Builder b = builder_in(scf_if(&d->b, d->selection.offloads, NO_TYPES), 0);
  llvm_call(&b, "__gw_begin_gathering", NULL, NO_VALUES);
  build_motion(&b, d->construct->code, d->items);
  llvm_call(&b, "__gw_end_gathering", NULL, NO_VALUES);
}

// Stores the device's address for a host address; the host's own if there is none.
static void store_device_address(Directive *d, Value *address, Value *slot, const char *name) {
  Op *entry = acc_build_entry(&d->b, OP_ACC_USE_DEVICE,
                              (AccData){.var = address, .var_type = I8, .name = name});
  Op *region = begin_op(d, OP_ACC_HOST_DATA);
  op_set_attr(region, FIELD_ifPresent, attr_unit());
  op_add_to_group(region, FIELD_dataClauseOperands, op_result(entry, 0));
  Builder inside = builder_at_end(region_add_block(op_region(region, 0)), region->loc);
  llvm_store(&inside, op_result(entry, 0), slot);
  build(&inside, OP_ACC_TERMINATOR, NO_VALUES, NO_TYPES);
}

// A copy of a pointer, or of a descriptor, that points to the device's data.
static Value *translated_copy(Directive *d, const Op *map) {
  const Type *type = op_type_attr(map, FIELD_var_type);
  Value *original = op_value(map, FIELD_var_ptr), *copy = host_temporary(d->construct, type);
  op_set_attr(copy->op, GW_NAME, op_attr(map, FIELD_name));
  llvm_memcpy(&d->b, copy, original, llvm_i64(&d->b, llvm_size_of(type)));
  store_device_address(d, llvm_load(&d->b, PTR, original), copy, op_text_attr(map, FIELD_name));
  return copy;
}

static Value *translated_address(Directive *d, const Op *map) {
  AccData data = data_of_map(&d->b, map);
  Value *slot = host_temporary(d->construct, PTR);
  store_device_address(d, data.var, slot, data.name);
  return llvm_load(&d->b, PTR, slot);
}

static void use_device_clause(Directive *d, const char *group, bool is_pointer) {
  Values maps = op_group(d->construct, group), args = omp_clause_args(d->construct, group);
  VEC_FOR_EACH (arg, args) {
    const Op *map = maps.items[arg_index]->op;
    if (arg->uses)
      value_replace(arg, is_pointer || described_data(map) ? translated_copy(d, map)
                                                           : translated_address(d, map));
  }
}

void pin_device(Builder *b, Op *construct) {
  if (!op_value(construct, FIELD_device))
    op_set_group(construct, FIELD_device,
                 VALUES(launch_call_aside(b, "__gw_omp_get_default_device", I32, NO_VALUES)));
}

static void lower_region(Directive *d) {
  Op *op = d->construct;
  pin_device(&d->b, op);
  Ops entries = enter(d);
  use_device_clause(d, "use_device_ptr_vars", true);
  use_device_clause(d, "use_device_addr_vars", false);
  restore_device(&d->b, d->selection);
  inline_region(op_region(op, 0), NO_VALUES, op);
  d->selection = select_device(&d->b, op);
  leave(d, entries, false);
}

void lower_data_directive(Op *op) {
  Directive d = {.construct = op, .b = builder_before(op)};
  Ops items = mapped_items(op);
  VEC_FOR_EACH (map, items)
    if (!described_data(map))
      vec_push(&d.items, map);
  wait_for_dependences(&d.b, op);
  d.selection = select_device(&d.b, op);
  require_present(&d);
  if (op->code == OP_OMP_TARGET_DATA)
    lower_region(&d);
  else if (has_mapper(d.items))
    gather_items(&d);
  else
    move_items(&d, op->code);
  restore_device(&d.b, d.selection);
  Values operands = op_operands(op);
  op_erase(op);
  erase_dead_maps(operands);
}

// ---- declare target

static bool is_zero(const Op *global) {
  const Block *body = op_body(global, 0);
  const Attr *value = op_attr(global, FIELD_value);
  return body ? defined_by(op_operand(body->last, 0), OP_LLVM_ZERO) != NULL
              : value->kind == ATTR_INTEGER && value->integer == 0;
}

// One of INITIAL_*, or NULL if the variable is another file's or cannot change.
static const char *initial_value_of(const Op *global) {
  if (is_constant_global(global))
    return NULL;
  if (op_attr(global, GW_INITIAL) || !(op_attr(global, FIELD_value) || op_body(global, 0)))
    return op_text_attr(global, GW_INITIAL);
  return is_zero(global) ? INITIAL_ZERO : INITIAL_VALUE;
}

// The device's copy starts with the initial value, whatever the host stores in its own meanwhile.
static void declare_global(Op *module, Op *global, bool is_link) {
  const char *initial = is_link ? NULL : initial_value_of(global);
  const char *symbol = op_text_attr(global, FIELD_sym_name);
  OpCode code = is_link ? OP_ACC_DECLARE_LINK : OP_ACC_COPYIN;
  op_set_attr(global, ACC_DECLARE_ATTR, acc_declare_attr(acc_default_clause(code), false));
  Builder b = builder_after(global);
  b.loc.full = NULL;
  Op *constructor = build(&b, OP_ACC_GLOBAL_CTOR, NO_VALUES, NO_TYPES);
  op_set_attr(constructor, FIELD_sym_name,
              attr_string(symbol_unique_name(module, "omp.declare_target")));
  b = builder_at_end(region_add_block(op_region(constructor, 0)), b.loc);
  AccData data = {.var = llvm_address_of(&b, symbol),
                  .var_type = op_type_attr(global, FIELD_global_type),
                  .is_unstructured = true};
  data.name = name_of(data.var);
  if (initial && equals(initial, INITIAL_ZERO)) {
    code = OP_ACC_CREATE;
    data.modifiers = ACC_MODIFIER_ZERO;
  }
  Op *entry = acc_build_entry(&b, code, data);
  op_set_attr(entry, GW_INITIAL, initial ? attr_string(initial) : NULL);
  op_set_attr(constructor, GW_INITIAL, op_attr(entry, GW_INITIAL));
  build(&b, OP_ACC_DECLARE_ENTER, entry->results, TYPES(acc_token_type()));
  if (!is_link)
    declare_initial_pointers(&b, global, data.var);
  build(&b, OP_ACC_TERMINATOR, NO_VALUES, NO_TYPES);
}

static void declare_with_targets(Op *module, Op *global, bool is_link) {
  declare_global(module, global, is_link);
  Ops targets = is_link ? (Ops){0} : initial_targets(global);
  VEC_FOR_EACH (target, targets)
    if (!op_attr(target, OMP_DECLARE_TARGET) && !acc_declared_clause(target))
      declare_with_targets(module, target, false);
}

// Functions need nothing: device code may call any.
void lower_declare_target(Op *module) {
  FOR_EACH_OP (op, op_body(module, 0)) {
    const char *clauses = op_text_attr(op, OMP_DECLARE_TARGET);
    if (!clauses || op->code != OP_LLVM_GLOBAL)
      continue;
    if (!strstr(clauses, "(host)") && !acc_declared_clause(op))
      declare_with_targets(module, op, strstr(clauses, "(link)"));
    op_set_attr(op, OMP_DECLARE_TARGET, NULL);
  }
}
