// Writes the records of gangway/abi/nvptx.h.
#include "target/nvptx/nvptx.h"

#include "gangway/abi/nvptx.h"

// The fields are listed in order below, so a change to the header must come here too.
_Static_assert(sizeof(GwPtxKernel) == 48 && sizeof(GwPtxCode) == 120,
               "a record of gangway/abi/nvptx.h has changed");

static LLVMValueRef name_list(LLVMModuleRef host, Strings names) {
  LlvmValues items = {0};
  VEC_FOR_EACH (name, names)
    vec_push(&items, add_string(host, name));
  vec_push(&items, address_or_null(host, NULL));
  return add_table(host, "gw.names", items);
}

static LLVMValueRef stack_record(LLVMModuleRef host, Stack stack) {
  return CONST_RECORD(host, const_i64(host, stack.bytes), const_i64(host, stack.level_bytes),
                      const_i64(host, stack.is_open_ended));
}

static LLVMValueRef kernel_record(LLVMModuleRef host, PtxKernel kernel) {
  LlvmValues sizes = {0};
  VEC_FOR_EACH (size, kernel.packed_sizes)
    vec_push(&sizes, const_i32(host, size));
  return CONST_RECORD(host, add_string(host, kernel.symbol), stack_record(host, kernel.stack),
                      const_i32(host, kernel.direct_count), const_i32(host, (uint64_t)sizes.count),
                      add_table(host, "gw.sizes", sizes));
}

LLVMValueRef describe_ptx_code(const TargetCode *code, LLVMModuleRef host) {
  const PtxCode *compiled = code->compiled;
  if (!compiled)
    return NULL;
  LlvmValues kernels = {0};
  VEC_FOR_EACH (kernel, compiled->kernels)
    vec_push(&kernels, kernel_record(host, kernel));
  LLVMValueRef cubin =
      compiled->cubin ? add_bytes(host, "gw.cubin", compiled->cubin, compiled->cubin_bytes) : NULL;
  LLVMValueRef functions =
      code->function_count ? add_string(host, function_table_name(code->file)) : NULL;
  return add_data(
      host, "gw.ptx_code",
      CONST_RECORD(host, add_string(host, code->listing), address_or_null(host, cubin),
                   name_list(host, compiled->variables), name_list(host, code->imports),
                   name_list(host, code->exports), add_table(host, "gw.kernels", kernels),
                   const_i32(host, (uint64_t)kernels.count),
                   const_i32(host, (uint64_t)least_capability(code->file->options)),
                   const_i32(host, (uint64_t)compiled->register_limit),
                   const_i32(host, compiled->allocates), const_i32(host, compiled->has_kernels),
                   stack_record(host, compiled->routines), describe_words(host),
                   address_or_null(host, functions),
                   const_i64(host, (uint64_t)code->function_count)));
}
