// The acc-emit-remarks passes, which change nothing.
#include "passes/acc/remarks.h"

#include "dialect/llvm/build.h"
#include "passes/acc/rewrite.h"
#include "passes/acc/variables.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

static regex_t filter;
static bool has_filter;

bool select_remarks(const char *pattern) {
  has_filter = !regcomp(&filter, format("^(%s)$", pattern), REG_EXTENDED | REG_NOSUB);
  return has_filter;
}

void emit_remark(const Op *op, const char *pass, const char *message) {
  if (!has_filter || regexec(&filter, pass, 0, NULL, 0))
    return;
  const Op *function = is_function(op) ? op : enclosing_function(op);
  diag_remark(op->loc, "[Passed] openacc | Category:%s%s%s | Remark=\"%s\"", pass,
              function ? " | Function=" : "",
              function ? op_text_attr(function, FIELD_sym_name) : "", message);
}

static const char *variable_name(const Op *clause) {
  const char *name = name_of(op_result(clause, 0));
  return name && *name ? name : NULL;
}

// ---- Private variables

static void report_private(const Op *op, const char *clause, Values variables, bool is_implicit) {
  Text names = {0};
  VEC_FOR_EACH (variable, variables) {
    const char *name = variable_name(variable->op);
    if (acc_is_implicit(variable->op) == is_implicit)
      text_format(&names, "%s%s", names.length ? "," : "", name ? name : "<unknown>");
  }
  if (names.length)
    emit_remark(
        op, "acc-emit-remarks-private",
        format("Generating %s%s(%s)", is_implicit ? "implicit " : "", clause, text_string(&names)));
}

void pass_acc_emit_remarks_private(Op *root, const PassOptions *options) {
  (void)options;
  Ops ops = ops_postorder(root);
  VEC_FOR_EACH (op, ops) {
    if (!acc_is_compute(op) && op->code != OP_ACC_LOOP)
      continue;
    report_private(op, "firstprivate", op_group(op, FIELD_firstprivateOperands), true);
    report_private(op, "firstprivate", op_group(op, FIELD_firstprivateOperands), false);
    report_private(op, "private", op_group(op, FIELD_privateOperands), true);
    report_private(op, "private", op_group(op, FIELD_privateOperands), false);
  }
}

// ---- Data clauses

static AccDataClause reported_clause(const Op *op) {
  bool is_copy = op->code == OP_ACC_COPYIN && acc_data_clause(op) == ACC_DATA_REDUCTION;
  return is_copy ? ACC_DATA_COPY : acc_data_clause(op);
}

// `copyin(readonly:` for acc_copyin_readonly.
static const char *clause_opening(AccDataClause clause) {
  const char *name = enum_name(&acc_data_clauses, clause) + strlen("acc_");
  if (starts_with(name, "declare_"))
    name += strlen("declare_");
  const char *last = strrchr(name, '_');
  if (last && has_word("readonly zero", last + 1))
    return format("%.*s(%s:", (int)(last - name), name, last + 1);
  return format("%s(", name);
}

static bool may_allocate(AccDataClause clause) {
  return clause == ACC_DATA_NO_CREATE ||
         (clause <= ACC_DATA_CREATE_ZERO && clause != ACC_DATA_PRESENT);
}

// Clauses of one group share a remark.
static int group_of(const Op *clause) {
  return 2 * (int)acc_data_clause(clause) + acc_is_implicit(clause);
}

static int compare_clauses(const void *left, const void *right) {
  const Op *a = *(Op *const *)left, *b = *(Op *const *)right;
  return group_of(a) != group_of(b) ? group_of(a) - group_of(b)
                                    : strcmp(variable_name(a), variable_name(b));
}

static void report_group(const Op *first, const char *directive, const char *names) {
  const char *origin = op_attr(first, FIELD_acc_from_default) ? "default "
                       : acc_is_implicit(first)               ? "implicit "
                                                              : "";
  AccDataClause clause = reported_clause(first);
  emit_remark(first, "acc-emit-remarks-data",
              format("Generating %s%s%s%s)%s", directive, origin, clause_opening(clause), names,
                     may_allocate(clause) ? " [if not already present]" : ""));
}

