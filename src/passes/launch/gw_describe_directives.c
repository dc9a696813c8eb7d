// gw-describe-directives: the last pass that sees acc ops. It first adds launch ops beside each,
// while the nesting still says which directive a kernel belongs to, and then removes the acc ops.
// Code for the cpu target shares the host's memory, so its constructs map nothing.
#include "passes/launch/describe.h"

#include "dialect/gw/gw.h"
#include "dialect/scf/build.h"
#include "passes/pass.h"

// On the module: this pass has run (unit).
#define DESCRIBED "gw.described"

// ---- Directives

static GwDirectiveKind construct_kind(const Op *environment) {
  const char *origin = op_text_attr(environment, FIELD_origin);
  if (origin && equals(origin, "acc.kernels"))
    return GW_KERNELS_CONSTRUCT;
  return origin && equals(origin, "acc.serial") ? GW_SERIAL_CONSTRUCT : GW_PARALLEL_CONSTRUCT;
}

static Value *lower_directive(Op *op, GwDirectiveKind kind) {
  Value *directive = begin_directive(op, kind);
  Builder b = builder_after(op);
  launch_build_end(&b, directive);
  return directive;
}

static void lower_declare_enter(Op *op) {
  Value *token = op_result(op, 0);
  if (op_enclosing(op, OP_ACC_GLOBAL_CTOR) || !token->uses) {
    lower_directive(op,
                    op_enclosing(op, OP_ACC_GLOBAL_CTOR) ? GW_DECLARE_GLOBAL : GW_DECLARE_ENTER);
    return;
  }
  Value *directive = begin_directive(op, GW_DECLARE_REGION);
  FOR_EACH_USE (use, token) {
    Builder b = builder_before(use->user);
    launch_build_end(&b, directive);
  }
}

static int device_type_value(const Attr *attr) {
  static const int values[] = {
      [ACC_DEVICE_NONE] = GW_TYPE_CURRENT,        [ACC_DEVICE_STAR] = GW_TYPE_CURRENT,
      [ACC_DEVICE_DEFAULT] = GW_TYPE_DEFAULT,     [ACC_DEVICE_HOST] = GW_TYPE_HOST,
      [ACC_DEVICE_MULTICORE] = GW_TYPE_MULTICORE, [ACC_DEVICE_NVIDIA] = GW_TYPE_NVIDIA,
      [ACC_DEVICE_RADEON] = GW_TYPE_RADEON};
  for (int type = 0; type < COUNT_OF(values); type++)
    if (attr == enum_attr(&acc_device_types, type))
      return values[type];
  return GW_TYPE_CURRENT;
}

static Builder builder_under_condition(Op *op) {
  Builder b = builder_before(op);
  Value *condition = op_value(op, FIELD_ifCond);
  return condition ? builder_in(scf_if(&b, condition, NO_TYPES), 0) : b;
}

static void call_for_device(Builder *b, const Op *op, const char *name, const Attr *type) {
  Value *number = op_value(op, FIELD_deviceNum), *which = llvm_i32(b, device_type_value(type));
  number = number ? to_integer(b, number, I32) : llvm_i32(b, GW_THIS_DEVICE);
  Value *file = file_name_of(b, op);
  llvm_call(b, name, NULL, VALUES(which, number, file, llvm_i32(b, op->loc.line)));
}

static void lower_init_or_shutdown(Op *op, const char *name) {
  Builder b = builder_under_condition(op);
  const Attr *types = op_attr(op, FIELD_device_types);
  if (!types || !types->elements.count)
    call_for_device(&b, op, name, NULL);
  else
    VEC_FOR_EACH (type, types->elements)
      call_for_device(&b, op, name, type);
}

static void lower_set(Op *op) {
  Builder b = builder_under_condition(op);
  if (op_attr(op, FIELD_device_type) || op_value(op, FIELD_deviceNum))
    call_for_device(&b, op, "__gw_set_device", op_attr(op, FIELD_device_type));
  Value *queue = op_value(op, FIELD_defaultAsync);
  if (queue)
    llvm_call(&b, "__gw_set_default_async", NULL, VALUES(to_integer(&b, queue, I64)));
}

// ---- Questions

static void lower_on_device(Op *op) {
  Builder b = builder_before(op);
  Value *answer =
      llvm_call(&b, "__gw_on_device", I32, VALUES(to_integer(&b, op_operand(op, 0), I32)));
  op_replace(op, VALUES(llvm_icmp(&b, NE, answer, llvm_i32(&b, 0))));
}

static Value *runs_version(Builder *b, const char *target) {
  Op *test = build(b, OP_LAUNCH_RUNS_VERSION, NO_VALUES, TYPES(I1));
  op_set_attr(test, FIELD_target, attr_string(target));
  return op_result(test, 0);
}

// Whether the op chooses between the gpu and cpu versions of a construct.
static bool is_version_choice(const Op *op) {
  const Op *question = defined_by(op_operand(op, 0), OP_GW_IS_TARGET);
  return question && equals(op_text_attr(question, FIELD_target), "gpu") && !op->results.count &&
         op_body(op, 1) && ops_with_code(op, OP_ACC_KERNEL_ENVIRONMENT).count;
}

// Gives each version its own test, so that the runtime may run both and compare them.
static void separate_versions(Op *choice) {
  Op *question = op_operand(choice, 0)->op;
  Builder b = builder_before(choice);
  op_set_operand(choice, 0, runs_version(&b, "gpu"));
  if (!op_result(question, 0)->uses)
    op_erase(question);
  b = builder_after(choice);
  b = builder_in(scf_if(&b, runs_version(&b, "cpu"), NO_TYPES), 0);
  ops_move(op_body(choice, 1)->first, op_body(choice, 1)->last, b.block, b.before);
  build(&b, OP_LAUNCH_END_VERSION, NO_VALUES, NO_TYPES);
}

