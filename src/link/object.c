// Runs the steps of device.h for one source file, and finishes its host code.
#include "link/device.h"

#include "gangway/abi.h"
#include "llvm/libm.h"

#include <llvm-c/BitWriter.h>
#include <llvm-c/DebugInfo.h>

#include <ctype.h>
#include <inttypes.h>

// The suffix of a routine's clone for the GPU.
static const char GPU_CLONE[] = ".gpu";

// FNV-1a of the code and its file's name: the same for the same input, and different for one file
// compiled twice with different macros.
static const char *module_id(LLVMModuleRef module, const char *source) {
  LLVMMemoryBufferRef buffer = LLVMWriteBitcodeToMemoryBuffer(module);
  const char *bytes = LLVMGetBufferStart(buffer);
  uint64_t hash = 0xcbf29ce484222325;
  for (size_t i = 0; i < LLVMGetBufferSize(buffer); i++)
    hash = (hash ^ (unsigned char)bytes[i]) * 0x100000001b3;
  for (; *source; source++)
    hash = (hash ^ (unsigned char)*source) * 0x100000001b3;
  LLVMDisposeMemoryBuffer(buffer);
  return format("%012" PRIx64, hash >> 16);
}

static void mark_routines(LLVMModuleRef host, Strings routines) {
  VEC_FOR_EACH (name, routines) {
    LLVMValueRef function = LLVMGetNamedFunction(host, name);
    LLVMValueRef clone = LLVMGetNamedFunction(host, format("%s%s", name, GPU_CLONE));
    if (function)
      set_string_attribute(function, ROUTINE_MARK, "");
    if (clone)
      set_string_attribute(clone, ROUTINE_MARK, "");
  }
}

static void add_kernel(DeviceCode *code, LLVMValueRef function) {
  char *name = format("%s_%s", llvm_name(function), code->id);
  for (char *c = name; *c; c++) {
    if (!isalnum((unsigned char)*c))
      *c = '_';
  }
  // Two names may have become one, and LLVM would tell them apart with a dot.
  while (find_symbol(LLVMGetGlobalParent(function), name))
    name = format("%s_", name);
  llvm_rename(function, name);
  Kernel *kernel = NEW(Kernel);
  kernel->symbol = llvm_name(function);
  vec_push(&code->kernels, kernel);
  map_put(&code->kernel_named, kernel->symbol, kernel);
}

static bool has_device_code(LLVMModuleRef host) {
  LlvmValues functions = functions_of(host);
  VEC_FOR_EACH (function, functions) {
    if (is_kernel(function) || is_exported(function))
      return true;
  }
  return false;
}

static void note_routines(LLVMModuleRef device, DeviceCode *code) {
  LlvmValues functions = functions_of(device);
  VEC_FOR_EACH (function, functions) {
    code->has_exports |= is_exported(function);
    LlvmValues callers = is_imported(function) ? kernels_reaching(function) : (LlvmValues){0};
    VEC_FOR_EACH (caller, callers)
      ((Kernel *)map_get(&code->kernel_named, llvm_name(caller)))->calls_out = true;
  }
}

static bool build_device_code(LLVMModuleRef host, const char *source, DeviceCode *code) {
  code->id = module_id(host, source);
  LlvmValues functions = functions_of(host);
  VEC_FOR_EACH (function, functions) {
    if (is_kernel(function))
      add_kernel(code, function);
  }
  // The device's modules refer to the host's variables by name.
  LlvmValues variables = variables_of(host);
  VEC_FOR_EACH (variable, variables) {
    if (!llvm_name(variable)[0])
      llvm_rename(variable, "unnamed");
  }
  LLVMModuleRef device = extract_device_module(host);
  note_routines(device, code);
  bool for_sim = code->options->devices & GW_FOR_SIM;
  if ((code->options->devices & GW_FOR_NVIDIA) &&
      !retarget_for_nvidia(for_sim ? LLVMCloneModule(device) : device, code))
    return false;
  return !for_sim || build_for_sim(device, code, host);
}

static bool only_used_within(LLVMValueRef function, const Map *callers) {
  LlvmValues users = users_of(function);
  VEC_FOR_EACH (user, users) {
    if (direct_callee(user) != function || !set_has(callers, function_holding(user)))
      return false;
  }
  return true;
}

// Setting errno would keep a loop from being vectorised. Functions that host code shares keep it.
static void free_regions_from_errno(LLVMModuleRef host) {
  LlvmValues functions = {0};
  Map in_region = {0};
  LlvmValues launches = calls_of(LLVMGetNamedFunction(host, "__gw_run_gangs"));
  VEC_FOR_EACH (launch, launches) {
    if (LLVMIsAFunction(LLVMGetOperand(launch, 0)) &&
        set_add(&in_region, LLVMGetOperand(launch, 0)))
      vec_push(&functions, LLVMGetOperand(launch, 0));
  }
  VEC_FOR_EACH (function, functions) {
    LlvmValues instructions = instructions_of(function);
    VEC_FOR_EACH (instruction, instructions) {
      LLVMValueRef callee = direct_callee(instruction);
      if (callee && is_local_symbol(callee) && only_used_within(callee, &in_region) &&
          set_add(&in_region, callee))
        vec_push(&functions, callee);
      make_math_call_pure(instruction);
    }
  }
}

static void tidy_host(LLVMModuleRef host, DebugLevel debug) {
  LlvmValues functions = functions_of(host);
  VEC_FOR_EACH (function, functions) {
    if (!LLVMIsDeclaration(function) && ends_with(llvm_name(function), GPU_CLONE))
      make_internal(function);
  }
  run_llvm_passes(
      host, debug == DEBUG_LINES ? "globaldce,strip-nonlinetable-debuginfo" : "globaldce", NULL);
  if (debug == DEBUG_NONE)
    LLVMStripModuleDebugInfo(host);
  free_regions_from_errno(host);
}

static uint32_t image_flags(const DeviceCode *code, const Declarations *declarations) {
  uint32_t flags = code->imports.count ? GW_IMAGE_OPEN : 0;
  if (code->has_exports)
    flags |= GW_IMAGE_ROUTINES;
  if (!declarations->has_constructs)
    flags |= GW_IMAGE_LIBRARY;
  if (declarations->unified_memory)
    flags |= GW_IMAGE_UNIFIED;
  return flags;
}

DeviceCode *separate_device_code(LLVMModuleRef host, const Declarations *declarations,
                                 const LinkOptions *options) {
  DeviceCode *code = NEW(DeviceCode);
  code->options = options;
  mark_routines(host, declarations->routines);
  if ((options->devices & (GW_FOR_NVIDIA | GW_FOR_SIM)) && has_device_code(host) &&
      !build_device_code(host, declarations->source, code))
    return NULL;
  emit_records(host, code);
  tidy_host(host, options->debug);
  return diag_error_count() == 0 ? code : NULL;
}

bool compile_device_code(DeviceCode *code, const char **ptx) {
  bool is_built = !code->for_nvidia || build_for_nvidia(code->for_nvidia, code);
  *ptx = code->ptx;
  return is_built;
}

void embed_device_code(LLVMModuleRef host, const Declarations *declarations,
                       const DeviceCode *code) {
  emit_image(host, code, declarations->source, image_flags(code, declarations));
  if (code->bitcode) {
    embed_bitcode(host, code);
    LLVMDisposeMemoryBuffer(code->bitcode);
  }
}
