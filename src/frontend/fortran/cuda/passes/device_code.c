// cuda-prepare-device-code. A device procedure asks the device library where its thread is, and its
// shared variables leave the stack. What cuda-build-kernels must know of its arguments is noted
// while their Fortran types can still be seen.
#include "frontend/fortran/cuda/passes/memory.h"
#include "frontend/fortran/fir/calls.h"
#include "gangway/abi.h"
#include "passes/pass.h"

enum { SHARED_ALIGNMENT = 16, MOST_STATIC_BYTES = 48 << 10, ANY_EXTENT = 1 << 30 };
enum { MOST_UNROLLED_OPS = 1500 };

static void give_address(Builder *b, Op *declare, Value *address) {
  Value *old = op_operand(declare, 0);
  op_set_operand(declare, 0, fir_convert(b, address, old->type));
  fir_erase_if_dead(old);
}

// ---- The thread's place

static const struct {
  const char *variable, *question;
  int first;
} places[] = {{"_QMcudadeviceEthreadidx", "__gw_thread_index", 1},
              {"_QMcudadeviceEblockidx", "__gw_block_index", 1},
              {"_QMcudadeviceEblockdim", "__gw_block_extent", 0},
              {"_QMcudadeviceEgriddim", "__gw_grid_extent", 0}};

static void ask_for_place(Op *declare, const char *question, int first) {
  Builder b = builder_before(declare);
  Value *place = fir_temporary(&b, fir_unwrap(op_operand(declare, 0)->type));
  for (int axis = 0; axis < 3; axis++) {
    Value *answer = fir_call(&b, question, I32, VALUES(llvm_i32(&b, axis)));
    llvm_store(&b, llvm_add(&b, answer, llvm_i32(&b, first)),
               llvm_element(&b, I32, fir_convert(&b, place, PTR), llvm_i64(&b, axis)));
  }
  give_address(&b, declare, place);
}

static void supply_variable(Op *declare, bool is_device_code) {
  const char *name = op_text_attr(declare, FIELD_uniq_name);
  Value *variable = op_result(declare, 0);
  if (equals(name, "_QMgangway_cudaEgw__extent")) {
    Builder b = builder_before(declare);
    Value *extent = fir_temporary(&b, I32);
    fir_store(&b, llvm_i32(&b, ANY_EXTENT), extent);
    give_address(&b, declare, extent);
  }
  for (int i = 0; i < COUNT_OF(places) && variable->uses; i++) {
    if (!equals(name, places[i].variable))
      continue;
    if (is_device_code)
      ask_for_place(declare, places[i].question, places[i].first);
    else
      diag_error(variable->uses->user->loc, "only a global or device procedure can use '%s'",
                 source_name(name));
  }
}

// ---- Shared memory

static Value *block_variable(Builder *b, const Op *declare, int64_t bytes) {
  const char *name = format("__gw_shared%s", op_text_attr(declare, FIELD_uniq_name));
  Op *module = op_root(declare);
  if (!symbol_lookup(module, name)) {
    Op *global = llvm_define_locks(module, name, (bytes + 3) / 4);
    op_set_attr(global, FIELD_linkage, attr_opaque("#llvm.linkage<internal>"));
    op_set_attr(global, FIELD_section, attr_string(GW_SHARED_SECTION));
    op_set_attr(global, FIELD_alignment, attr_int(I64, SHARED_ALIGNMENT));
  }
  return llvm_address_of(b, name);
}

typedef struct {
  int64_t static_bytes;
  Value *dynamic_bytes; // of the automatic arrays so far
  const Op *unsized;
} Shared;

// Automatic arrays follow one another in the memory that the launch gives.
static Value *dynamic_address(Builder *b, Shared *shared, const Op *declare, Value *bytes) {
  int64_t alignment = llvm_align_of(fir_element(fir_type_of(op_result(declare, 1)))->llvm);
  Value *offset = shared->dynamic_bytes ? shared->dynamic_bytes : llvm_i64(b, 0);
  offset = llvm_and(b, llvm_add(b, offset, llvm_i64(b, alignment - 1)), llvm_i64(b, -alignment));
  if (equals(op_text_attr(declare, CUDA_MEMORY), "dynamic"))
    shared->unsized = declare;
  else
    shared->dynamic_bytes = llvm_add(b, offset, bytes);
  if (shared->unsized && shared->dynamic_bytes)
    diag_error(declare->loc, "shared arrays of assumed size cannot stand beside automatic ones");
  Value *start = fir_call(b, "__gw_shared", fir_wrap("ref", I8), NO_VALUES);
  return llvm_element(b, I8, fir_convert(b, start, PTR), offset);
}

