// gw-runtime-calls: turns launch ops into calls. A directive that holds no more than one kernel,
// and whose device addresses the host does not look at, is a single call. Tokens and directives
// become pointers.
#include "analysis/effects.h"
#include "dialect/gw/gw.h"
#include "passes/launch/describe.h"
#include "passes/launch/descriptor.h"
#include "passes/pass.h"

// ---- Directives

// Takes away the launch.wait that follows the launch.end, if there is one.
static uint32_t absorb_wait(const Op *end) {
  const Value *token = op_result(end, 0);
  if (!value_has_one_use(token) || token->uses->user != end->next ||
      end->next->code != OP_LAUNCH_WAIT)
    return 0;
  op_erase(end->next);
  return GW_AWAITED;
}

static bool only_kernel_takes(const Value *address, const Op *kernel) {
  OperandSpan args = kernel ? op_group_span(kernel, FIELD_args) : (OperandSpan){0};
  FOR_EACH_USE (use, address)
    if (use->user != kernel || use_index(use) < args.start)
      return false;
  return true;
}

// The launch.end, if all that comes before it could as well come before the launch.begin.
static Op *find_near_end(const Op *begin, Op **kernel) {
  for (Op *op = begin->next; op; op = op->next) {
    bool is_own = launch_takes_directive(op) && launch_directive_of(op) == op_result(begin, 0);
    if (is_own && op->code == OP_LAUNCH_END)
      return op;
    if (is_own && op->code == OP_LAUNCH_KERNEL && !*kernel)
      *kernel = op;
    else if (op->code != OP_LAUNCH_RESIDENT_THREADS && (!is_pure(op) || op->regions.count))
      return NULL;
  }
  return NULL;
}

static Value *token_before(Builder *b, const Op *op) {
  Value *after = op_value(op, FIELD_after);
  return after ? after : llvm_zero(b, PTR);
}

static bool run_at_once(Op *begin) {
  Op *kernel = NULL, *end = find_near_end(begin, &kernel);
  if (!end)
    return false;
  FOR_EACH_USE (use, op_result(begin, 0))
    if (use->user != end && use->user != kernel &&
        !(use->user->code == OP_LAUNCH_ADDRESS &&
          only_kernel_takes(op_result(use->user, 0), kernel)))
      return false;
  Builder b = builder_before(end);
  Described described = {begin, kernel, absorb_wait(end)};
  op_replace(end,
             VALUES(call_with_descriptor(&b, "__gw_run", PTR, token_before(&b, begin), described)));
  if (kernel)
    op_erase(kernel);
  FOR_EACH_USE (use, op_result(begin, 0))
    op_erase(use->user);
  return true;
}

static void lower_address(Op *op) {
  Builder b = builder_before(op);
  Value *index = llvm_i32(&b, launch_clause_index(op));
  op_replace(op,
             VALUES(llvm_call(&b, "__gw_address", PTR, VALUES(launch_directive_of(op), index))));
}

static void lower_begin(Op *begin) {
  Values clauses = launch_read_begin(begin).clauses;
  if (!run_at_once(begin)) {
    Value *directive = op_result(begin, 0);
    directive->type = PTR;
    FOR_EACH_USE (use, directive)
      if (use->user->code == OP_LAUNCH_ADDRESS)
        lower_address(use->user);
    Builder b = builder_before(begin);
    value_replace(directive, call_with_descriptor(&b, "__gw_open", PTR, token_before(&b, begin),
                                                  (Described){.begin = begin}));
  }
  op_erase(begin);
  VEC_FOR_EACH (clause, clauses)
    if (clause->op->block && !clause->uses)
      op_erase(clause->op);
}

// ---- The other ops

static Value *ask(Builder *b, const char *name, Values args) {
  Value *answer = llvm_call(b, name, I32, args);
  return llvm_icmp(b, NE, answer, llvm_i32(b, 0));
}

static Value *directive_or_null(Builder *b, const Op *op) {
  return launch_directive_of(op) ? launch_directive_of(op) : llvm_zero(b, PTR);
}

static Value *call_device_pointer(Builder *b, const Op *op) {
  Value *directive = directive_or_null(b, op),
        *name = name_or_null(b, op_text_attr(op, FIELD_name));
  return llvm_call(b, "__gw_device_pointer", PTR,
                   VALUES(directive, op_operand(op, 0), name, llvm_i32(b, launch_is_indexed(op))));
}

static Value *call_device_value(Builder *b, const Op *op) {
  const Type *type = op_result(op, 0)->type;
  Value *copy = host_temporary(op, type), *bytes = llvm_i64(b, llvm_size_of(type));
  llvm_call(b, "__gw_device_value", NULL,
            VALUES(directive_or_null(b, op), copy, op_operand(op, 0), bytes));
  return llvm_load(b, type, copy);
}

