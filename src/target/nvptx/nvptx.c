// The row for NVIDIA's GPUs: retargets device code to NVPTX, adds libdevice and our own library,
// and optimises it.
#include "target/nvptx/nvptx.h"

#include "gangway/abi/nvptx.h"
#include "llvm/toolchain.h"

#include <llvm-c/BitWriter.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/Support.h>

#include <stdlib.h>
#include <string.h>

static const char TRIPLE[] = "nvptx64-nvidia-cuda";

// Our own passes have shaped the kernels, so one round of what O3 repeats gives as good code.
#define COMBINE "instcombine<no-verify-fixpoint>"
static const char OPTIMISATION[] =
    "nvvm-reflect,always-inline,globalopt,globaldce,inferattrs,ipsccp,"
    "cgscc(devirt<4>(inline,function-attrs,function(lower-expect,sroa,early-cse<memssa>,"
    "speculative-execution,jump-threading,correlated-propagation,simplifycfg," COMBINE ","
    "tailcallelim,reassociate,"
    "loop-mssa(licm<no-allowspeculation>,loop-rotate,licm,simple-loop-unswitch<nontrivial>),"
    "simplifycfg,loop(indvars,loop-deletion,loop-unroll-full),sroa,gvn," COMBINE "))),"
    "globalopt,globaldce,"
    "function(memcpyopt,dse,adce,"
    "simplifycfg<hoist-common-insts;sink-common-insts;switch-range-to-icmp>,"
    "loop-unroll<O3>,sroa,infer-alignment," COMBINE ",loop-mssa(licm),lower-constant-intrinsics,"
    "div-rem-pairs,simplifycfg),globaldce";

static void initialise_llvm(void) {
  // To convert a wider integer to or from a real, LLVM would call a library that the GPU lacks.
  // Sinking moves arithmetic and loads past libdevice's branches, to where their results are used,
  // and their operands then hold registers all the way.
  static const char *const options[] = {"gangway", "-expand-fp-convert-bits=64",
                                        "-instcombine-code-sinking=false", "-disable-machine-sink"};
  static bool is_done;
  if (is_done)
    return;
  is_done = true;
  LLVMParseCommandLineOptions(COUNT_OF(options), options, NULL);
  LLVMInitializeNVPTXTargetInfo();
  LLVMInitializeNVPTXTarget();
  LLVMInitializeNVPTXTargetMC();
  LLVMInitializeNVPTXAsmPrinter();
}

int least_capability(const TargetOptions *options) {
  return options->compute_capability ? options->compute_capability : DEFAULT_COMPUTE_CAPABILITY;
}

