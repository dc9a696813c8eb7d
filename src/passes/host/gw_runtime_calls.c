// gw-runtime-calls: the last pass that sees acc and gw ops. It first adds the calls beside each op,
// while the nesting still says which directive a launch belongs to, and then removes the acc ops.
// Code for the cpu target shares the host's memory, so its constructs map nothing.
#include "passes/host/host.h"

#include "dialect/gw/gw.h"
#include "dialect/launch/marks.h"
#include "dialect/scf/build.h"
#include "passes/pass.h"

// ---- Directives

static GwDirectiveKind construct_kind(const Op *environment) {
  const char *origin = op_text_attr(environment, "origin");
  if (origin && equals(origin, "acc.kernels"))
    return GW_KERNELS_CONSTRUCT;
  return origin && equals(origin, "acc.serial") ? GW_SERIAL_CONSTRUCT : GW_PARALLEL_CONSTRUCT;
}

static Value *lower_directive(Op *op, GwDirectiveKind kind) {
  Value *directive = begin_directive(op, kind);
  Builder b = builder_after(op);
  end_directive(&b, directive);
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
    end_directive(&b, directive);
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
  Value *condition = op_value(op, "ifCond");
  return condition ? builder_in(scf_if(&b, condition, NO_TYPES), 0) : b;
}

static void call_for_device(Builder *b, const Op *op, const char *name, const Attr *type) {
  Value *number = op_value(op, "deviceNum"), *which = llvm_i32(b, device_type_value(type));
  number = number ? to_integer(b, number, I32) : llvm_i32(b, GW_THIS_DEVICE);
  Value *file = file_name_of(b, op);
  llvm_call(b, name, NULL, VALUES(which, number, file, llvm_i32(b, op->loc.line)));
}

static void lower_init_or_shutdown(Op *op, const char *name) {
  Builder b = builder_under_condition(op);
  const Attr *types = op_attr(op, "device_types");
  if (!types || !types->elements.count)
    call_for_device(&b, op, name, NULL);
  else
    VEC_FOR_EACH (type, types->elements)
      call_for_device(&b, op, name, type);
}

static void lower_set(Op *op) {
  Builder b = builder_under_condition(op);
  if (op_attr(op, "device_type") || op_value(op, "deviceNum"))
    call_for_device(&b, op, "__gw_set_device", op_attr(op, "device_type"));
  Value *queue = op_value(op, "defaultAsync");
  if (queue)
    llvm_call(&b, "__gw_set_default_async", NULL, VALUES(to_integer(&b, queue, I64)));
}

// ---- Questions

static Value *ask(Builder *b, const char *name, Values args) {
  Value *answer = llvm_call(b, name, I32, args);
  return llvm_icmp(b, NE, answer, llvm_i32(b, 0));
}

static void replace_by_test(Builder *b, Op *op, const char *name, Value *argument) {
  op_replace(op, VALUES(ask(b, name, VALUES(argument))));
}

static void ask_directive(Op *op, Value *directive, const char *name) {
  Builder b = builder_before(op);
  if (directive)
    op_replace(op, VALUES(llvm_call(&b, name, op_result(op, 0)->type,
                                    VALUES(directive, op_operand(op, 0)))));
  else
    diag_error(op->loc, "'%s' must be in a kernel environment for the gpu", op->name);
}

// Whether the op chooses between the gpu and cpu versions of a construct.
static bool is_version_choice(const Op *op) {
  const Op *question = defined_by(op_operand(op, 0), OP_GW_IS_TARGET);
  return question && equals(op_text_attr(question, "target"), "gpu") && !op->results.count &&
         op_body(op, 1) && ops_with_code(op, OP_ACC_KERNEL_ENVIRONMENT).count;
}