// The answer does not change within a construct.
static void ask_resident_threads_once(Op *environment) {
  Ops questions = ops_with_code(environment, OP_LAUNCH_RESIDENT_THREADS);
  if (questions.count < 2)
    return;
  Op *first = questions.items[0];
  if (first != op_body(environment, 0)->first)
    op_move_before(first, op_body(environment, 0)->first);
  VEC_FOR_EACH (other, questions)
    if (other != first && op_result(other, 0)->type == op_result(first, 0)->type)
      op_replace(other, first->results);
}

// ---- The ops in a construct

// A kernel outside any construct is one by itself.
static Value *directive_for_kernel(Op *op) {
  Builder b = builder_before(op);
  LaunchBegin begin = {.kind = GW_PARALLEL_CONSTRUCT, .enabled = llvm_i64(&b, 1)};
  begin.queue = llvm_i64(&b, GW_ASYNC_SYNC);
  vec_push(&begin.kernels, launch_read_kernel(op).function);
  Value *directive = launch_build_begin(&b, begin);
  b = builder_after(op);
  launch_build_end(&b, directive);
  return directive;
}

static void use_host_memory(Op *op) {
  Builder b = builder_before(op);
  if (op->code == OP_LAUNCH_DEVICE_POINTER)
    op_replace(op, VALUES(op_operand(op, 0)));
  else if (op->code == OP_LAUNCH_DEVICE_VALUE)
    op_replace(op, VALUES(llvm_load(&b, op_result(op, 0)->type, op_operand(op, 0))));
}

// `directives` takes each kernel environment for the gpu to its directive.
static void join_directive(Op *op, const Map *directives) {
  const Op *environment = op_enclosing(op, OP_ACC_KERNEL_ENVIRONMENT);
  Value *directive = environment ? map_get(directives, environment) : NULL;
  if (op->code == OP_LAUNCH_KERNEL && !directive)
    directive = directive_for_kernel(op);
  if (op->code == OP_LAUNCH_KERNEL && is_self_contained(op))
    launch_mark_self_contained(op);
  if (op->code == OP_LAUNCH_DEVICE_POINTER && kernels_use_of(op_result(op, 0)).is_indexed)
    launch_mark_indexed(op);
  if (directive)
    launch_set_directive(op, directive);
  else if (op->code == OP_LAUNCH_BYTES_FROM || op->code == OP_LAUNCH_TEMPORARY)
    diag_error(op->loc, "'%s' must be in a kernel environment for the gpu", op->name);
  else if (is_for_target(op, "cpu"))
    use_host_memory(op);
}

static void describe(Op *op, Map *directives) {
  switch (op->code) {
  case OP_LLVM_FUNC:
    if (op_body(op, 0))
      forget_entered_locals(op);
    break;
  case OP_ACC_KERNEL_ENVIRONMENT:
    ask_resident_threads_once(op);
    if (!is_for_target(op, "cpu"))
      map_put(directives, op, lower_directive(op, construct_kind(op)));
    break;
  case OP_ACC_DATA:
    lower_directive(op, GW_DATA_CONSTRUCT);
    break;
  case OP_ACC_DECLARE:
    lower_directive(op, GW_DECLARE_REGION);
    break;
  case OP_ACC_HOST_DATA:
    lower_directive(op, GW_HOST_DATA);
    break;
  case OP_ACC_ENTER_DATA:
    lower_directive(op, GW_ENTER_DATA);
    break;
  case OP_ACC_EXIT_DATA:
    lower_directive(op, GW_EXIT_DATA);
    break;
  case OP_ACC_UPDATE:
    lower_directive(op, GW_UPDATE);
    break;
  case OP_ACC_WAIT:
    lower_directive(op, GW_WAIT);
    break;
  case OP_ACC_DECLARE_ENTER:
    lower_declare_enter(op);
    break;
  case OP_ACC_DECLARE_EXIT:
    // Globals stay on the device until their library is unloaded.
    if (!op_value(op, FIELD_token) && !op_enclosing(op, OP_ACC_GLOBAL_DTOR))
      lower_directive(op, GW_DECLARE_EXIT);
    break;
  case OP_ACC_INIT:
    lower_init_or_shutdown(op, "__gw_init");
    break;
  case OP_ACC_SHUTDOWN:
    lower_init_or_shutdown(op, "__gw_shutdown");
    break;
  case OP_ACC_SET:
    lower_set(op);
    break;
  case OP_ACC_ON_DEVICE:
    lower_on_device(op);
    break;
  default:
    if (launch_takes_directive(op) && !launch_directive_of(op))
      join_directive(op, directives);
    break;
  }
}

void describe_directives(Op *root) {
  if (op_attr(root, DESCRIBED))
    return;
  Ops choices = ops_with_code(root, OP_SCF_IF);
  VEC_FOR_EACH (choice, choices)
    if (is_version_choice(choice))
      separate_versions(choice);

  Map directives = {0};
  Ops ops = ops_preorder(root);
  VEC_FOR_EACH (op, ops)
    if (op->block)
      describe(op, &directives);
  if (!diag_error_count())
    remove_acc_ops(root);
}

void pass_gw_describe_directives(Op *root, const PassOptions *options) {
  (void)options;
  describe_directives(root);
  op_set_attr(root, DESCRIBED, attr_unit());
}