// PTX 7.8 loads with drivers from 520 on. Later GPUs need a later version, which LLVM picks.
LLVMTargetMachineRef nvptx_machine(const TargetOptions *options) {
  initialise_llvm();
  int capability = least_capability(options);
  return create_target_machine(TRIPLE, format("sm_%d", capability),
                               capability <= 90 ? "+ptx78" : "");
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
static void set_arithmetic(LLVMValueRef instruction, const TargetOptions *options) {
  if (!LLVMCanValueUseFastMathFlags(instruction))
    return;
  LLVMFastMathFlags flags = LLVMGetFastMathFlags(instruction);
  if (!options->no_fma)
    flags |= LLVMFastMathAllowContract;
  if (options->fast_math && LLVMGetTypeKind(LLVMTypeOf(instruction)) == LLVMFloatTypeKind)
    flags |= LLVMFastMathApproxFunc | LLVMFastMathAllowReciprocal;
  LLVMSetFastMathFlags(instruction, flags);
}

// The most that each thread may have if the kernel's largest block is to start.
static int register_limit(LLVMValueRef kernel) {
  enum { REGISTERS = 64 * 1024, MOST_FOR_ONE = 255, THREAD_STEP = 128, REGISTER_STEP = 8 };
  const char *most = string_attribute(kernel, "nvvm.maxntid");
  long threads = most ? strtol(most, NULL, 10) : 1;
  // Each quarter of a multiprocessor has its own registers, for whole warps.
  threads = (threads + THREAD_STEP - 1) / THREAD_STEP * THREAD_STEP;
  long share = REGISTERS / threads / REGISTER_STEP * REGISTER_STEP;
  return share < MOST_FOR_ONE ? (int)share : MOST_FOR_ONE;
}

static void configure_kernel(LLVMValueRef kernel, const TargetOptions *options) {
  LLVMSetFunctionCallConv(kernel, LLVMPTXKernelCallConv);
  const char *threads = string_attribute(kernel, MAX_THREADS_MARK);
  const char *blocks = string_attribute(kernel, MIN_BLOCKS_MARK);
  // A hand-written kernel need not say, and then gets the registers that it wants.
  if (!threads || !equals(threads, "0"))
    set_string_attribute(kernel, "nvvm.maxntid", threads ? threads : "1024");
  if (blocks)
    set_string_attribute(kernel, "nvvm.minctasm", blocks);
  // The assembler would let this overrule the block's size.
  if (options->max_registers && options->max_registers <= register_limit(kernel))
    set_string_attribute(kernel, "nvvm.maxnreg", format("%d", options->max_registers));
}

static bool flushes_floats(const TargetOptions *options) {
  return options->fast_math || options->flush_subnormals;
}

static void configure_function(LLVMValueRef function, const TargetOptions *options) {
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
  if (flushes_floats(options))
    set_string_attribute(function, FLUSHES_FLOATS, "preserve-sign,preserve-sign");
  if (is_kernel(function))
    configure_kernel(function, options);
}

static bool add_libraries(LLVMModuleRef module, const TargetOptions *options) {
  if (!link_device_library(module, nvptx_target.library))
    return false;
  if (call_libdevice(module, options->fast_math) &&
      !link_library(module, open_bitcode(LLVMGetModuleContext(module), find_libdevice())))
    return false;
  set_module_flag(module, "nvvm-reflect-ftz", flushes_floats(options));
  set_module_flag(module, "nvvm-reflect-prec-sqrt", !options->fast_math);
  return true;
}

static bool prepare(TargetCode *code, LLVMModuleRef host) {
  LLVMTargetMachineRef machine = nvptx_machine(code->file->options);
  retarget_module(code->module, machine);
  LLVMDisposeTargetMachine(machine);
  if (!specialise_for_target(code))
    return false;
  leave_addresses_to_runtime(code, host);
  // Variables would only slow the optimiser down; messages need the lines.
  return run_llvm_passes(code->module, "strip-nonlinetable-debuginfo", NULL);
}

static bool adapt_to_gpu(LLVMModuleRef module, const TargetOptions *options) {
  LlvmValues instructions = all_instructions(module);
  VEC_FOR_EACH (instruction, instructions) {
    set_arithmetic(instruction, options);
    scope_atomic(instruction);
  }
  if (!add_libraries(module, options))
    return false;
  LlvmValues functions = functions_of(module);
  VEC_FOR_EACH (function, functions)
    configure_function(function, options);
  return true;
}

static void list_routines(TargetCode *code) {
  code->imports = code->exports = (Strings){0};
  LlvmValues functions = functions_of(code->module);
  VEC_FOR_EACH (function, functions) {
    if (is_exported(function))
      vec_push(&code->exports, llvm_name(function));
    else if (is_imported(function))
      vec_push(&code->imports, llvm_name(function));
  }
}

// With no other file's code to see them, those that nothing reads can go.
static void hide_block_variables(LLVMModuleRef module) {
  LlvmValues variables = variables_of(module);
  VEC_FOR_EACH (variable, variables)
    if (!LLVMIsDeclaration(variable) &&
        LLVMGetPointerAddressSpace(LLVMTypeOf(variable)) == SHARED_SPACE)
      make_internal(variable);
}

static bool calls_pointers(LLVMModuleRef module) {
  return LLVMGetNamedGlobal(module, GW_FUNCTION_MAP);
}

static bool optimise(TargetCode *code, LLVMTargetMachineRef machine) {
  list_routines(code);
  if (!code->imports.count && !code->exports.count && !code->function_count &&
      !calls_pointers(code->module))
    hide_block_variables(code->module);
  mark_for_inlining(code->module);
  return run_llvm_passes(code->module, OPTIMISATION, machine);
}

// It has variable arguments, which the checks allow in no function of the user's.
static bool supply_printf(LLVMModuleRef module) {
  LLVMValueRef print = LLVMGetNamedFunction(module, "printf");
  if (print)
    llvm_rename(print, "__gw_printf");
  return !print || link_device_library(module, nvptx_target.library);
}

// These wait until inlining has made what sizes and addresses it can into constants, and would only
// be in the optimiser's way.
static bool add_late_calls(const TargetCode *code, LLVMTargetMachineRef machine) {
  LLVMModuleRef module = code->module;
  spill_large_arrays(code);
  // Any earlier, it would take an array that may go to the heap for one on the stack.
  run_llvm_passes(module, "infer-address-spaces", machine);
  guard_stack_atomics(module, code->exports.count || code->function_count);
  keep_subnormal_sums(module);
  prefetch_for_lone_threads(module);
  return link_device_library(module, nvptx_target.library) && supply_printf(module) &&
         run_llvm_passes(module, "always-inline", machine);
}

static void survey_symbols(LLVMModuleRef module, PtxCode *compiled) {
  LlvmValues variables = variables_of(module);
  VEC_FOR_EACH (variable, variables)
    if (!LLVMIsDeclaration(variable) && !is_local_symbol(variable))
      vec_push(&compiled->variables, llvm_name(variable));
  compiled->allocates = calls_of(LLVMGetNamedFunction(module, "malloc")).count > 0;
  LlvmValues functions = functions_of(module), exits = functions_calling_pointers(module);
  VEC_FOR_EACH (function, functions)
    if (is_imported(function))
      vec_push(&exits, function);
  VEC_FOR_EACH (function, exits) {
    LlvmValues kernels = kernels_reaching(function);
    VEC_FOR_EACH (kernel, kernels)
      if (!compiled->register_limit || register_limit(kernel) < compiled->register_limit)
        compiled->register_limit = register_limit(kernel);
  }
}

static void survey_functions(LLVMModuleRef module, PtxCode *compiled) {
  StackSurvey survey = {0};
  LlvmValues functions = functions_of(module);
  VEC_FOR_EACH (function, functions) {
    if (is_exported(function) || is_callable(function))
      compiled->routines = deeper_stack(compiled->routines, stack_below(function, &survey));
    if (!is_kernel(function))
      continue;
    compiled->has_kernels = true;
    PtxKernel kernel = {.symbol = llvm_name(function), .stack = stack_below(function, &survey)};
    pack_parameters(function, &kernel);
    if (kernel.packed_sizes.count || kernel.stack.is_open_ended || kernel.stack.bytes)
      vec_push(&compiled->kernels, kernel);
  }
}

static bool finish(TargetCode *code, LLVMTargetMachineRef machine) {
  LLVMContextRef context = LLVMGetModuleContext(code->module);
  if (!add_late_calls(code, machine))
    return false;
  fix_names(code->module);
  code->compiled = NEW(PtxCode);
  survey_symbols(code->module, code->compiled);
  survey_functions(code->module, code->compiled);
  code->listing = write_ptx(code->module, machine);
  code->module = NULL;
  if (code->listing)
    assemble(code, context);
  return diag_error_count() == 0;
}

static bool compile(TargetCode *code) {
  const TargetOptions *options = code->file->options;
  LLVMTargetMachineRef machine = nvptx_machine(options);
  if (!adapt_to_gpu(code->module, options) || !optimise(code, machine) ||
      !check_device_module(code))
    return false;
  list_routines(code);
  if (options->line_info)
    code->module = keep_only_line_directives(code->module);
  else
    LLVMStripModuleDebugInfo(code->module);
  if (!code->module)
    return false;
  code->needs_joining = code->imports.count;
  if (code->imports.count || code->exports.count)
    code->bitcode = LLVMWriteBitcodeToMemoryBuffer(code->module);
  return finish(code, machine);
}

static void drop_kernels(LLVMModuleRef module) {
  LlvmValues functions = functions_of(module);
  VEC_FOR_EACH (function, functions)
    if (is_kernel(function))
      LLVMDeleteFunction(function);
}

// Returns false if a routine is in none of the files, and so in a shared library, or if a pointer
// may lead to one.
static bool close_module(LLVMModuleRef module) {
  LlvmValues variables = variables_of(module);
  VEC_FOR_EACH (variable, variables)
    if (starts_with(llvm_name(variable), FUNCTION_TABLE_PREFIX))
      make_internal(variable);
  LlvmValues functions = functions_of(module);
  VEC_FOR_EACH (function, functions)
    if (is_exported(function))
      make_internal(function);
  run_llvm_passes(module, "globaldce", NULL);
  functions = functions_of(module);
  VEC_FOR_EACH (function, functions)
    if (is_imported(function))
      return false;
  return !calls_pointers(module);
}

static LLVMModuleRef join(TargetCode *code, JoinedParts parts) {
  // The kernels of a file that imports nothing are complete in its own PTX.
  VEC_FOR_EACH (part, parts)
    if (!part.needs_joining)
      drop_kernels(part.module);
  code->module = link_parts(parts);
  if (!code->module || !close_module(code->module))
    return NULL;
  LLVMContextRef context = LLVMGetModuleContext(code->module);
  LLVMTargetMachineRef machine = nvptx_machine(code->file->options);
  if (!optimise(code, machine) || !finish(code, machine))
    return NULL;
  LLVMModuleRef host = LLVMModuleCreateWithNameInContext("device code", context);
  target_host(host);
  return host;
}

static LLVMValueRef describe_global(const DeviceGlobal *global, LLVMModuleRef host) {
  return add_string(host, global->slot);
}

const Target nvptx_target = {.form = "gpu",
                             .link_name = "gpu",
                             .devices = GW_FOR_NVIDIA,
                             .listing_extension = "ptx",
                             .code_kind = GW_CODE_NVPTX,
                             .device_type = GW_TYPE_NVIDIA,
                             .warp_width = 32,
                             .global_space = GLOBAL_SPACE,
                             .shared_space = SHARED_SPACE,
                             .max_frame_bytes = 128 << 10,
                             .arena_bytes = 12 << 10,
                             .library = "nvptx",
                             .prepare = prepare,
                             .describe_global = describe_global,
                             .compile = compile,
                             .describe_image = describe_ptx_code,
                             .join = join};