// Gives each version its own test, so that the runtime may run both and compare them.
static void separate_versions(Op *choice) {
  Op *question = op_operand(choice, 0)->op;
  Builder b = builder_before(choice);
  op_set_operand(choice, 0, ask(&b, "__gw_runs_gpu_version", NO_VALUES));
  if (!op_result(question, 0)->uses)
    op_erase(question);
  b = builder_after(choice);
  b = builder_in(scf_if(&b, ask(&b, "__gw_runs_cpu_version", NO_VALUES), NO_TYPES), 0);
  ops_move(op_body(choice, 1)->first, op_body(choice, 1)->last, b.block, b.before);
  llvm_call(&b, "__gw_end_cpu_version", NULL, NO_VALUES);
}

static void lower_question(Op *op) {
  Builder b = builder_before(op);
  if (op->code == OP_ACC_ON_DEVICE) {
    replace_by_test(&b, op, "__gw_on_device", to_integer(&b, op_operand(op, 0), I32));
  } else if (op->code == OP_GW_IS_TARGET) {
    bool is_gpu = equals(op_text_attr(op, "target"), "gpu");
    replace_by_test(&b, op, "__gw_is_target", llvm_i32(&b, is_gpu ? GW_TARGET_GPU : GW_TARGET_CPU));
  } else {
    Value *count = llvm_call(&b, "__gw_resident_threads", I64, NO_VALUES);
    op_replace(op, VALUES(llvm_resize(&b, count, op_result(op, 0)->type)));
  }
}

// `directives` takes each kernel environment to its GwDirective.
static Value *directive_around(const Op *op, const Map *directives) {
  const Op *environment = op_enclosing(op, OP_ACC_KERNEL_ENVIRONMENT);
  return environment ? map_get(directives, environment) : NULL;
}

static void add_calls(Op *op, Map *directives) {
  switch (op->code) {
  case OP_LLVM_FUNC:
    if (op_body(op, 0))
      forget_entered_locals(op);
    break;
  case OP_ACC_KERNEL_ENVIRONMENT:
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
    if (!op_value(op, "token") && !op_enclosing(op, OP_ACC_GLOBAL_DTOR))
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
  case OP_GW_IS_TARGET:
  case OP_GW_RESIDENT_THREADS:
    lower_question(op);
    break;
  case OP_GW_LAUNCH:
    lower_launch(op, directive_around(op, directives));
    break;
  case OP_GW_RUN_GANGS:
    lower_run_gangs(op);
    break;
  case OP_GW_DEVICE_POINTER:
    lower_device_pointer(op, directive_around(op, directives));
    break;
  case OP_GW_BYTES_FROM:
    ask_directive(op, directive_around(op, directives), "__gw_bytes_from");
    break;
  case OP_GW_TEMPORARY:
    ask_directive(op, directive_around(op, directives), "__gw_temporary");
    break;
  case OP_GW_ROWS_APART:
    lower_rows_apart(op, directive_around(op, directives));
    break;
  case OP_GW_DEVICE_VALUE:
    lower_device_value(op, directive_around(op, directives));
    break;
  default:
    break;
  }
}

// ---- Removing the acc ops

// Moves the op's blocks into `target`, ending them in `code` where they left the op.
static void move_body(Op *op, Region *target, OpCode code) {
  FOR_EACH_BLOCK (block, op_region(op, 0)) {
    Op *last = block->last;
    if (last && op_has_trait(last, TERMINATOR) && last->code != OP_ACC_TERMINATOR)
      continue;
    Builder b = builder_at_end(block, op->loc);
    build(&b, code, NO_VALUES, NO_TYPES);
    if (last && last->code == OP_ACC_TERMINATOR)
      op_erase(last);
  }
  region_move_blocks(op_region(op, 0), target, NULL);
}

static void inline_body(Op *op) {
  Block *body = op_body(op, 0);
  Op *last = body ? body->last : NULL;
  if (last && (body->next || (op_has_trait(last, TERMINATOR) && last->code != OP_ACC_TERMINATOR))) {
    Builder b = builder_before(op);
    move_body(op, op_region(build(&b, OP_SCF_EXECUTE_REGION, NO_VALUES, NO_TYPES), 0),
              OP_SCF_YIELD);
  } else if (last) {
    ops_move(body->first, last->code == OP_ACC_TERMINATOR ? last : NULL, op->block, op);
  }
}

