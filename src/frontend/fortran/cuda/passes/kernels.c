// cuda-build-kernels. A global subroutine becomes three functions:
//
// - its body, an internal routine;
// - a SIMT kernel that calls the body. Descriptors and VALUE arguments reach it as parameters, and
//   it puts them back in memory, from which the optimiser takes them again;
// - under its own name, a host procedure that launches the kernel; see gangway/abi/cuda.h.
#include "dialect/acc/acc.h"
#include "dialect/branch.h"
#include "dialect/gw/function_marks.h"
#include "dialect/gw/gw.h"
#include "frontend/fortran/cuda/passes/memory.h"
#include "passes/pass.h"
#include "passes/schedule/outline.h"

enum { WORD_BYTES = 8, COPY_ALIGNMENT = 16 };

typedef struct {
  const char *name; // NULL unless it is an address
  int64_t copied_bytes;
  int flags;
} Argument;
typedef VEC(Argument) Arguments;

static const Attr *attributes_of(const Op *function, int index) {
  const Attr *all = op_attr(function, FIELD_arg_attrs);
  return all ? all->elements.items[index] : attr_get((Attr){.kind = ATTR_DICTIONARY});
}

// The calling convention has split some values and put others in memory, but it has kept the
// addresses in their order.
static Arguments arguments_of(const Op *function) {
  Attrs described = op_attr(function, CUDA_ARGUMENTS)->elements;
  Arguments arguments = {0};
  int next = 0;
  VEC_FOR_EACH (value, op_body(function, 0)->args) {
    const Attr *attributes = attributes_of(function, value_index);
    const Attr *in_memory = dictionary_get(attributes, "llvm.byval");
    Argument argument = {.copied_bytes = in_memory ? llvm_size_of(in_memory->type) : 0};
    if (is_llvm_ptr(value->type) && !in_memory && !dictionary_get(attributes, "llvm.sret") &&
        next < described.count) {
      const Attr **parts = described.items[next++]->elements.items;
      argument = (Argument){parts[0]->text, parts[1]->integer, (int)parts[2]->integer};
    }
    vec_push(&arguments, argument);
  }
  return arguments;
}

static const Attr *with_promise(const Attr *attributes, bool is_unshared) {
  Attrs entries = {0};
  for (int k = 0; k < attributes->elements.count; k++)
    if (is_unshared || !equals(attributes->elements.items[k - k % 2]->text, "llvm.noalias"))
      vec_push(&entries, attributes->elements.items[k]);
  return attr_get((Attr){.kind = ATTR_DICTIONARY, .elements = entries});
}

// LLVM would move the accesses of a `noalias` argument across a barrier.
static void withdraw_promises(Op *function, Arguments arguments) {
  Attrs all = {0};
  VEC_FOR_EACH (argument, arguments)
    vec_push(&all,
             with_promise(attributes_of(function, argument_index), argument.flags & IS_UNSHARED));
  if (op_attr(function, FIELD_arg_attrs))
    op_set_attr(function, FIELD_arg_attrs, attr_array(all));
}

// A warp must reach a barrier or a shuffle as one, so no branch may be given its own copy of the
// call. LLVM drops the mark from functions that prove to have none.
static void keep_convergent(Op *function) {
  Ops calls = ops_with_code(function, OP_LLVM_CALL);
  op_set_attr(function, FIELD_convergent, attr_unit());
  VEC_FOR_EACH (call, calls) {
    const char *name = llvm_callee(call);
    Op *callee = name ? symbol_lookup(op_root(function), name) : NULL;
    if (callee && (starts_with(name, "__gw_cuda_") || acc_routines_of(callee).count))
      op_set_attr(callee, FIELD_convergent, attr_unit());
  }
}

// Only a lane that is read need have set the value that it gives a shuffle. Unless that is frozen,
// LLVM takes it that all have, and drops the branch around the code that sets it.
static void freeze_shuffled_values(Op *function) {
  Ops calls = ops_with_code(function, OP_LLVM_CALL);
  VEC_FOR_EACH (call, calls) {
    const char *name = llvm_callee(call);
    if (!name || !starts_with(name, "__gw_cuda_shfl"))
      continue;
    int index = call->operands.count - 3; // the lane and the width follow
    Value *value = op_operand(call, index);
    Builder b = builder_before(call);
    Op *frozen = build(&b, OP_LLVM_FREEZE, VALUES(value), TYPES(value->type));
    op_set_operand(call, index, op_result(frozen, 0));
  }
}

// ---- Parameters

// A kernel's parameter, and where the host's procedure has put its value.
typedef struct {
  const Type *type;
  Value *address;
  const char *name; // of data that the present table may know
  bool is_unshared;
} Parameter;
typedef VEC(Parameter) Parameters;

static const Type *words_for(int64_t bytes) {
  return llvm_array_type(I64, (bytes + WORD_BYTES - 1) / WORD_BYTES);
}

