// Liveness is a search forwards from the op, through blocks and regions, that stops at stores. A
// compute region counts as a read unless it writes the variable first.
#include "passes/parallel/host_variables.h"

#include "analysis/alias.h"
#include "analysis/exposure.h"
#include "dialect/acc/acc.h"
#include "dialect/gw/gw.h"
#include "dialect/llvm/build.h"

typedef struct {
  Value *address;
  bool is_never_present, has_readers;
  Ops users;
  Map readers, overwriters;
  Map holders; // the ops around either
  Map dead_at; // the ops from which no reader can be reached
} Variable;

bool is_implicit_copy(const Op *clause) {
  return clause && clause->code == OP_ACC_COPYIN && acc_is_implicit(clause) &&
         op_group(clause, FIELD_bounds).count == 0 && op_type_attr(clause, FIELD_varType);
}

static bool is_copied_parameter(const Value *address) {
  const Value *parameter =
      address->op && op_attr(address->op, GW_VARIABLE) ? op_operand(address->op, 0) : NULL;
  if (!parameter || parameter->op || !value_has_one_use(parameter))
    return false;
  const Region *body = parameter->block->region;
  const Attr *attrs = body->first == parameter->block ? op_attr(body->op, FIELD_arg_attrs) : NULL;
  return attrs && dictionary_get(attrs->elements.items[parameter->index], "llvm.byval");
}

static bool is_local(const Value *address) {
  return defined_by(address, OP_LLVM_ALLOCA) ? is_int(op_operand(address->op, 0), 1)
                                             : is_copied_parameter(address);
}

static Variable *variable_at(HostVariables *variables, Value *address) {
  Variable *variable = map_get(&variables->by_address, address);
  if (variable)
    return variable;
  variable = NEW(Variable);
  map_put(&variables->by_address, address, variable);
  variable->address = address;
  variable->is_never_present =
      is_local(address) && find_all_pointer_users(address, &variable->users);
  VEC_FOR_EACH (user, variable->users) {
    if (acc_is_data_entry(user) && user->code != OP_ACC_FIRSTPRIVATE_MAP && !is_implicit_copy(user))
      variable->is_never_present = false;
  }
  return variable;
}

bool is_never_present(HostVariables *variables, Value *address) {
  return variable_at(variables, address)->is_never_present;
}

bool may_be_in_flight(HostVariables *variables, Value *address, const Op *except) {
  VEC_FOR_EACH (user, variable_at(variables, address)->users)
    if (user->block && user->code == OP_ACC_COPYOUT && acc_device_var(user)->op != except &&
        acc_entries(user, ACC_CLAUSE_ASYNC).count > 0)
      return true;
  return false;
}

static int64_t size_of(const Variable *variable) {
  return llvm_size_of(op_type_attr(variable->address->op, FIELD_elem_type));
}

static bool region_reads(const Variable *variable, Op *region) {
  VEC_FOR_EACH (arg, op_body(region, 0)->args) {
    const Op *source = op_operand(region, arg_index)->op;
    Value *host = acc_is_data_entry(source) ? acc_var(source) : op_operand(region, arg_index);
    if (pointer_base(host) == variable->address &&
        (host != variable->address || reads_earlier_contents(region, arg, size_of(variable))))
      return true;
  }
  return false;
}

// As the first value of a pointer is, where the region assigns it before any use.
static bool is_unused(const Op *op) {
  if (op->code != OP_LLVM_LOAD && op->code != OP_LAUNCH_DEVICE_POINTER)
    return false;
  FOR_EACH_USE (use, op_result(op, 0))
    if (!is_unused(use->user))
      return false;
  return true;
}

static bool reads(const Variable *variable, Op *user) {
  if (user->code == OP_ACC_COMPUTE_REGION)
    return region_reads(variable, user);
  return user->code != OP_LLVM_STORE && !is_pure(user) && !is_annotation(user) &&
         !is_unused(user) && !is_implicit_copy(user) && !acc_is_data_exit(user) &&
         user->code != OP_ACC_KERNEL_ENVIRONMENT;
}

static void find_readers(Variable *variable) {
  variable->has_readers = true;
  VEC_FOR_EACH (user, variable->users) {
    if (!user->block || op_enclosing(user, OP_ACC_COMPUTE_REGION))
      continue;
    if (reads(variable, user))
      set_add(&variable->readers, user);
    else if (user->code == OP_LLVM_STORE && accessed_address(user) == variable->address &&
             llvm_size_of(accessed_type(user)) == size_of(variable))
      set_add(&variable->overwriters, user);
    else
      continue;
    for (const Op *op = op_parent(user); op && set_add(&variable->holders, op);)
      op = op_parent(op);
  }
}

typedef struct {
  Ops starts;
  Map seen;
} Search;

static void add_start(Search *search, Op *op) {
  if (op && set_add(&search->seen, op))
    vec_push(&search->starts, op);
}

static void enter_regions(Search *search, const Op *op) {
  VEC_FOR_EACH (region, op->regions) {
    add_start(search, region->first ? region->first->first : NULL);
  }
}

static bool runs_once(const Op *op) {
  return op->code == OP_ACC_DATA || op->code == OP_SCF_EXECUTE_REGION ||
         op->code == OP_ACC_KERNEL_ENVIRONMENT;
}

static void continue_after(Search *search, const Op *op) {
  for (; op->code != OP_LLVM_FUNC && op->block; op = op_parent(op)) {
    add_start(search, op->next);
    VEC_FOR_EACH (successor, op->successors) {
      add_start(search, successor->first);
    }
    const Op *parent = op_parent(op);
    if (op->next || op->successors.count > 0 || parent->code == OP_LLVM_FUNC)
      return;
    if (!runs_once(parent) && parent->code != OP_SCF_IF)
      enter_regions(search, parent);
  }
}

bool is_read_after(HostVariables *variables, Value *address, const Op *op) {
  Variable *variable = variable_at(variables, address);
  if (!variable->has_readers)
    find_readers(variable);
  Search search = {0};
  continue_after(&search, op);
  for (int i = 0; variable->readers.count > 0 && i < search.starts.count; i++) {
    const Op *next = search.starts.items[i];
    if (set_has(&variable->dead_at, next))
      continue;
    while (next->next && !set_has(&variable->readers, next) &&
           !set_has(&variable->overwriters, next) && !set_has(&variable->holders, next))
      next = next->next;
    if (set_has(&variable->readers, next))
      return true;
    bool holds_access = set_has(&variable->holders, next);
    if (holds_access)
      enter_regions(&search, next);
    if (!set_has(&variable->overwriters, next) && !(holds_access && runs_once(next)))
      continue_after(&search, next);
  }
  VEC_FOR_EACH (start, search.starts)
    set_add(&variable->dead_at, start);
  return false;
}
