// Retargets device code to NVPTX, adds libdevice and our own library, optimises it and writes PTX.
#include "link/device.h"

#include "gangway/abi.h"
#include "support/files.h"
#include "support/process.h"
#include "llvm/libm.h"

#include <llvm-c/BitWriter.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/Support.h>

#include <ctype.h>
#include <string.h>

static const char TRIPLE[] = "nvptx64-nvidia-cuda";

// The functions that the driver supplies when it loads PTX.
static const char *const system_calls[] = {"vprintf", "printf", "malloc", "free", "__assertfail"};

// PTX 7.8 loads with drivers from 520 on. Later GPUs need a later version, which LLVM picks.
static LLVMTargetMachineRef nvptx_machine(int compute_capability) {
  // To convert a wider integer to or from a real, LLVM would call a library that the GPU lacks.
  static const char *const options[] = {"gangway", "-expand-fp-convert-bits=64"};
  static bool has_options;
  if (!has_options)
    LLVMParseCommandLineOptions(COUNT_OF(options), options, NULL);
  has_options = true;
  int capability = compute_capability ? compute_capability : DEFAULT_COMPUTE_CAPABILITY;
  return create_target_machine(TRIPLE, format("sm_%d", capability),
                               capability <= 90 ? "+ptx78" : "");
}

static LLVMModuleRef open_nvidia_library(LLVMContextRef context) {
  return open_bitcode(context, installed_path("lib/gangway/nvidia.bc"));
}

static Map system_functions(void) {
  Map names = {0};
  for (int i = 0; i < COUNT_OF(system_calls); i++)
    set_add(&names, intern(system_calls[i]));
  return names;
}

Map nvidia_functions(LLVMContextRef context) {
  Map names = system_functions();
  LLVMModuleRef library = open_nvidia_library(context);
  if (!library)
    return names;
  LlvmValues functions = functions_of(library);
  VEC_FOR_EACH (function, functions)
    set_add(&names, llvm_name(function));
  LLVMDisposeModule(library);
  return names;
}

// Files built with different values must still join, and LLVMAddModuleFlag() cannot say so.
static void set_module_flag(LLVMModuleRef module, const char *key, unsigned value) {
  enum { LARGEST_WINS = 7 };
  LLVMContextRef context = LLVMGetModuleContext(module);
  LLVMTypeRef i32 = LLVMInt32TypeInContext(context);
  LLVMMetadataRef parts[] = {LLVMValueAsMetadata(LLVMConstInt(i32, LARGEST_WINS, false)),
                             LLVMMDStringInContext2(context, key, strlen(key)),
                             LLVMValueAsMetadata(LLVMConstInt(i32, value, false))};
  LLVMAddNamedMetadataOperand(
      module, "llvm.module.flags",
      LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, parts, COUNT_OF(parts))));
}

// Contraction is on unless refused. As with nvcc, approximation is for single precision only.
static void set_arithmetic(LLVMValueRef instruction, const LinkOptions *options) {
  if (!LLVMCanValueUseFastMathFlags(instruction))
    return;
  LLVMFastMathFlags flags = LLVMGetFastMathFlags(instruction);
  if (!options->no_fma)
    flags |= LLVMFastMathAllowContract;
  if (options->fast_math && LLVMGetTypeKind(LLVMTypeOf(instruction)) == LLVMFloatTypeKind)
    flags |= LLVMFastMathApproxFunc | LLVMFastMathAllowReciprocal;
  LLVMSetFastMathFlags(instruction, flags);
}

// Only this GPU's threads share its memory, and atomics for the whole system are slower.
static void narrow_atomic(LLVMValueRef instruction) {
  LLVMContextRef context = LLVMGetValueContext(instruction);
  if (LLVMIsAtomic(instruction) &&
      LLVMGetAtomicSyncScopeID(instruction) == LLVMGetSyncScopeID(context, "", 0))
    LLVMSetAtomicSyncScopeID(instruction, LLVMGetSyncScopeID(context, "device", strlen("device")));
}

// LLVM 22 leaves the ordering of a read-modify-write out of the PTX.
static void fence_atomic(LLVMValueRef instruction) {
  LLVMAtomicOrdering order = LLVMIsAAtomicRMWInst(instruction) ? LLVMGetOrdering(instruction)
                                                               : LLVMAtomicOrderingMonotonic;
  if (order == LLVMAtomicOrderingMonotonic)
    return;
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetValueContext(instruction));
  unsigned scope = LLVMGetAtomicSyncScopeID(instruction);
  LLVMPositionBuilderBefore(builder, instruction);
  if (order != LLVMAtomicOrderingAcquire)
    LLVMBuildFenceSyncScope(builder, order, scope, "");
  LLVMPositionBuilderBefore(builder, LLVMGetNextInstruction(instruction));
  if (order != LLVMAtomicOrderingRelease)
    LLVMBuildFenceSyncScope(builder, order, scope, "");
  LLVMDisposeBuilder(builder);
}

