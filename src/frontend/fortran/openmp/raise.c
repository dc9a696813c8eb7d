// Replaces each marker with its carrier, outermost first.
#include "frontend/fortran/fir/host_values.h"
#include "frontend/fortran/openmp/openmp.h"

#include "frontend/fortran/directives/enclose.h"
#include "frontend/fortran/directives/items.h"
#include "frontend/fortran/passes/carriers.h"
#include "frontend/fortran/passes/loops.h"
#include "frontend/fortran/passes/passes.h"
#include "gangway/abi/openmp.h"

#include <assert.h>

Construct *construct_of(const OpenmpSource *source, const Op *op) {
  return op_attr(op, CARRIER) ? source->constructs.items[op_int_attr(op, CARRIER, 0)] : NULL;
}

// ---- Values

static Value *as_integer(Builder *b, const Directive *directive, const Clause *clause,
                         Value *item) {
  bool is_condition = clause_info(clause)->syntax == TAKES_CONDITION;
  FirKind kind = item ? fir_type_of(item)->kind : FIR_OTHER;
  if (kind == FIR_LOGICAL && is_condition)
    return llvm_resize_unsigned(b, fir_convert(b, item, I1), I64);
  if (kind == FIR_INTEGER)
    return item->type == I1 ? llvm_resize_unsigned(b, item, I64) : fir_convert(b, item, I64);
  directive_error(directive, "'%s' takes %s", token_text(clause->name),
                  is_condition ? "a logical value" : "integers");
  return llvm_i64(b, 1);
}

static void count_collapsed(const Directive *directive, Clause *clause, const Value *count) {
  if (!match_int(count, &clause->constant) || clause->constant < 1 ||
      clause->constant > MAX_LOOP_NEST)
    directive_error(directive, "'collapse' takes a constant from 1 to %d", MAX_LOOP_NEST);
}

// Leaves the values as integers among the items.
static void pass_values(const Construct *construct, Builder *b, Values items) {
  VEC_FOR_EACH (clause, construct->directive->clauses) {
    for (int i = 0; is_in_part(clause, construct->part) && i < clause->arguments.count; i++) {
      int slot = clause->arguments.items[i]->slot;
      Value *value = items.items[slot] =
          as_integer(b, construct->directive, clause, items.items[slot]);
      if (clause->kind == CLAUSE_COLLAPSE)
        count_collapsed(construct->directive, clause, value);
      else
        pass_to_marker(construct, b, slot, value);
    }
  }
}

// ---- Carriers

static AccDataClause default_clause(int64_t flags) {
  if (flags & OMP_MAP_PRESENT)
    return ACC_DATA_PRESENT;
  if (flags & OMP_MAP_TO)
    return flags & OMP_MAP_FROM ? ACC_DATA_COPY : ACC_DATA_COPYIN;
  return flags & OMP_MAP_FROM ? ACC_DATA_COPYOUT : flags ? ACC_DATA_CREATE : ACC_DATA_FIRSTPRIVATE;
}

// The passes apply these clauses, since only Fortran's types tell a variable's category.
static void take_default_maps(const Directive *directive, Op *carrier) {
  int32_t kinds[MAP_CATEGORIES] = {0};
  VEC_FOR_EACH (clause, directive->clauses) {
    if (!is(clause->name, "defaultmap") || !clause->leaves)
      continue;
    for (int i = 0; i < MAP_CATEGORIES; i++)
      if (!clause->keyword || equals(clause->keyword, map_category_names[i]))
        kinds[i] = default_clause(clause->constant);
    clause->leaves = 0;
  }
  op_set_attr(carrier, DEFAULT_MAPS, attr_i32_array(kinds, MAP_CATEGORIES));
  op_set_attr(carrier, MAPS_SCALARS,
              attr_bool(kinds[MAP_SCALAR] && kinds[MAP_SCALAR] != ACC_DATA_FIRSTPRIVATE));
}

