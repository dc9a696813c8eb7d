// Helpers for the passes that change what crosses a compute region's boundary.
#include "passes/parallel/environment.h"

#include "analysis/alias.h"
#include "analysis/loops.h"
#include "dialect/gw/compute.h"
#include "dialect/gw/gw.h"
#include "dialect/llvm/build.h"

static int dimension_of(const Value *width) {
  return enum_value(&acc_par_dims, op_attr(width->op, FIELD_par_dim), ENUM_INVALID);
}

bool is_kernels_region(const Op *region) {
  return has_origin(region, "acc.kernels");
}

bool is_single_thread_region(const Op *region) {
  Values widths = op_group(region, FIELD_launchArgs);
  return widths.count == 1 && dimension_of(widths.items[0]) == ACC_DIM_SEQUENTIAL;
}

bool has_directive(const Op *loop) {
  return is_independent(loop) || op_attr(loop, GW_AUTO) ||
         is_kernels_region(op_enclosing(loop, OP_ACC_COMPUTE_REGION));
}

void keep_in_order(Op *loop, const char *reason) {
  if (!is_independent(loop))
    return;
  diag_warning(loop->loc, "the loop runs sequentially, since %s", reason);
  op_set_attr(loop, GW_INDEPENDENT, NULL);
  op_set_attr(loop, GW_AUTO, attr_unit());
}

void confine_to_one_gang(Op *region) {
  Values widths = op_group(region, FIELD_launchArgs);
  Values kept = {0};
  VEC_FOR_EACH (width, widths) {
    if (dimension_of(width) < ACC_DIM_BLOCK_X)
      vec_push(&kept, width);
    else
      block_erase_arg(op_body(region, 0), kept.count);
  }
  op_set_group(region, FIELD_launchArgs, kept);
  Ops loops = loops_in(region);
  VEC_FOR_EACH (loop, loops) {
    int64_t levels = op_int_attr(loop, GW_LEVELS, 0) & ~(int64_t)LEVEL_ANY_GANG;
    if (op_attr(loop, GW_PARALLEL))
      op_set_attr(loop, GW_LEVELS, attr_int(I32, levels ? levels : LEVEL_VECTOR));
  }
}

bool can_run_as_kernels(const Op *region) {
  FOR_EACH_OP (op, op_body(region, 0))
    if (op->code == OP_LLVM_ALLOCA || op->code == OP_GW_REDUCTION_COPY ||
        (op->code == OP_LLVM_CALL && !is_pure(op)) ||
        (op->regions.count && !op_attr(op, GW_PARALLEL) && !is_independent(op)))
      return false;
  return true;
}

Op *clause_behind(const Value *arg) {
  const Value *host = compute_operand_of(arg);
  return host && acc_is_data_entry(host->op) ? host->op : NULL;
}

Op *add_environment_clause(Op *region, OpCode entry, AccData data, OpCode exit) {
  Op *environment = op_enclosing(region, OP_ACC_KERNEL_ENVIRONMENT);
  Builder b = builder_before(environment);
  data.is_implicit = true;
  Op *clause = acc_build_entry(&b, entry, data);
  acc_set_entries(clause, ACC_CLAUSE_ASYNC, acc_entries(environment, ACC_CLAUSE_ASYNC));
  op_add_to_group(environment, FIELD_dataClauseOperands, op_result(clause, 0));
  b = builder_after(environment);
  acc_build_exit(&b, exit, clause);
  return clause;
}

void drop_clause_if_unused(Op *clause) {
  Value *result = op_result(clause, 0);
  FOR_EACH_USE (use, result) {
    if (use->user->code != OP_ACC_KERNEL_ENVIRONMENT && !acc_is_data_exit(use->user))
      return;
  }
  while (result->uses) {
    Op *user = result->uses->user;
    if (acc_is_data_exit(user)) {
      op_erase(user);
      continue;
    }
    Values clauses = op_group(user, FIELD_dataClauseOperands);
    Values kept = {0};
    VEC_FOR_EACH (other, clauses) {
      if (other != result)
        vec_push(&kept, other);
    }
    op_set_group(user, FIELD_dataClauseOperands, kept);
  }
  op_erase(clause);
}

void read_device_value_on_host(Op *region, Op *load) {
  int64_t offset = 0;
  const Op *clause = clause_behind(strip_constant_offsets(accessed_address(load), &offset));
  Builder b = builder_before(region);
  Op *read = build(&b, OP_LAUNCH_DEVICE_VALUE, VALUES(llvm_offset(&b, acc_var(clause), offset)),
                   TYPES(accessed_type(load)));
  op_set_attr(read, FIELD_name,
              op_attr(load, GW_NAME) ? op_attr(load, GW_NAME) : op_attr(clause, FIELD_name));
  op_replace(load, VALUES(compute_pass_in(region, op_result(read, 0))));
}

void erase_unused_host_values(Block *block) {
  FOR_EACH_OP_REVERSE (op, block) {
    if (is_pure(op) && op->results.count == 1 && !op_result(op, 0)->uses)
      op_erase(op);
  }
}

Value *polynomial_on_host(Op *region, Polynomial p) {
  Map mapping = {0};
  VEC_FOR_EACH (term, p.terms) {
    VEC_FOR_EACH (atom, term.atoms) {
      if (!value_is_inside(atom, region) || map_get(&mapping, atom))
        continue;
      if (!is_host_predictable(region, atom))
        return NULL;
      map_put(&mapping, atom, compute_on_host(region, atom));
    }
  }
  Builder b = builder_before(region);
  return p.is_unknown ? NULL : build_polynomial(&b, p, &mapping);
}

Value *all_nonnegative_on_host(Op *region, Polynomials polynomials) {
  Builder b = builder_before(region);
  Value *holds = llvm_int(&b, I1, 1);
  VEC_FOR_EACH (p, polynomials) {
    Value *value = polynomial_on_host(region, p);
    holds = llvm_and(&b, holds, llvm_icmp(&b, SGE, value, llvm_i64(&b, 0)));
  }
  return holds;
}