static Value *room_for(Builder *b, int64_t bytes) {
  Value *room = llvm_alloca(b, words_for(bytes), NULL);
  op_set_attr(room->op, FIELD_alignment, attr_int(I64, COPY_ALIGNMENT));
  return room;
}

static Parameter by_value(Builder *b, Value *value, const char *name, bool is_unshared) {
  Value *address = llvm_alloca(b, value->type, NULL);
  llvm_store(b, value, address);
  return (Parameter){value->type, address, name, is_unshared};
}

// A descriptor's address is a parameter by itself, so that it is known to be of global memory.
static void add_parameters(Parameters *parameters, Builder *b, Value *value, Argument argument) {
  bool is_unshared = argument.flags & IS_UNSHARED;
  int64_t bytes = argument.copied_bytes;
  if (!bytes) {
    vec_push(parameters, by_value(b, value, argument.name, is_unshared));
    return;
  }
  Value *copy = room_for(b, bytes), *is_present = llvm_icmp(b, NE, value, llvm_zero(b, PTR));
  llvm_store(b, llvm_zero(b, words_for(bytes)), copy);
  llvm_memcpy(b, copy, value, llvm_select(b, is_present, llvm_i64(b, bytes), llvm_i64(b, 0)));
  if (argument.flags & IS_DESCRIPTOR) {
    vec_push(parameters, (Parameter){PTR, copy, argument.name, is_unshared});
    copy = llvm_offset(b, copy, WORD_BYTES);
    bytes -= WORD_BYTES;
  }
  vec_push(parameters, (Parameter){.type = words_for(bytes), .address = copy});
  if (argument.flags & IS_OPTIONAL)
    vec_push(parameters, by_value(b, llvm_resize_unsigned(b, is_present, I32), NULL, false));
}

// The reverse, in the kernel.
static Value *take_argument(Builder *b, int *next, Argument argument) {
  if (!argument.copied_bytes)
    return block_arg(b->block, (*next)++);
  Value *copy = room_for(b, argument.copied_bytes), *rest = copy;
  if (argument.flags & IS_DESCRIPTOR) {
    llvm_store(b, block_arg(b->block, (*next)++), copy);
    rest = llvm_offset(b, copy, WORD_BYTES);
  }
  llvm_store(b, block_arg(b->block, (*next)++), rest);
  if (!(argument.flags & IS_OPTIONAL))
    return copy;
  Value *is_present = llvm_icmp(b, NE, block_arg(b->block, (*next)++), llvm_i32(b, 0));
  return llvm_select(b, is_present, copy, llvm_zero(b, PTR));
}

// ---- Functions

static Loc plain_place(const Op *function) {
  return (Loc){function->loc.file, function->loc.line, function->loc.column, NULL};
}

static Op *define_kernel(const Op *body, const char *name, Parameters parameters) {
  Types types = {0};
  Attrs attributes = {0};
  const Attr *noalias = attr_get(
      (Attr){.kind = ATTR_DICTIONARY, .elements = ATTRS(attr_string("llvm.noalias"), attr_unit())});
  VEC_FOR_EACH (parameter, parameters) {
    vec_push(&types, parameter.type);
    vec_push(&attributes, with_promise(noalias, parameter.is_unshared));
  }
  Op *kernel =
      llvm_define(op_root(body), plain_place(body), name, llvm_function_type(NULL, types), true);
  op_set_attr(kernel, FIELD_arg_attrs, attr_array(attributes));
  op_set_attr(kernel, GW_KERNEL, attr_unit());
  const Attr **bounds = op_attr(body, CUDA_KERNEL)->elements.items;
  add_string_attribute(kernel, MAX_THREADS_MARK, format("%d", (int)bounds[0]->integer));
  if (bounds[1]->integer)
    add_string_attribute(kernel, MIN_BLOCKS_MARK, format("%d", (int)bounds[1]->integer));
  return kernel;
}

static void call_body(const Op *kernel, const Op *body, Arguments arguments) {
  Builder b = builder_at_end(op_body(kernel, 0), kernel->loc);
  Values values = {0};
  int next = 1;
  VEC_FOR_EACH (argument, arguments)
    vec_push(&values, take_argument(&b, &next, argument));
  llvm_call(&b, op_text_attr(body, FIELD_sym_name), NULL, values);
  op_set_attr(b.block->last, FIELD_arg_attrs, op_attr(body, FIELD_arg_attrs));
  build(&b, OP_LLVM_RETURN, NO_VALUES, NO_TYPES);
}