static OpCode carrier_code(const Construct *construct) {
  static const OpCode codes[] = {[PART_TARGET] = OP_ACC_SERIAL,
                                 [PART_LEAVES] = OP_ACC_LOOP,
                                 [PART_DATA] = OP_ACC_DATA,
                                 [PART_USE_DEVICE] = OP_ACC_HOST_DATA};
  unsigned leaves = construct->directive->leaves;
  return construct->part != PART_STANDALONE ? codes[construct->part]
         : leaves == LEAF_ENTER_DATA        ? OP_ACC_ENTER_DATA
         : leaves == LEAF_EXIT_DATA         ? OP_ACC_EXIT_DATA
         : leaves == LEAF_UPDATE            ? OP_ACC_UPDATE
                                            : OP_UNKNOWN;
}

static Op *build_carrier(const Construct *construct, Builder *b) {
  Op *op = build(b, carrier_code(construct), NO_VALUES, NO_TYPES);
  op_set_attr(op, CARRIER, attr_int(I32, construct->number));
  if (construct->part == PART_TARGET)
    take_default_maps(construct->directive, op);
  if (construct->part != PART_LEAVES)
    return op;
  acc_add_clause(op, ACC_CLAUSE_INDEPENDENT, ACC_DEVICE_NONE, NO_VALUES);
  op_set_attr(op, OWNS_DO_VARIABLES,
              construct->directive->leaves & (LEAF_TEAMS | LEAF_PARALLEL | TASK_LEAVES)
                  ? attr_unit()
                  : NULL);
  return op;
}

// Code between the loops of a nest may run in each iteration of the innermost.
static void wrap_loop(const Construct *construct, Op *carrier) {
  const Clause *collapse = find_clause(construct->directive, CLAUSE_COLLAPSE);
  op_set_attr(carrier, FIELD_unstructured, attr_unit());
  if (!collapse)
    return;
  op_set_attr(carrier, FORCED_COLLAPSE, attr_unit());
  acc_add_entry(carrier, ACC_CLAUSE_COLLAPSE,
                (AccEntry){.constant = attr_int(I64, collapse->constant)});
}

static bool fill_with_loop(const Construct *construct, Op *carrier, Op *first) {
  Op *statement;
  Stretch stretch = next_statement(first, &statement);
  const char *name = construct->directive->info->name;
  if (!statement)
    return directive_error(construct->directive, "a DO loop with bounds must follow '%s'", name);
  if (construct->part == PART_TARGET)
    return enclose(carrier, stretch, name);
  op_move_before(carrier, is_do_statement(statement) ? statement : first);
  wrap_loop(construct, carrier);
  bool is_filled = enclose(carrier, stretch, name);
  carrier->loc = statement->loc;
  return is_filled;
}

static void run_once(Op *loop) {
  Builder b = builder_before(loop);
  Value *one = llvm_i32(&b, 1);
  add_loop_index(loop, (Control){one, one, one});
}

static bool fill(const Construct *construct, Op *carrier, Op *first) {
  if (applies_to_loop(construct->directive))
    return fill_with_loop(construct, carrier,
                          construct->leaves ? marker_end(construct->leaves->marker) : first);
  if (!enclose(carrier, stretch_to(construct->marker->end, carrier->block),
               construct->directive->info->name))
    return false;
  if (construct->part == PART_LEAVES)
    run_once(carrier);
  return true;
}

// fortran-select-devices takes these calls away again, unless something comes to need them.
static void select_around(const Directive *directive, Op *carrier, Builder *b, Values items) {
  enum { INITIAL_DEVICE = -1 };
  const Clause *device = omp_clause(directive, "device", LEAF_TARGET);
  const Clause *test = omp_clause(directive, "if", LEAF_TARGET);
  Value *number = device ? llvm_resize(b, items.items[device->arguments.items[0]->slot], I32)
                         : llvm_i32(b, GW_OMP_DEFAULT_DEVICE);
  if (test)
    number = llvm_select(
        b, llvm_icmp(b, NE, items.items[test->arguments.items[0]->slot], llvm_i64(b, 0)), number,
        llvm_i32(b, INITIAL_DEVICE));
  Value *token = fir_call(b, "__gw_omp_select", I32,
                          VALUES(number, llvm_zero(b, PTR), llvm_i32(b, b->loc.line)));
  Builder after = builder_after(carrier);
  fir_call(&after, "__gw_omp_restore", NULL, VALUES(token));
}