static void configure_kernel(LLVMValueRef kernel, const LinkOptions *options) {
  LLVMSetFunctionCallConv(kernel, LLVMPTXKernelCallConv);
  const char *threads = string_attribute(kernel, "gw-max-threads");
  const char *blocks = string_attribute(kernel, "gw-min-blocks");
  if (threads)
    set_string_attribute(kernel, "nvvm.maxntid", threads);
  if (blocks)
    set_string_attribute(kernel, "nvvm.minctasm", blocks);
  if (options->max_registers)
    set_string_attribute(kernel, "nvvm.maxnreg", format("%d", options->max_registers));
}

static void configure_function(LLVMValueRef function, const LinkOptions *options) {
  static const char *const host_strings[] = {"target-cpu", "target-features", "tune-cpu",
                                             "frame-pointer", "probe-stack"};
  static const char *const host_marks[] = {"ssp", "sspstrong", "sspreq", "optsize", "minsize"};
  for (int i = 0; i < COUNT_OF(host_strings); i++)
    remove_string_attribute(function, host_strings[i]);
  for (int i = 0; i < COUNT_OF(host_marks); i++)
    remove_attribute(function, host_marks[i]);
  if (LLVMGetIntrinsicID(function))
    return;
  // Any function may lead to a barrier, until the optimiser proves that it does not.
  if (!LLVMIsDeclaration(function) || is_imported(function))
    add_attribute(function, "convergent");
  if (options->fast_math)
    set_string_attribute(function, "denormal-fp-math-f32", "preserve-sign,preserve-sign");
  if (is_kernel(function))
    configure_kernel(function, options);
  else if (!LLVMIsDeclaration(function) && !has_attribute(function, "noinline"))
    add_attribute(function, "alwaysinline");
}

static bool add_libraries(LLVMModuleRef module, const LinkOptions *options) {
  LLVMContextRef context = LLVMGetModuleContext(module);
  if (!link_library(module, open_nvidia_library(context)))
    return false;
  if (call_libdevice(module, options->fast_math) &&
      !link_library(module, open_bitcode(context, find_libdevice())))
    return false;
  set_module_flag(module, "nvvm-reflect-ftz", options->fast_math);
  set_module_flag(module, "nvvm-reflect-prec-sqrt", !options->fast_math);
  return true;
}

// PTX allows fewer characters in a name than ELF does.
static void fix_name(LLVMValueRef symbol) {
  Text name = {0};
  for (const char *c = llvm_name(symbol); *c; c++) {
    if (isalnum((unsigned char)*c) || *c == '_')
      text_add_char(&name, *c);
    else
      text_format(&name, "_$%02x", (unsigned char)*c);
  }
  if (name.length && !equals(text_string(&name), llvm_name(symbol)))
    llvm_rename(symbol, text_string(&name));
}

static void fix_names(LLVMModuleRef module) {
  LlvmValues functions = functions_of(module);
  VEC_FOR_EACH (function, functions) {
    if (!LLVMGetIntrinsicID(function))
      fix_name(function);
  }
  LlvmValues variables = variables_of(module);
  VEC_FOR_EACH (variable, variables) {
    if (!starts_with(llvm_name(variable), "llvm."))
      fix_name(variable);
  }
  // LLVM packs the variable arguments just as vprintf() takes them.
  LLVMValueRef print = LLVMGetNamedFunction(module, "printf");
  if (print)
    llvm_rename(print, "vprintf");
}

// The driver sizes the stack itself unless there is recursion or an array of run-time size. All
// else has been inlined, so any call that is left to a function of ours may be recursion.
static uint64_t stack_needed(LLVMModuleRef module) {
  LlvmValues instructions = all_instructions(module);
  VEC_FOR_EACH (instruction, instructions) {
    LLVMValueRef callee = direct_callee(instruction);
    if (callee && !LLVMIsDeclaration(callee) && !has_attribute(callee, "norecurse") &&
        !starts_with(llvm_name(callee), "__internal_"))
      return OPEN_ENDED_STACK_BYTES;
    if (is_dynamic_alloca(instruction))
      return OPEN_ENDED_STACK_BYTES;
  }
  return 0;
}

// PTX with any other kind of debug information turns the driver's optimiser off, and the C API
// cannot set the kind.
static LLVMModuleRef keep_only_line_directives(LLVMModuleRef module) {
  static const char old_kind[] = ", emissionKind: LineTablesOnly";
  char *printed = LLVMPrintModuleToString(module);
  Text text = {0};
  const char *rest = printed;
  for (const char *line = printed; (line = strstr(line, "\n!")); line++) {
    const char *kind = memmem(line, strcspn(line + 1, "\n") + 1, old_kind, strlen(old_kind));
    if (!kind)
      continue;
    text_append(&text, rest, (size_t)(kind - rest));
    text_add(&text, ", emissionKind: DebugDirectivesOnly");
    rest = kind + strlen(old_kind);
  }
  text_add(&text, rest);
  LLVMDisposeMessage(printed);
  LLVMContextRef context = LLVMGetModuleContext(module);
  LLVMDisposeModule(module);
  return parse_llvm(context, text.bytes, text.length);
}