static void make_constructor(Op *op) {
  Op *module = op_root(op);
  const char *name = symbol_unique_name(module, format("%s.declare", op_text_attr(op, "sym_name")));
  Op *function = llvm_define(module, op->loc, name, llvm_function_type(NULL, NO_TYPES), true);
  block_erase(op_body(function, 0));
  move_body(op, op_region(function, 0), OP_LLVM_RETURN);

  Builder b = builder_at_end(op_body(module, 0), op->loc);
  int priority = op_attr(op, GW_INITIAL) ? UINT16_MAX : GW_REGISTER_PRIORITY + 1;
  Op *list = build(&b, OP_LLVM_GLOBAL_CTORS, NO_VALUES, NO_TYPES);
  op_set_attr(list, "ctors", attr_array(ATTRS(attr_symbol(name))));
  op_set_attr(list, "priorities", attr_array(ATTRS(attr_int(I32, priority))));
  op_set_attr(list, "data", attr_array(ATTRS(attr_opaque("#llvm.zero"))));
}

// False if the op should not have come this far.
static bool keep_contents(Op *op) {
  switch (op->code) {
  case OP_ACC_KERNEL_ENVIRONMENT:
  case OP_ACC_DATA:
  case OP_ACC_DECLARE:
  case OP_ACC_HOST_DATA:
    inline_body(op);
    return true;
  case OP_ACC_GLOBAL_CTOR:
    if (op_body(op, 0))
      make_constructor(op);
    return true;
  case OP_ACC_BOUNDS:
  case OP_ACC_DECLARE_ENTER:
  case OP_ACC_DECLARE_EXIT:
  case OP_ACC_ENTER_DATA:
  case OP_ACC_EXIT_DATA:
  case OP_ACC_GLOBAL_DTOR:
  case OP_ACC_INIT:
  case OP_ACC_ROUTINE:
  case OP_ACC_SET:
  case OP_ACC_SHUTDOWN:
  case OP_ACC_UPDATE:
  case OP_ACC_WAIT:
    return true;
  case OP_ACC_PAR_WIDTH:
    return !op_result(op, 0)->uses;
  default:
    if (acc_is_data_entry(op))
      value_replace(op_result(op, 0), acc_var(op));
    return acc_is_data_entry(op) || acc_is_data_exit(op) || acc_is_recipe(op);
  }
}

static bool is_in_recipe(const Op *op) {
  while (op && !acc_is_recipe(op))
    op = op_parent(op);
  return op;
}

static void remove_acc_ops(Op *root) {
  Ops ops = ops_postorder(root);
  VEC_FOR_EACH (op, ops) {
    op_set_attr(op, ACC_DECLARE_ATTR, NULL);
    op_set_attr(op, ACC_ROUTINE_INFO_ATTR, NULL);
    op_set_attr(op, ACC_SPECIALIZED_ROUTINE_ATTR, NULL);
    if (!acc_is_op(op) || op_has_trait(op, TERMINATOR) || is_in_recipe(op_parent(op)))
      continue;
    if (keep_contents(op))
      op_erase(op);
    else
      diag_error(op->loc, "'%s' must be lowered before the runtime calls", op->name);
  }
}

void pass_gw_runtime_calls(Op *root, const PassOptions *options) {
  (void)options;
  Ops choices = ops_with_code(root, OP_SCF_IF);
  VEC_FOR_EACH (choice, choices)
    if (is_version_choice(choice))
      separate_versions(choice);

  Map directives = {0};
  Ops ops = ops_preorder(root);
  VEC_FOR_EACH (op, ops)
    add_calls(op, &directives);
  if (!diag_error_count())
    remove_acc_ops(root);
}