static bool names_variable(const Marker *marker, Values items) {
  VEC_FOR_EACH (object, marker->objects)
    if (is_carried(object.clause) && (object.common_block || items.items[object.slot]))
      return true;
  return false;
}

// ---- Directives of our own

static bool raise_definition(Construct *construct, Builder *b, Values items) {
  construct->defined_type = fir_element_type(items.items[0]->type);
  VEC_FOR_EACH (item, items)
    pass_to_marker(construct, b, item_index, address_of_data(b, item));
  Builder after = builder_after(b->before);
  Op *carrier = build(&after, OP_ACC_LOOP, NO_VALUES, NO_TYPES);
  op_set_attr(carrier, CARRIER, attr_int(I32, construct->number));
  acc_add_clause(carrier, ACC_CLAUSE_INDEPENDENT, ACC_DEVICE_NONE, NO_VALUES);
  if (!enclose(carrier, stretch_to(construct->marker->end, carrier->block), "declare reduction"))
    return false;
  run_once(carrier);
  return true;
}

// NULL if the item is not what its place asks for.
static Value *argument_for(Builder *b, const char *written, Value *item) {
  FirKind kind = item ? fir_type_of(item)->kind : FIR_OTHER;
  if (*written == '(' && kind == FIR_LOGICAL)
    return llvm_resize_unsigned(b, fir_convert(b, item, I1), I32);
  if (*written == '(')
    return kind == FIR_INTEGER ? fir_convert(b, item, I32) : NULL;
  if (kind != FIR_REFERENCE && kind != FIR_BOX)
    return NULL;
  return *written == '[' ? llvm_load(b, PTR, address_of_data(b, item)) : address_of_data(b, item);
}

static bool raise_call(const Construct *construct, Builder *b, Values items) {
  Values arguments = {0};
  VEC_FOR_EACH (item, items) {
    const char *written = construct->arguments.items[item_index];
    vec_push(&arguments, argument_for(b, written, item));
    if (!vec_last(&arguments)) {
      diag_error(b->loc, "'%s' must be %s", written,
                 *written == '(' ? "an integer or a logical value" : "a variable");
      return false;
    }
  }
  if (construct->part == PART_CALL) {
    fir_call(b, construct->function, NULL, arguments);
    return true;
  }
  const Type *type = fir_data(fir_type_of(items.items[0]))->llvm == I32 ? I32 : PTR;
  Values rest = {.items = arguments.items + 1, .count = arguments.count - 1};
  llvm_store(b, fir_call(b, construct->function, type, rest), arguments.items[0]);
  return true;
}

// ---- All markers

static bool raise_construct(const OpenmpSource *source, Construct *construct) {
  const Marker *marker = construct->marker;
  Op *first = marker_end(marker);
  Builder b = builder_before(first);
  b.loc = marker->call->loc;
  // This op holds the place, since the next may be another marker's.
  b.before = fir_index(&b, 0)->op;
  Values items = take_items(marker);
  if (!construct->directive)
    return (construct->part == PART_DEFINITION ? raise_definition(construct, &b, items)
                                               : raise_call(construct, &b, items));
  pass_values(construct, &b, items);
  Op *carrier = NULL;
  if (carrier_code(construct) == OP_UNKNOWN) {
    add_variables(source, construct, NULL, items, &b);
    pass_to_marker(construct, &b, NO_SLOT, llvm_i64(&b, 0));
  } else if (construct->part <= PART_LEAVES || names_variable(marker, items)) {
    Builder after = builder_after(b.before);
    after.loc = b.loc;
    carrier = build_carrier(construct, &after);
    if (carrier->regions.count && !fill(construct, carrier, first))
      return false;
    check_none_clauses(construct, carrier);
    if (construct->part == PART_TARGET)
      select_around(construct->directive, carrier, &b, items);
    add_variables(source, construct, carrier, items, &b);
  }
  drop_items(items);
  return true;
}

