// gw-read-on-host: saves the transfer of data that a region only reads at constant offsets. That
// covers firstprivate aggregates, such as closures and descriptors, local structs, and the scalars
// that `kernels` copies implicitly. A firstprivate array that is never written is used where it was
// mapped.
#include "analysis/alias.h"
#include "analysis/results.h"
#include "dialect/gw/compute.h"
#include "dialect/gw/gw.h"
#include "dialect/llvm/build.h"
#include "dialect/scf/build.h"
#include "passes/parallel/environment.h"
#include "passes/parallel/host_variables.h"
#include "passes/scalar/scalar.h"

// Kernel arguments are limited to 4 KB.
enum { MAX_ARGUMENTS = 200 };

static bool is_only_read(Value *pointer, const Op *except) {
  Ops users = {0};
  if (!find_all_pointer_users(pointer, &users))
    return false;
  VEC_FOR_EACH (user, users) {
    MemoryAccesses accesses = memory_accesses(user);
    VEC_FOR_EACH (access, accesses) {
      if (user != except && access.writes && pointer_base(access.address) == pointer)
        return false;
    }
  }
  return true;
}

static void use_in_place(Op *region, Value *arg) {
  FOR_EACH_OP (op, op_body(region, 0)) {
    if (!is_memory_copy(op) || pointer_base(op_operand(op, 1)) != arg)
      continue;
    Value *copy = op_operand(op, 0);
    if (defined_by(copy, OP_LLVM_ALLOCA) && is_only_read(copy, op)) {
      value_replace(copy, op_operand(op, 1));
      op_erase(op);
    }
  }
}

static void load_on_host(Op *region, Op *load, Op *clause, int64_t offset) {
  Builder b = builder_before(clause);
  Value *value = llvm_load(&b, accessed_type(load), llvm_offset(&b, acc_var(clause), offset));
  op_set_attr(value->op, FIELD_alignment, op_attr(load, FIELD_alignment));
  op_set_attr(value->op, GW_RESTRICT, op_attr(load, GW_RESTRICT));
  op_set_attr(value->op, GW_NAME,
              op_attr(load, GW_NAME) ? op_attr(load, GW_NAME) : op_attr(clause, FIELD_name));
  op_replace(load, VALUES(compute_pass_in(region, value)));
}

static bool is_safe_to_read(const Op *region, const Op *load) {
  return op_parent(load) == region || readability_of(load) == ALWAYS_MAPPED;
}

static void read_members(Op *region, Value *arg, Op *clause) {
  Ops users = {0};
  if (!is_only_read(arg, NULL) || !find_all_pointer_users(arg, &users))
    return;
  VEC_FOR_EACH (user, users) {
    int64_t offset = 0;
    if (is_plain_load(user) && !is_llvm_aggregate(accessed_type(user)) &&
        region->operands.count < MAX_ARGUMENTS && is_safe_to_read(region, user) &&
        strip_constant_offsets(accessed_address(user), &offset) == arg)
      load_on_host(region, user, clause, offset);
  }
}

static void read_firstprivate(Op *region, Value *arg, Op *clause) {
  use_in_place(region, arg);
  read_members(region, arg, clause);
}

static bool is_current_on_host(HostVariables *variables, Op *clause) {
  return is_never_present(variables, acc_var(clause)) &&
         !may_be_in_flight(variables, acc_var(clause), clause);
}

static bool leads_to_bound(const Value *value, int depth) {
  FOR_EACH_USE (use, value) {
    const Op *op = use->user;
    if ((op->code == OP_SCF_FOR && use_index(use) == FOR_UPPER) ||
        (op->code == OP_SCF_CONDITION && use_index(use) == 0))
      return true;
    if (depth > 0 && op->results.count == 1 && op_result(op, 0)->type->kind == TYPE_INTEGER &&
        leads_to_bound(op_result(op, 0), depth - 1))
      return true;
  }
  return false;
}

// The standard lets another file's routine change only a global that is declared. It is taken to
// change others too, except for the bounds of loops, which the host needs to size its sections.
static bool is_safe_from_callees(const Op *clause, const Value *arg) {
  enum { MAX_BOUND_DEPTH = 8 };
  if (op_attr(clause, GW_RESTRICT))
    return true;
  return op_attr(clause, GW_NO_KNOWN_WRITER) &&
         (acc_data_clause(clause) == ACC_DATA_COPYIN || leads_to_bound(arg, MAX_BOUND_DEPTH));
}

static void read_scalar(Op *region, Value *arg, Op *clause, HostVariables *variables) {
  MemoryAccesses accesses = memory_accesses(region);
  bool ignores_calls = is_safe_from_callees(clause, arg);
  bool is_safe = false;
  FOR_EACH_USE (use, arg) {
    Op *load = use->user;
    if (!is_plain_load(load) || is_llvm_aggregate(accessed_type(load)))
      return;
    is_safe |= is_safe_to_read(region, load);
    VEC_FOR_EACH (other, accesses) {
      if (other.writes && (other.address || !ignores_calls) &&
          accesses_may_alias(memory_accesses(load).items[0], other))
        return;
    }
  }
  while (is_safe && arg->uses) {
    if (is_current_on_host(variables, clause))
      load_on_host(region, arg->uses->user, clause, 0);
    else
      read_device_value_on_host(region, arg->uses->user);
  }
}

static void read_on_host(Op *region, HostVariables *variables) {
  Values args = op_body(region, 0)->args;
  Ops clauses = {0};
  VEC_FOR_EACH (arg, args) {
    Op *clause = clause_behind(arg);
    if (clause && clause->code == OP_ACC_FIRSTPRIVATE_MAP)
      read_firstprivate(region, arg, clause);
    else if (is_implicit_copy(clause) && is_llvm_aggregate(op_type_attr(clause, FIELD_varType)) &&
             is_current_on_host(variables, clause))
      read_members(region, arg, clause);
    else if (is_implicit_copy(clause) &&
             (is_kernels_region(region) ||
              (is_single_thread_region(region) && op_attr(clause, GW_NO_KNOWN_WRITER))) &&
             !is_llvm_aggregate(op_type_attr(clause, FIELD_varType)))
      read_scalar(region, arg, clause, variables);
    else
      continue;
    vec_push(&clauses, clause);
  }
  if (clauses.count > 0)
    clean_region(region);
  VEC_FOR_EACH (clause, clauses) {
    drop_clause_if_unused(clause);
  }
}

void pass_gw_read_on_host(Op *root, const PassOptions *options) {
  (void)options;
  HostVariables variables = {0};
  Ops regions = ops_with_code(root, OP_ACC_COMPUTE_REGION);
  remember_host_variables();
  VEC_FOR_EACH (region, regions) {
    read_on_host(region, &variables);
  }
  forget_host_variables();
}
