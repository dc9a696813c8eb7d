// The launch dialect's table and verifiers.
#include "dialect/launch/launch.h"

#include "dialect/llvm/types.h"
#include "ir/dialect.h"
#include "ir/verify.h"

static bool is_token(const Type *type) {
  return type == launch_token_type();
}

static bool is_clause(const Type *type) {
  return type == launch_clause_type();
}

static bool is_directive(const Type *type) {
  return type == launch_directive_type();
}

static const TypeConstraint type_constraints[] = {
    {"Pointer", "an LLVM pointer", is_llvm_ptr, "!llvm.ptr"},
    {"Token", "a token", is_token, "!launch.token"},
    {"Clause", "a clause", is_clause, "!launch.clause"},
    {"Directive", "a directive", is_directive, "!launch.directive"},
    {0},
};

static bool verify_clause(const Op *op) {
  VEC_FOR_EACH (name, op_attr(op, FIELD_flags)->elements)
    if (!launch_clause_flag(name->text))
      return op_error(op, "has the unknown flag '%s'", name->text);
  return op_group(op, FIELD_bounds).count % 3 == 0 ||
         op_error(op, "needs three bounds for each dimension");
}

static bool is_launched_in(const Op *kernel, const LaunchBegin *begin) {
  VEC_FOR_EACH (name, begin->kernels)
    if (op_attr(kernel, FIELD_kernel) == attr_symbol(name))
      return true;
  return false;
}

static bool verify_begin(const Op *op) {
  if (launch_kind_of(op) < 0)
    return op_error(op, "has the unknown kind '%s'", op_text_attr(op, FIELD_kind));
  LaunchBegin begin = launch_read_begin(op);
  if (begin.waits.count % 2)
    return op_error(op, "needs a device and a queue for each wait");
  VEC_FOR_EACH (clause, begin.clauses)
    if (!defined_by(clause, OP_LAUNCH_CLAUSE))
      return op_error(op, "needs clauses that come from launch.clause");
  FOR_EACH_USE (use, op_result(op, 0)) {
    if (!launch_takes_directive(use->user) || launch_directive_of(use->user) != use->value)
      return op_error(op, "has its directive passed to '%s'", use->user->name);
    if (use->user->code == OP_LAUNCH_KERNEL && !is_launched_in(use->user, &begin))
      return op_error(op, "must list each of its kernels");
  }
  return true;
}

static bool verify_directive(const Op *op) {
  const Value *directive = launch_directive_of(op);
  return !directive || defined_by(directive, OP_LAUNCH_BEGIN) ||
         op_error(op, "needs a directive that comes from launch.begin");
}

static bool verify_address(const Op *op) {
  return verify_directive(op) &&
         (launch_clause_index(op) >= 0 || op_error(op, "needs one of its directive's clauses"));
}

static bool verify_end(const Op *op) {
  return verify_directive(op) &&
         (op_result(op, 0)->uses || op_error(op, "gives a token that nothing waits for"));
}

static bool verify_rows(const Op *op) {
  return op_group(op, FIELD_arrays).count % (int)(sizeof(GwRows) / sizeof(int64_t)) == 0 ||
         op_error(op, "needs six operands for each array");
}

// The function's own first parameters are `leading`.
static bool verify_function(const Op *op, const char *leading, int leading_count) {
  const Op *function = launch_function_of(op);
  Types signature = function ? op_type_attr(function, FIELD_function_type)->types : NO_TYPES;
  Values args = op_group(op, FIELD_args);
  bool matches = signature.count == 1 + leading_count + args.count;
  VEC_FOR_EACH (arg, args)
    matches = matches && arg->type == signature.items[1 + leading_count + arg_index];
  return matches || op_error(op, "needs an llvm.func that takes %s and the arguments", leading);
}

static bool verify_kernel(const Op *op) {
  Values args = op_group(op, FIELD_args);
  if (op_attr(op, FIELD_inParts) && (!args.count || args.items[0]->type != type_int(64)))
    return op_error(op, "needs an i64 argument for the first block of each part");
  return verify_directive(op) && verify_function(op, "the scratch memory", 1);
}

static bool verify_gangs(const Op *op) {
  return verify_function(op, "the gang, the gangs", 2);
}

static const OpDef ops[] = {
#define OP OP_ROW
#include "dialect/launch/ops.def"
    {0},
};

const Dialect launch_dialect = {
    .name = "launch", .ops = ops, .type_constraints = type_constraints, .is_complete = true};
