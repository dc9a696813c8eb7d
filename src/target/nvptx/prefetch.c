// A kernel of one thread has no others to hide its loads behind, so a loop that walks an array
// would wait for memory at each step. It asks for what lies ahead instead.
#include "target/nvptx/nvptx.h"

#include <string.h>

enum { AHEAD_BYTES = 256, PAGE_BYTES = 4096, MAX_STEPS = 3 };

// Whether the value is a phi of the block, or a few additions away from one.
static bool follows_phi(LLVMValueRef value, LLVMBasicBlockRef block, int steps) {
  if (!LLVMIsAInstruction(value) || LLVMGetInstructionParent(value) != block)
    return false;
  if (LLVMIsAPHINode(value))
    return true;
  LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
  bool is_step = opcode == LLVMGetElementPtr || opcode == LLVMAdd || opcode == LLVMOr ||
                 LLVMIsACastInst(value);
  for (int i = 0; is_step && steps && i < LLVMGetNumOperands(value); i++)
    if (follows_phi(LLVMGetOperand(value, (unsigned)i), block, steps - 1))
      return true;
  return false;
}

static bool repeats_itself(LLVMBasicBlockRef block) {
  LLVMValueRef end = LLVMGetBasicBlockTerminator(block);
  for (unsigned i = 0; i < LLVMGetNumSuccessors(end); i++)
    if (LLVMGetSuccessor(end, i) == block)
      return true;
  return false;
}

// It stays in the page of the load, which is sure to be mapped.
static void prefetch_ahead(LLVMValueRef load) {
  LLVMModuleRef module = LLVMGetGlobalParent(function_holding(load));
  LLVMBuilderRef builder = llvm_builder_before(load);
  LLVMValueRef address =
      LLVMBuildPointerCast(builder, LLVMGetOperand(load, 0), pointer_type_in(module), "");
  LLVMTypeRef type =
      function_type_for(LLVMVoidTypeInContext(LLVMGetModuleContext(module)), LLVM_VALUES(address));
  const char *code = format("{ .reg .u64 ahead, last; add.u64 ahead, $0, %d; or.b64 last, $0, %d; "
                            "min.u64 ahead, ahead, last; prefetch.L1 [ahead]; }",
                            AHEAD_BYTES, PAGE_BYTES - 1);
  LLVMValueRef assembly = LLVMGetInlineAsm(type, code, strlen(code), "l", 1, true, false,
                                           LLVMInlineAsmDialectATT, false);
  LLVMBuildCall2(builder, type, assembly, &address, 1, "");
}

static void prefetch_in(LLVMBasicBlockRef block) {
  Map arrays = {0};
  for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at)) {
    LLVMValueRef address = LLVMIsALoadInst(at) ? LLVMGetOperand(at, 0) : NULL;
    if (address && LLVMGetPointerAddressSpace(LLVMTypeOf(address)) <= GLOBAL_SPACE &&
        follows_phi(address, block, MAX_STEPS) && set_add(&arrays, base_address(address)))
      prefetch_ahead(at);
  }
}

void prefetch_for_lone_threads(LLVMModuleRef module) {
  LlvmValues functions = functions_of(module);
  VEC_FOR_EACH (kernel, functions) {
    if (!is_kernel(kernel) || !equals(string_attribute(kernel, "nvvm.maxntid"), "1") ||
        frame_bytes(kernel))
      continue;
    for (LLVMBasicBlockRef b = LLVMGetFirstBasicBlock(kernel); b; b = LLVMGetNextBasicBlock(b))
      if (repeats_itself(b))
        prefetch_in(b);
  }
}
