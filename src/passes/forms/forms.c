#include "passes/forms/forms.h"

#include "analysis/loops.h"
#include "dialect/acc/acc.h"
#include "dialect/simt/simt.h"
#include "ir/dialect.h"
#include "ir/verify.h"
#include "passes/pass.h"
#include "passes/schedule/routine_calls.h"
#include "passes/schedule/schedule.h"

static bool is_of(const Op *op, const char *dialects) {
  const Dialect *dialect = dialect_of(op->name);
  return dialect && has_word(dialects, dialect->name);
}

static bool require(bool holds, const Op *op, const char *rule) {
  return holds || op_error(op, "%s", rule);
}

static bool check_entry(const Op *op) {
  return require(!is_of(op, "simt launch") && op->code != OP_ACC_COMPUTE_REGION &&
                     !op_attr(op, GW_SHARED_BY),
                 op, "belongs to a later form");
}

static bool check_compute_region(const Op *region) {
  const Op *function = op_enclosing(region, OP_LLVM_FUNC);
  return require(is_for_target(region, "gpu") || is_for_target(region, "cpu"), region,
                 "must be for a target") &&
         require(!op_enclosing(region, OP_ACC_COMPUTE_REGION), region,
                 "cannot be inside another") &&
         require(is_routine_region(region) == (routine_levels(function) != 0), region,
                 "must be a routine's body exactly if it is in a parallel routine") &&
         require(is_routine_region(region) || !region->results.count, region,
                 "of a construct cannot have results");
}

static bool check_device_op(const Op *op) {
  return require(op->code == OP_ACC_YIELD || is_of(op, "llvm gw scf simt builtin"), op,
                 "cannot be inside a compute region");
}

static bool check_compute(const Op *op) {
  if (op->code == OP_ACC_COMPUTE_REGION)
    return check_compute_region(op);
  if (acc_is_compute(op) || op->code == OP_ACC_LOOP)
    return op_error(op, "must have been lowered");
  // Lowered clauses leave their pure operands for the scalar passes to remove.
  return !op_enclosing(op, OP_ACC_COMPUTE_REGION) || op_has_trait(op, PURE) || check_device_op(op);
}

static bool lists_its_reductions(const Op *loop) {
  const Attr *kinds = op_attr(loop, GW_REDUCTIONS);
  if ((kinds ? kinds->elements.count : 0) != loop->results.count)
    return false;
  for (int i = 0; i < loop->results.count; i++)
    if (loop_reduction(loop, i) == REDUCE_NONE)
      return false;
  return true;
}

static bool check_counted_loop(const Op *loop) {
  return require(for_index(loop)->type == I64 && is_int(op_operand(loop, FOR_LOWER), 0) &&
                     is_int(op_operand(loop, FOR_STEP), 1),
                 loop, "must count in i64 from 0 by 1") &&
         require(!is_parallel_loop(loop) || lists_its_reductions(loop), loop,
                 "is parallel, so it must list a reduction for each value that it carries") &&
         require(!is_threads_loop(loop) || (is_parallel_loop(loop) && !holds_team(loop)), loop,
                 "of a team must be parallel, and hold no other");
}

static bool check_loop(const Op *op) {
  if (!check_compute(op))
    return false;
  if (op->code != OP_ACC_COMPUTE_REGION && !op_enclosing(op, OP_ACC_COMPUTE_REGION))
    return true;
  VEC_FOR_EACH (region, op->regions)
    if (region->first != region->last)
      return op_error(op, "must have regions of one block");
  if (op->code == OP_SCF_FOR)
    return check_counted_loop(op);
  if (op->code == OP_GW_REDUCTION_MERGE)
    return require(defined_by(op_operand(op, 0), OP_GW_REDUCTION_COPY), op,
                   "must take the result of a gw.reduction_copy");
  if (op->code == OP_SIMT_TEAM_BARRIER)
    return require(is_in_threads_loop(op), op, "must be inside a team's loop");
  if (op->code == OP_ACC_COMPUTE_REGION)
    return true;
  return check_device_op(op) &&
         require(!op->regions.count || op->code == OP_SCF_IF || op->code == OP_SCF_WHILE, op,
                 "is not structured control flow");
}

static bool check_band(const Op *head) {
  const Op *loop = head;
  for (int64_t depth = 1; depth < op_int_attr(head, GW_BAND, 1); depth++) {
    const Op *inner = op_body(loop, 0)->last->prev;
    if (!inner || !is_parallel_loop(inner) || shared_by(inner))
      return op_error(head, "must head a perfect nest of as many parallel loops as its band has");
    if (value_is_inside(op_operand(inner, FOR_UPPER), head))
      return op_error(inner, "is in a band, so its bound must be known before the band");
    loop = inner;
  }
  return true;
}

static unsigned levels_shared_around(const Op *op) {
  unsigned levels = 0;
  for (op = op_parent(op); op; op = op_parent(op))
    levels |= shared_by(op);
  return levels;
}

static bool check_scheduled(const Op *op) {
  unsigned levels = shared_by(op), around = levels ? levels_shared_around(op) : 0;
  return check_loop(op) &&
         require(!levels || is_parallel_loop(op) || callee_levels(op), op,
                 "is shared out, but is no parallel loop or call of a parallel routine") &&
         require(!(levels & around) && !(around & LEVEL_VECTOR), op,
                 "is shared by a level that a loop around it has taken") &&
         (!levels || !is_loop(op) || check_band(op));
}

static bool check_kernel(const Op *op) {
  return require(op->code != OP_ACC_COMPUTE_REGION && op->code != OP_GW_COMBINE &&
                     op->code != OP_GW_ACCUMULATE && op->code != OP_GW_REDUCTION_COPY,
                 op, "must have been lowered") &&
         require(!is_simt_op(op) || !op_enclosing(op, OP_ACC_KERNEL_ENVIRONMENT), op,
                 "cannot be in the host's code");
}

// OpenMP's host constructs are LLVM's to lower.
static bool check_llvm(const Op *op) {
  return require(is_of(op, "llvm omp builtin"), op, "must have been lowered");
}

static const struct {
  const char *name;
  bool (*check)(const Op *op);
} forms[] = {
    [ENTRY_FORM] = {"entry", check_entry},    [COMPUTE_FORM] = {"compute", check_compute},
    [LOOP_FORM] = {"loop", check_loop},       [SCHEDULED_FORM] = {"scheduled", check_scheduled},
    [KERNEL_FORM] = {"kernel", check_kernel}, [LLVM_FORM] = {"llvm", check_llvm},
};

bool verify_form(const Op *module, Form form) {
  Ops ops = form == ANY_FORM ? (Ops){0} : ops_preorder(module);
  VEC_FOR_EACH (op, ops)
    if (!forms[form].check(op))
      return false;
  return true;
}

void pass_gw_verify_form(Op *root, const PassOptions *options) {
  const char *name = option_text(options, "form");
  for (Form form = ENTRY_FORM; form < COUNT_OF(forms); form++)
    if (equals(forms[form].name, name)) {
      verify_form(root, form);
      return;
    }
  diag_error(NO_LOC, "the IR has no form called '%s'", name);
}