static void report_data(const Op *op, const char *directive) {
  Ops all = data_clauses(op), clauses = {0};
  VEC_FOR_EACH (clause, all)
    if (acc_is_data_entry(clause) && acc_data_clause(clause) != ACC_DATA_GETDEVICEPTR &&
        variable_name(clause))
      vec_push(&clauses, clause);
  if (clauses.count)
    qsort((void *)clauses.items, (size_t)clauses.count, sizeof(Op *), compare_clauses);
  for (int first = 0, next = 0; first < clauses.count; first = next) {
    Text names = {0};
    for (; next < clauses.count && group_of(clauses.items[next]) == group_of(clauses.items[first]);
         next++)
      text_format(&names, "%s%s", next > first ? ", " : "", variable_name(clauses.items[next]));
    report_group(clauses.items[first], directive, text_string(&names));
  }
}

void pass_acc_emit_remarks_data(Op *root, const PassOptions *options) {
  (void)options;
  Ops ops = ops_postorder(root);
  VEC_FOR_EACH (op, ops) {
    if (op->code == OP_ACC_ENTER_DATA)
      report_data(op, "enter data ");
    else if (op->code == OP_ACC_EXIT_DATA)
      report_data(op, "exit data ");
    else if (op->code == OP_ACC_DATA || op->code == OP_ACC_KERNEL_ENVIRONMENT ||
             op->code == OP_ACC_UPDATE ||
             (op->code == OP_ACC_DECLARE_ENTER && op_result(op, 0)->uses))
      report_data(op, "");
  }
}

// ---- Loops

static const struct {
  const char *level, *index;
  char axis;
} dimensions[] = {
    [ACC_DIM_SEQUENTIAL] = {"sequential", NULL, 0},
    [ACC_DIM_THREAD_X] = {"vector", "threadidx", 'x'},
    [ACC_DIM_THREAD_Y] = {"worker", "threadidx", 'y'},
    [ACC_DIM_THREAD_Z] = {"", "threadidx", 'z'},
    [ACC_DIM_BLOCK_X] = {"gang", "blockidx", 'x'},
    [ACC_DIM_BLOCK_Y] = {"gang", "blockidx", 'y'},
    [ACC_DIM_BLOCK_Z] = {"gang", "blockidx", 'z'},
};

static const char *constant_width(const Op *region, int dimension) {
  Values widths = op_group(region, FIELD_launchArgs);
  int64_t size = 0;
  VEC_FOR_EACH (width, widths)
    if (op_attr(width->op, FIELD_par_dim) == enum_attr(&acc_par_dims, dimension) &&
        width->op->operands.count && match_int(op_operand(width->op, 0), &size))
      return format("(%lld)", (long long)size);
  return "";
}

static void report_loop(const Op *loop, const Op *region, const char *separator) {
  unsigned mapped_to = acc_par_dims_of(op_attr(loop, ACC_PAR_DIMS_ATTR));
  if (!mapped_to && loop->code != OP_SCF_FOR)
    return;
  if (!mapped_to)
    mapped_to = 1 << ACC_DIM_SEQUENTIAL;
  Text levels = {0}, indices = {0};
  for (int i = ACC_DIM_BLOCK_Z; i >= ACC_DIM_SEQUENTIAL; i--) {
    if (!(mapped_to >> i & 1))
      continue;
    text_format(&levels, "%s%s", levels.length ? ", " : "", dimensions[i].level);
    if (i == ACC_DIM_SEQUENTIAL)
      continue;
    text_add(&levels, constant_width(region, i));
    text_format(&indices, " %s%s%c", dimensions[i].index, separator, dimensions[i].axis);
  }
  int64_t collapsed = op_int_attr(loop, ACC_COLLAPSE_COUNT_ATTR, 1);
  if (collapsed > 1)
    text_format(&levels, " collapse(%lld)", (long long)collapsed);
  emit_remark(loop, "acc-emit-remarks-loop",
              format("!$acc loop %s%s%s", text_string(&levels), indices.length ? " !" : "",
                     text_string(&indices)));
}

static bool comes_from_directive(const Op *region) {
  const Op *function = enclosing_function(region);
  return has_word("acc.kernels acc.parallel acc.serial", op_text_attr(region, FIELD_origin)) ||
         (function && acc_specialized_of(function).routine);
}

void pass_acc_emit_remarks_loop(Op *root, const PassOptions *options) {
  const char *separator = option_text(options, "gpu-dim-separator");
  Ops regions = ops_with_code(root, OP_ACC_COMPUTE_REGION);
  VEC_FOR_EACH (region, regions) {
    Ops ops = comes_from_directive(region) ? ops_postorder(region) : (Ops){0};
    VEC_FOR_EACH (op, ops)
      if (op->code == OP_SCF_FOR || op->code == OP_SCF_PARALLEL || op->code == OP_SCF_WHILE)
        report_loop(op, region, *separator ? separator : ".");
  }
}