static Value *call_rows_apart(Builder *b, const Op *op) {
  Values arrays = op_group(op, FIELD_arrays);
  Value *fields = host_temporary(op, llvm_array_type(I64, arrays.count));
  VEC_FOR_EACH (field, arrays)
    llvm_store(b, field, llvm_element(b, I64, fields, llvm_i64(b, field_index)));
  Value *count = llvm_i32(b, arrays.count / (int)(sizeof(GwRows) / sizeof(int64_t)));
  return ask(b, "__gw_rows_apart", VALUES(directive_or_null(b, op), fields, count));
}

static Value *ask_directive(Builder *b, const Op *op, const char *name) {
  return llvm_call(b, name, op_result(op, 0)->type,
                   VALUES(launch_directive_of(op), op_operand(op, 0)));
}

static bool is_for_gpu(const Op *question) {
  return equals(op_text_attr(question, FIELD_target), "gpu");
}

// Returns the op's result, if it has one.
static Value *build_call(Builder *b, Op *op) {
  switch (op->code) {
  case OP_LAUNCH_KERNEL:
    return call_with_descriptor(b, "__gw_launch", NULL, launch_directive_of(op),
                                (Described){.kernel = op});
  case OP_LAUNCH_END:
    return llvm_call(b, "__gw_close", PTR, VALUES(op_operand(op, 0), llvm_i32(b, absorb_wait(op))));
  case OP_LAUNCH_WAIT:
    return llvm_call(b, "__gw_await", NULL, op_operands(op));
  case OP_LAUNCH_HAND_OVER:
    return llvm_call(b, "__gw_hand_over", NULL, VALUES(token_before(b, op)));
  case OP_LAUNCH_RECEIVE:
    return llvm_call(b, "__gw_receive", PTR, NO_VALUES);
  case OP_LAUNCH_NO_WORK:
    return llvm_zero(b, PTR);
  case OP_LAUNCH_GANGS:
    return call_gangs(b, op);
  case OP_LAUNCH_DEVICE_POINTER:
    return call_device_pointer(b, op);
  case OP_LAUNCH_DEVICE_VALUE:
    return call_device_value(b, op);
  case OP_LAUNCH_BYTES_FROM:
    return ask_directive(b, op, "__gw_bytes_from");
  case OP_LAUNCH_TEMPORARY:
    return ask_directive(b, op, "__gw_temporary");
  case OP_LAUNCH_ROWS_APART:
    return call_rows_apart(b, op);
  case OP_LAUNCH_RESIDENT_THREADS:
    return llvm_resize(b, llvm_call(b, "__gw_resident_threads", I64, NO_VALUES),
                       op_result(op, 0)->type);
  case OP_LAUNCH_IS_ABSENT:
    return ask(b, "__gw_is_absent", op_operands(op));
  case OP_LAUNCH_RUNS_VERSION:
    return ask(b, is_for_gpu(op) ? "__gw_runs_gpu_version" : "__gw_runs_cpu_version", NO_VALUES);
  case OP_LAUNCH_END_VERSION:
    return llvm_call(b, "__gw_end_cpu_version", NULL, NO_VALUES);
  case OP_GW_IS_TARGET:
    return ask(b, "__gw_is_target",
               VALUES(llvm_i32(b, is_for_gpu(op) ? GW_TARGET_GPU : GW_TARGET_CPU)));
  default:
    diag_error(op->loc, "'%s' belongs to no directive", op->name);
    return op->results.count ? llvm_zero(b, PTR) : NULL;
  }
}

static void make_pointers_of_tokens(const Op *op) {
  const Type *token = launch_token_type();
  VEC_FOR_EACH (use, op->operands)
    if (use.value->type == token)
      use.value->type = PTR;
}

// Launches leave many constants behind, which LLVM would have to read.
static void erase_unused(Ops ops) {
  while (ops.count) {
    Op *op = vec_pop(&ops);
    if (op->block && op_has_trait(op, PURE) && op->results.count == 1 && !op_result(op, 0)->uses)
      op_erase(op);
  }
}

void pass_gw_runtime_calls(Op *root, const PassOptions *options) {
  (void)options;
  describe_directives(root);
  if (diag_error_count())
    return;
  Ops ops = ops_preorder(root);
  VEC_FOR_EACH (op, ops)
    make_pointers_of_tokens(op);
  VEC_FOR_EACH (op, ops)
    if (op->code == OP_LAUNCH_BEGIN)
      lower_begin(op);
  VEC_FOR_EACH (op, ops) {
    if (!op->block || !(is_launch_op(op) || op->code == OP_GW_IS_TARGET))
      continue;
    Builder b = builder_before(op);
    Value *result = build_call(&b, op);
    op_replace(op, result ? VALUES(result) : NO_VALUES);
  }
  erase_unused(ops_preorder(root));
}
