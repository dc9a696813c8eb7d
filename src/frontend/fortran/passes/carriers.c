// What OpenMP asks of a carrier where OpenACC's rules differ; see carriers.h.
#include "frontend/fortran/passes/carriers.h"

#include "dialect/omp/omp.h"
#include "frontend/fortran/passes/implicit_maps.h"
#include "frontend/fortran/passes/loops.h"
#include "frontend/fortran/passes/passes.h"
#include "frontend/fortran/passes/usage.h"
#include "ir/print.h"
#include "passes/pass.h"

void note_record_type(Op *data_op, const Value *variable) {
  if (fir_element(fir_type_of(variable))->kind == FIR_RECORD)
    op_set_attr(data_op, RECORD_TYPE, attr_string(type_to_text(fir_element_type(variable->type))));
}

// ---- Implicit maps

// Of the variable that it is or lies in. NULL for a temporary or a whole common block.
static const Op *declaration_of(const Variable *variable) {
  while (variable->is_component)
    variable = variable->parent;
  return is_op(variable->declaration, "fir.declare") ? variable->declaration : NULL;
}

const char *const map_category_names[] = {"scalar", "aggregate", "pointer", "allocatable"};

MapCategory map_category_of(const Op *declare) {
  if (fir_declares(declare, "pointer"))
    return MAP_POINTER;
  if (fir_declares(declare, "allocatable"))
    return MAP_ALLOCATABLE;
  return fir_is_number(fir_data(fir_type_of(op_result(declare, 0)))) ? MAP_SCALAR : MAP_AGGREGATE;
}

static bool is_on_device(const Variable *variable) {
  const Op *global = variable->declaration ? global_of(variable->declaration) : NULL;
  return variable->is_declared || (global && op_attr(global, OMP_DECLARE_TARGET));
}

static AccDataClause kind_of(const Op *target, const Variable *variable, ImplicitData data) {
  const Op *declare = declaration_of(variable);
  MapCategory category = declare ? map_category_of(declare) : MAP_AGGREGATE;
  AccDataClause kind = op_attr(target, DEFAULT_MAPS)->elements.items[category]->integer;
  // A store through a component's descriptor only reads the record.
  bool is_written = data.is_written || fir_has_allocatable(fir_element(fir_type_of(data.value)));
  AccDataClause usual = is_written && !variable->is_read_only ? ACC_DATA_COPY : ACC_DATA_COPYIN;
  if (data.kind == ACC_DATA_CREATE || data.kind == ACC_DATA_DEVICEPTR)
    return data.kind;
  if (!declare || is_on_device(variable) || kind == ACC_DATA_COPY)
    return usual;
  if (!kind)
    return category == MAP_SCALAR ? ACC_DATA_FIRSTPRIVATE : usual;
  // A pointer's target is no part of what the clause speaks of, and a private pointer shares it.
  bool is_target =
      fir_type_of(data.value)->kind == FIR_REFERENCE && fir_type_of(data.value)->target->is_pointer;
  return is_target && (variable->is_component || kind == ACC_DATA_FIRSTPRIVATE) ? usual : kind;
}

// The copy of an absent argument is made all the same, from somewhere.
static void copy_from_anywhere(Op *op) {
  Builder b = builder_before(op);
  Value *room = fir_convert(&b, fir_temporary(&b, op_type_attr(op, FIELD_varType)), PTR);
  op_set_group(op, FIELD_var,
               VALUES(llvm_select(&b, fir_is_null(&b, acc_var(op)), room, acc_var(op))));
}

// The components that have become variables of their own are gone from the region by now.
static bool may_follow_pointers(const Op *target) {
  Ops components = ops_named(target, "fir.coordinate_of");
  VEC_FOR_EACH (component, components) {
    const FirType *box = fir_referenced_box(fir_type_of(op_result(component, 0)));
    if (box && box->is_pointer)
      return true;
  }
  return calls_procedures(target);
}

Op *add_implicit_map(Lowering *lowering, Op *target, ImplicitData data) {
  const Variable *variable = variable_of(lowering, data.value);
  AccDataClause kind = kind_of(target, variable, data);
  Op *op = add_implicit_mapping(lowering, target, kind == ACC_DATA_COPYOUT ? ACC_DATA_COPY : kind,
                                data.value, data.view, data.bounds);
  op_set_attr(op, PENDING_CLAUSE, attr_int(I32, kind));
  if (kind == ACC_DATA_FIRSTPRIVATE && variable->may_be_absent && !op_value(op, FIELD_bounds))
    copy_from_anywhere(op);
  note_record_type(op, data.value);
  if (op_attr(op, RECORD_TYPE) && may_follow_pointers(target))
    op_set_attr(op, FOLLOWS_POINTERS, attr_unit());
  return op;
}

// ---- DO variables

static bool has_clause_on(const Op *carrier, const Value *variable) {
  Values operands = clause_operands(carrier);
  VEC_FOR_EACH (operand, operands)
    if (acc_var(operand->op) == variable)
      return true;
  return false;
}

static void own_do_variables(Op *carrier) {
  Ops stores = ops_named(carrier, "fir.store");
  VEC_FOR_EACH (store, stores) {
    Value *variable = op_operand(store, 1);
    if (!op_attr(store, INDEX_STORE) || value_is_inside(variable, carrier) ||
        has_clause_on(carrier, variable))
      continue;
    Builder b = builder_at_start(op_body(carrier, 0), carrier->loc);
    value_replace_inside(
        variable, fir_local(&b, fir_unwrap(variable->type), do_variable_name(variable)), carrier);
  }
}

void pass_fortran_own_do_variables(Op *module, const PassOptions *options) {
  (void)options;
  Ops ops = ops_postorder(module);
  VEC_FOR_EACH (op, ops)
    if (op_attr(op, OWNS_DO_VARIABLES))
      own_do_variables(op);
}

// ---- The host's work around a target

typedef struct {
  Ops versions;
  bool uses_device, has_sequel;
} Surroundings;

static void survey(Surroundings *found, Op *op) {
  if (op_attr(op, CARRIER)) {
    vec_push(&found->versions, op);
    return;
  }
  found->uses_device |=
      starts_with(fir_callee(op), "__gw_fortran_") || starts_with(fir_callee(op), "acc_");
  found->has_sequel |=
      found->versions.count && is_op(op, "fir.call fir.freemem fir.store llvm.store");
  VEC_FOR_EACH (region, op->regions)
    FOR_EACH_BLOCK (block, region)
      FOR_EACH_OP (inner, block)
        survey(found, inner);
}

// What the other passes have put around the construct must use its device.
static void settle_selection(Op *select) {
  Op *restore = op_result(select, 0)->uses->user;
  Surroundings found = {0};
  for (Op *op = select->next; op && op != restore; op = op->next)
    survey(&found, op);
  VEC_FOR_EACH (version, found.versions)
    op_set_attr(version, UNDEFERRED, found.uses_device || found.has_sequel ? attr_unit() : NULL);
  Builder b = builder_before(select);
  if (found.uses_device) {
    op_set_operand(select, 1, llvm_string(&b, select->loc.file));
    return;
  }
  op_erase(restore);
  op_erase(select);
}

void pass_fortran_select_devices(Op *module, const PassOptions *options) {
  (void)options;
  Ops calls = ops_named(module, "fir.call");
  VEC_FOR_EACH (call, calls)
    if (call->block && equals(fir_callee(call), "__gw_omp_select"))
      settle_selection(call);
}