static void find_markers(const Op *module, const OpenmpSource *source) {
  Ops calls = ops_named(module, "fir.call");
  VEC_FOR_EACH (call, calls) {
    int64_t number;
    if (equals(fir_callee(call), MARK_FUNCTION) && match_int(op_operand(call, 0), &number) &&
        number < 0 && marker_number((int)number) < source->markers.count) {
      assert(is_op(call->next, "llvm.intr.stackrestore"));
      call->loc.column = 1;
      source->markers.items[marker_number((int)number)]->call = call;
    }
  }
}

// A procedure that a region calls counts as `declare target`, even if another file defines it.
static void declare_callees(const Op *caller, Map *seen) {
  Ops calls = ops_named(caller, "fir.call");
  VEC_FOR_EACH (call, calls) {
    Op *callee = symbol_lookup(op_root(call), fir_callee(call));
    if (!callee || fir_calls_runtime(call) || !set_add(seen, callee))
      continue;
    if (!op_attr(callee, OMP_DECLARE_TARGET))
      op_set_attr(callee, OMP_DECLARE_TARGET,
                  attr_opaque("#omp.declaretarget<device_type = (any), capture_clause = (to), "
                              "automap = false>"));
    declare_callees(callee, seen);
  }
}

static void declare_device_procedures(const Op *module) {
  Ops scopes = device_scopes(module);
  Map seen = {0};
  VEC_FOR_EACH (scope, scopes)
    if (op_attr(scope, CARRIER) || op_attr(scope, OMP_DECLARE_TARGET))
      declare_callees(scope, &seen);
}

void raise_carriers(Op *module, OpenmpSource *source) {
  find_markers(module, source);
  find_user_mappers(source, module);
  VEC_FOR_EACH (construct, source->constructs) {
    if (!construct || !construct->marker->call)
      continue;
    construct->number = construct_index;
    if (!raise_construct(source, construct))
      return;
  }
  VEC_FOR_EACH (construct, source->constructs)
    if (construct && construct->marker->end && construct->marker->end->call)
      take_items(construct->marker->end);
  lower_compares(module);
  declare_device_procedures(module);
  call_variants(module, source);
  if (source->declarations.count)
    declare_device_procedures(module);
}

// An iteration of the carrier is then a whole inner loop, which may be empty. So the last value is
// the last that any assigns.
static void allow_for_inner_loops(const Directive *directive) {
  VEC_FOR_EACH (clause, directive->clauses) {
    if (clause->kind == CLAUSE_OMP_LASTPRIVATE)
      clause->keyword = "conditional";
    else if (clause->kind == CLAUSE_OMP_LINEAR)
      directive_error(directive,
                      "'linear' needs a rectangular nest of as many loops as 'collapse' says");
  }
}

static void settle_loop(Construct *construct, Op *loop) {
  const Clause *collapse = find_clause(construct->directive, CLAUSE_COLLAPSE);
  if (collapse && op_body(loop, 0)->args.count < collapse->constant)
    allow_for_inner_loops(construct->directive);
  own_indices(construct, loop);
}

void settle_openmp_loops(Op *module, const OpenmpSource *source) {
  Ops loops = ops_with_code(module, OP_ACC_LOOP);
  VEC_FOR_EACH (loop, loops) {
    Construct *construct = construct_of(source, loop);
    if (!construct)
      continue;
    if (op_attr(loop, FIELD_unstructured))
      directive_error(construct->directive, "a jump may not leave the loop of '%s'",
                      construct->directive->info->name);
    else if (construct->directive)
      settle_loop(construct, loop);
  }
}