static const char *write_ptx(LLVMModuleRef module, LLVMTargetMachineRef machine) {
  LLVMMemoryBufferRef buffer;
  char *message;
  const char *ptx = NULL;
  if (LLVMTargetMachineEmitToMemoryBuffer(machine, module, LLVMAssemblyFile, &message, &buffer)) {
    diag_error(NO_LOC, "cannot generate PTX: %s", message);
    LLVMDisposeMessage(message);
  } else {
    ptx = arena_string(LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer));
    LLVMDisposeMemoryBuffer(buffer);
  }
  LLVMDisposeModule(module);
  LLVMDisposeTargetMachine(machine);
  return diag_error_count() ? NULL : ptx;
}

static void list_routines(LLVMModuleRef module, DeviceCode *code) {
  LlvmValues functions = functions_of(module);
  VEC_FOR_EACH (function, functions) {
    if (is_exported(function))
      vec_push(&code->exports, llvm_name(function));
    else if (is_imported(function))
      vec_push(&code->imports, llvm_name(function));
  }
}

bool retarget_for_nvidia(LLVMModuleRef module, DeviceCode *code) {
  LLVMTargetMachineRef machine = nvptx_machine(code->options->compute_capability);
  retarget_module(module, machine);
  LLVMDisposeTargetMachine(machine);
  code->for_nvidia = module;
  if (!specialise_for_device(module, GW_TYPE_NVIDIA))
    return false;
  route_globals(module, code, true);
  // Variables would only slow the optimiser down; messages need the lines.
  run_llvm_passes(module, "strip-nonlinetable-debuginfo", NULL);
  LlvmValues instructions = all_instructions(module);
  VEC_FOR_EACH (instruction, instructions) {
    set_arithmetic(instruction, code->options);
    narrow_atomic(instruction);
    fence_atomic(instruction);
  }
  if (!add_libraries(module, code->options))
    return false;
  LlvmValues functions = functions_of(module);
  VEC_FOR_EACH (function, functions)
    configure_function(function, code->options);
  return true;
}

// Spilling waits until inlining has made what sizes it can into constants.
static bool add_spills(LLVMModuleRef module) {
  return !spill_large_arrays(module) ||
         link_library(module, open_nvidia_library(LLVMGetModuleContext(module)));
}

// For a GPU that the user names, so that no launch waits for the driver to compile. The PTX is
// enough where there is no assembler, or one that does not know that GPU.
static void assemble(DeviceCode *code) {
  const char *ptxas = find_ptxas();
  if (!code->options->compute_capability || !ptxas || code->imports.count)
    return;
  const char *ptx = temp_path("device.ptx");
  const char *cubin = temp_path("device.cubin");
  Command command = {.errors = "/dev/null"};
  command_add(&command, ptxas, format("-arch=sm_%d", code->options->compute_capability), ptx, "-o",
              cubin);
  if (code->options->line_info)
    command_add(&command, "-lineinfo");
  if (file_write(ptx, code->ptx, strlen(code->ptx)) && command_run(&command) == 0)
    code->cubin = file_read(cubin, &code->cubin_bytes);
}

static bool finish(LLVMModuleRef module, LLVMTargetMachineRef machine, DeviceCode *code) {
  if (!add_spills(module))
    return false;
  fix_names(module);
  code->stack_bytes = stack_needed(module);
  code->allocates = calls_of(LLVMGetNamedFunction(module, "malloc")).count > 0;
  code->ptx = write_ptx(module, machine);
  if (code->ptx)
    assemble(code);
  return diag_error_count() == 0;
}

bool build_for_nvidia(LLVMModuleRef module, DeviceCode *code) {
  LLVMTargetMachineRef machine = nvptx_machine(code->options->compute_capability);
  Map provided = system_functions();
  if (!run_llvm_passes(module, "default<O3>", machine) || !check_device_module(module, &provided))
    return false;
  list_routines(module, code);
  if (code->options->line_info)
    module = keep_only_line_directives(module);
  else
    LLVMStripModuleDebugInfo(module);
  if (!module)
    return false;
  if (code->imports.count || code->exports.count)
    code->bitcode = LLVMWriteBitcodeToMemoryBuffer(module);
  return finish(module, machine, code);
}

bool compile_joined_module(LLVMModuleRef module, DeviceCode *code) {
  LLVMTargetMachineRef machine = nvptx_machine(code->options->compute_capability);
  return run_llvm_passes(module, "default<O3>", machine) && finish(module, machine, code);
}