static void share(Shared *shared, Op *declare) {
  Builder b = builder_before(declare);
  const FirType *type = fir_type_of(op_result(declare, 1));
  const char *name = name_for_messages(op_result(declare, 0));
  if (fir_declares(declare, "host_assoc"))
    return;
  if (fir_has_descriptor(type->target)) {
    diag_error(declare->loc,
               "the shared variable '%s' cannot be or hold an allocatable or a pointer", name);
    return;
  }
  Value *bytes = variable_bytes(&b, declare);
  if (bytes && !type->target->llvm) {
    give_address(&b, declare, dynamic_address(&b, shared, declare, bytes));
  } else if (bytes) {
    give_address(&b, declare, block_variable(&b, declare, llvm_size_of(type->target->llvm)));
    shared->static_bytes += llvm_size_of(type->target->llvm);
    if (shared->static_bytes > MOST_STATIC_BYTES)
      diag_error(declare->loc,
                 "with '%s', the shared variables of fixed size exceed 48 KiB; "
                 "give it an assumed size, and its bytes in the launch",
                 name);
  }
}

// ---- Arguments

// Barriers, fences and atomics are the impure procedures of the device library.
static bool may_meet_threads(const Op *call, const Op *callee) {
  return !callee || (!op_body(callee, 0) && !fir_calls_pure(call) && !fir_calls_runtime(call));
}

static const Op *declaration_of(const Value *argument) {
  FOR_EACH_USE (use, argument) {
    const Op *user = use->user;
    if (is_op(user, "hlfir.declare"))
      return user;
    if (is_op(user, "fir.convert fir.unboxchar fir.volatile_cast fir.rebox fir.box_addr") &&
        declaration_of(op_result(user, 0)))
      return declaration_of(op_result(user, 0));
  }
  return NULL;
}

static int64_t copied_bytes(const Op *function, const Value *argument, const Op *declare) {
  const FirType *type = fir_type_of(argument), *box = fir_referenced_box(type);
  box = type->kind == FIR_BOX ? type : box;
  const Type *copied = box ? box->llvm : fir_data(fir_type_of(op_result(declare, 1)))->llvm;
  if (!box && !fir_declares(declare, "value"))
    return 0;
  bool has_any_rank = fir_data(type)->kind == FIR_ARRAY && !fir_rank(type);
  if (op_attr(function, CUDA_KERNEL) && (!copied || has_any_rank || (box && box->is_polymorphic)))
    diag_error(declare->loc, "a kernel cannot take '%s', whose type, rank or size may vary",
               name_for_messages(op_result(declare, 0)));
  return copied ? llvm_size_of(copied) : 0;
}

// Fortran's rule that only the procedure changes its arguments does not bind the other threads.
static const Attr *describe(const Op *function, const Value *argument, bool meets_threads) {
  const Op *declare = declaration_of(argument);
  if (!declare)
    return attr_array(ATTRS(attr_string("an argument"), attr_int(I64, 0), attr_int(I32, 0)));
  const FirType *type = fir_type_of(argument);
  bool is_unshared = (!meets_threads || fir_declares(declare, "intent_in")) &&
                     !fir_declares(declare, "target") && !fir_declares(declare, "pointer") &&
                     !fir_declares(declare, "volatile");
  int flags = (type->kind == FIR_BOX || fir_referenced_box(type) ? IS_DESCRIPTOR : 0) |
              (fir_declares(declare, "optional") ? IS_OPTIONAL : 0) |
              (is_unshared ? IS_UNSHARED : 0);
  return attr_array(ATTRS(attr_string(name_for_messages(op_result(declare, 0))),
                          attr_int(I64, copied_bytes(function, argument, declare)),
                          attr_int(I32, flags)));
}

