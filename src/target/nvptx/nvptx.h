// What the files of this target share. nvptx.c has its row and runs the steps.
#ifndef GANGWAY_TARGET_NVPTX_NVPTX_H
#define GANGWAY_TARGET_NVPTX_NVPTX_H

#include "target/device.h"
#include "llvm/data.h"

enum { GLOBAL_SPACE = 1, SHARED_SPACE = 3, LOCAL_SPACE = 5 };

// A string attribute of the functions in which the user allows it.
#define FLUSHES_FLOATS "denormal-fp-math-f32"

// What a thread needs; see GwPtxStack.
typedef struct {
  uint64_t bytes, level_bytes;
  bool is_open_ended;
} Stack;

typedef struct {
  const char *symbol;
  Stack stack;
  unsigned direct_count;
  VEC(uint64_t) packed_sizes;
} PtxKernel;

// TargetCode.compiled; see GwPtxCode.
typedef struct {
  const char *cubin;
  size_t cubin_bytes;
  Strings variables;
  VEC(PtxKernel) kernels;
  Stack routines;
  int register_limit;
  bool allocates, has_kernels;
} PtxCode;

int least_capability(const TargetOptions *options);
LLVMTargetMachineRef nvptx_machine(const TargetOptions *options);

// libdevice.c. Returns whether it made any calls.
bool call_libdevice(LLVMModuleRef module, bool fast_math);

// addresses.c
void leave_addresses_to_runtime(TargetCode *code, LLVMModuleRef host);
LLVMValueRef describe_words(LLVMModuleRef host);

// atomics.c
void scope_atomic(LLVMValueRef instruction);
void keep_subnormal_sums(LLVMModuleRef module);
// A GPU has no atomic operations on a thread's own memory, which needs none.
void guard_stack_atomics(LLVMModuleRef module, bool has_other_callers);

// prefetch.c
void prefetch_for_lone_threads(LLVMModuleRef module);

// stack.c. A kernel's own frame is left out, since the driver knows it exactly.
typedef struct {
  Map callees, frames;
} StackSurvey;
Stack stack_below(LLVMValueRef function, StackSurvey *survey);
Stack deeper_stack(Stack a, Stack b);

// parameters.c. May replace the function.
void pack_parameters(LLVMValueRef function, PtxKernel *kernel);

// emit.c. The two that take a module and return something consume it, and the machine.
void fix_names(LLVMModuleRef module);
LLVMModuleRef keep_only_line_directives(LLVMModuleRef module);
const char *write_ptx(LLVMModuleRef module, LLVMTargetMachineRef machine);
// So that no launch waits for the driver to compile.
void assemble(TargetCode *code, LLVMContextRef context);

// record.c
LLVMValueRef describe_ptx_code(const TargetCode *code, LLVMModuleRef host);

#endif