static Value *table_of_sizes(Builder *b, const Op *kernel, Parameters parameters) {
  VEC(uint16_t) sizes = {0};
  VEC_FOR_EACH (parameter, parameters) {
    if (llvm_size_of(parameter.type) > UINT16_MAX)
      diag_error(kernel->loc, "a kernel cannot take 64 KiB or more by value");
    vec_push(&sizes, (uint16_t)llvm_size_of(parameter.type));
  }
  vec_push(&sizes, 0);
  size_t bytes = (size_t)sizes.count * sizeof *sizes.items;
  const char *name = format("%s.sizes", op_text_attr(kernel, FIELD_sym_name));
  Builder top = builder_at_end(op_body(op_root(kernel), 0), NO_LOC);
  Op *table = build(&top, OP_LLVM_GLOBAL, NO_VALUES, NO_TYPES);
  op_set_attr(table, FIELD_sym_name, attr_string(name));
  op_set_attr(table, FIELD_global_type, attr_type(llvm_array_type(I8, (int64_t)bytes)));
  op_set_attr(table, FIELD_constant, attr_unit());
  op_set_attr(table, FIELD_linkage, attr_opaque("#llvm.linkage<private>"));
  op_set_attr(table, FIELD_value, attr_bytes((const char *)sizes.items, bytes));
  op_set_attr(table, FIELD_alignment, attr_int(I64, sizeof *sizes.items));
  return llvm_address_of(b, name);
}

static void launch(Builder *b, const Op *kernel, Parameters parameters) {
  const Type *type = llvm_array_type(PTR, parameters.count);
  Value *addresses = llvm_alloca(b, type, NULL), *names = llvm_alloca(b, type, NULL);
  VEC_FOR_EACH (parameter, parameters) {
    Value *index = llvm_i64(b, parameter_index);
    llvm_store(b, parameter.address, llvm_element(b, PTR, addresses, index));
    llvm_store(b, parameter.name ? llvm_string(b, parameter.name) : llvm_zero(b, PTR),
               llvm_element(b, PTR, names, index));
  }
  llvm_call(b, "__gw_cuda_launch", NULL,
            VALUES(llvm_address_of(b, op_text_attr(kernel, FIELD_sym_name)), addresses,
                   table_of_sizes(b, kernel, parameters), names));
  build(b, OP_LLVM_RETURN, NO_VALUES, NO_TYPES);
}

// A routine that is given a kernel learns which it is by calling the host's procedure.
static void answer_if_asked(Builder *b, const char *kernel) {
  Block *answered = region_add_block(b->block->region), *rest = region_add_block(b->block->region);
  Value *is_asked = llvm_call(b, "__gw_cuda_answer", I32, VALUES(llvm_address_of(b, kernel)));
  build_cond_br(b, OP_LLVM_COND_BR, llvm_icmp(b, NE, is_asked, llvm_i32(b, 0)), answered, NO_VALUES,
                rest, NO_VALUES);
  *b = builder_at_end(answered, b->loc);
  build(b, OP_LLVM_RETURN, NO_VALUES, NO_TYPES);
  *b = builder_at_end(rest, b->loc);
}

static void rename_body(Op *body) {
  const char *name = format("%s.body", op_text_attr(body, FIELD_sym_name));
  Strings routines = acc_routines_of(body);
  VEC_FOR_EACH (routine, routines)
    op_set_attr(symbol_lookup(op_root(body), routine), FIELD_func_name, attr_symbol(name));
  op_set_attr(body, FIELD_sym_name, attr_string(name));
  op_set_attr(body, FIELD_linkage, attr_opaque("#llvm.linkage<internal>"));
}

static void split(Op *body, Arguments arguments) {
  const char *name = op_text_attr(body, FIELD_sym_name);
  rename_body(body);
  Op *host = llvm_define(op_root(body), plain_place(body), name,
                         op_type_attr(body, FIELD_function_type), false);
  op_set_attr(host, FIELD_arg_attrs, op_attr(body, FIELD_arg_attrs));
  Builder b = builder_at_end(op_body(host, 0), host->loc);
  const char *kernel_name =
      symbol_unique_name(op_root(body), format("%s_%u_gpu", name, body->loc.line));
  answer_if_asked(&b, kernel_name);
  Parameters parameters = {0};
  vec_push(&parameters, (Parameter){.type = PTR, .address = llvm_zero(&b, PTR)}); // scratch memory
  VEC_FOR_EACH (argument, arguments)
    add_parameters(&parameters, &b, block_arg(op_body(host, 0), argument_index), argument);
  Op *kernel = define_kernel(body, kernel_name, parameters);
  call_body(kernel, body, arguments);
  if (op_attr(body, CUDA_PRINTS))
    llvm_call(&b, "__gw_cuda_flush_output", NULL, NO_VALUES);
  launch(&b, kernel, parameters);
}

void pass_cuda_build_kernels(Op *module, const PassOptions *options) {
  (void)options;
  Ops functions = ops_with_code(module, OP_LLVM_FUNC);
  VEC_FOR_EACH (function, functions) {
    if (!op_attr(function, CUDA_ARGUMENTS) || !op_body(function, 0))
      continue;
    Arguments arguments = arguments_of(function);
    withdraw_promises(function, arguments);
    keep_convergent(function);
    freeze_shuffled_values(function);
    if (op_attr(function, CUDA_KERNEL))
      split(function, arguments);
    op_set_attr(function, CUDA_ARGUMENTS, NULL);
    op_set_attr(function, CUDA_KERNEL, NULL);
  }
}