static void describe_arguments(Op *function) {
  bool meets_threads = fir_reaches_call(function, may_meet_threads);
  Attrs arguments = {0};
  VEC_FOR_EACH (argument, op_body(function, 0)->args) {
    FirKind kind = fir_type_of(argument)->kind;
    if (kind == FIR_OTHER && !declaration_of(argument) && op_attr(function, CUDA_KERNEL))
      diag_error(function->loc, "a kernel cannot take a procedure as an argument");
    if (kind == FIR_REFERENCE || kind == FIR_BOX || kind == FIR_OTHER)
      vec_push(&arguments, describe(function, argument, meets_threads));
  }
  op_set_attr(function, CUDA_ARGUMENTS, attr_array(arguments));
  if (op_attr(function, CUDA_KERNEL) && fir_prints(function))
    op_set_attr(function, CUDA_PRINTS, attr_unit());
}

// ---- Loops

// 0 unless it is a constant.
static int64_t trip_count(const Op *loop) {
  int64_t bounds[3];
  for (int i = 0; i < COUNT_OF(bounds); i++)
    if (!match_int(without_converts(op_operand(loop, i)), &bounds[i]))
      return 0;
  return bounds[2] ? (bounds[1] - bounds[0] + bounds[2]) / bounds[2] : 0;
}

// Kernels are written for compilers that unroll more than LLVM does, such as a loop over a tile.
static void unroll_short_loops(const Op *kernel) {
  Ops loops = ops_named(kernel, "fir.do_loop");
  VEC_FOR_EACH (loop, loops) {
    int64_t trips = trip_count(loop);
    if (trips > 1 && trips <= MOST_UNROLLED_OPS / (ops_preorder(loop).count + 1) &&
        !ops_named(loop, "fir.do_loop fir.call").count && !op_attr(loop, FIELD_loopAnnotation))
      op_set_attr(loop, FIELD_loopAnnotation,
                  attr_opaque("#llvm.loop_annotation<unroll = <full = true>>"));
  }
}

// ---- Launches

static bool is_size(Value *argument) {
  if (is_op(argument->op, "fir.convert fir.rebox"))
    return is_size(op_operand(argument->op, 0));
  const FirType *type = fir_data(fir_type_of(argument));
  return type->kind == FIR_INTEGER || (type->kind == FIR_RECORD && type->fields.count == 3 &&
                                       equals(type->field_names.items[0], "x"));
}

static void check_configuration(Op *call) {
  if (!is_size(op_operand(call, 0)) || !is_size(op_operand(call, 1)))
    diag_error(call->loc, "the grid and the block must each be an integer or a type(dim3)");
  Builder b = builder_before(call);
  tell_place(&b);
}

static void check_calls(const Op *function) {
  Ops calls = ops_named(function, "fir.call");
  int launch_line = -1;
  VEC_FOR_EACH (call, calls) {
    const Op *callee = symbol_lookup(op_root(call), fir_callee(call));
    if (equals(fir_callee(call), "__gw_cuda_configure")) {
      check_configuration(call);
      launch_line = (int)call->loc.line;
    } else if (callee && op_attr(callee, CUDA_KERNEL) && (int)call->loc.line != launch_line) {
      diag_error(call->loc, "'%s' is a kernel, so its call needs <<<grid, block>>>",
                 source_name(fir_callee(call)));
    }
  }
}

static void prepare(Op *function, bool is_device_code) {
  Ops declares = ops_named(function, "hlfir.declare");
  Shared shared = {0};
  check_calls(function);
  if (is_device_code)
    describe_arguments(function);
  if (op_attr(function, CUDA_KERNEL))
    unroll_short_loops(function);
  VEC_FOR_EACH (declare, declares) {
    const char *memory = op_text_attr(declare, CUDA_MEMORY);
    supply_variable(declare, is_device_code);
    if (memory && has_word("shared dynamic", memory))
      share(&shared, declare);
  }
}

void pass_cuda_prepare_device_code(Op *module, const PassOptions *options) {
  (void)options;
  Ops scopes = all_device_code(module);
  Map is_device_code = {0};
  VEC_FOR_EACH (scope, scopes)
    set_add(&is_device_code, scope);
  FOR_EACH_OP (function, op_body(module, 0))
    if (function->code == OP_FUNC_FUNC && op_body(function, 0))
      prepare(function, set_has(&is_device_code, function));
}
