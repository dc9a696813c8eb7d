// Runs each target's steps for one source file, and finishes its host code.
#include "link/image.h"

#include "support/files.h"
#include "llvm/data.h"

#include <llvm-c/BitWriter.h>
#include <llvm-c/DebugInfo.h>

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

// The form of regions, and the suffix of routines' clones, for the targets that run kernels.
static const char KERNEL_FORM[] = "gpu";

const char *region_forms(uint32_t devices) {
  Targets targets = targets_for(devices);
  Map seen = {0};
  Text forms = {0};
  VEC_FOR_EACH (target, targets)
    if (set_add(&seen, intern(target->form)))
      text_format(&forms, "%s%s", forms.length ? "," : "", target->form);
  return text_string(&forms);
}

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

static void add_kernel(DeviceFile *file, LLVMValueRef function) {
  char *name = format("%s_%s", llvm_name(function), file->id);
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
  vec_push(&file->kernels, kernel);
  map_put(&file->kernel_named, kernel->symbol, kernel);
}

static bool has_device_code(LLVMModuleRef host) {
  LlvmValues functions = functions_of(host);
  VEC_FOR_EACH (function, functions) {
    if (is_kernel(function) || is_exported(function) || is_offered_by_address(function))
      return true;
  }
  return false;
}

static void note_routines(LLVMModuleRef device, DeviceCode *code) {
  LlvmValues functions = functions_of(device);
  VEC_FOR_EACH (function, functions) {
    code->has_exports |= is_exported(function) || is_callable(function);
    LlvmValues callers = is_imported(function) ? kernels_reaching(function) : (LlvmValues){0};
    VEC_FOR_EACH (caller, callers)
      ((Kernel *)map_get(&code->file.kernel_named, llvm_name(caller)))->calls_out = true;
  }
}

TargetCode *add_target(DeviceCode *code, const Target *target) {
  TargetCode *added = NEW(TargetCode);
  *added = (TargetCode){.target = target, .file = &code->file};
  vec_push(&code->targets, added);
  return added;
}

// The targets' modules refer to the host's variables by name.
static void name_variables(LLVMModuleRef host) {
  LlvmValues variables = variables_of(host);
  VEC_FOR_EACH (variable, variables) {
    if (!llvm_name(variable)[0])
      llvm_rename(variable, "unnamed");
  }
}

static bool prepare_kernels(LLVMModuleRef host, DeviceCode *code) {
  VEC(TargetCode *) waiting = {0};
  VEC_FOR_EACH (each, code->targets)
    if (each->target->prepare)
      vec_push(&waiting, each);
  if (!waiting.count || !has_device_code(host))
    return true;
  LlvmValues functions = functions_of(host);
  VEC_FOR_EACH (function, functions) {
    if (is_kernel(function))
      add_kernel(&code->file, function);
  }
  LLVMModuleRef device = extract_device_module(host);
  note_routines(device, code);
  VEC_FOR_EACH (each, waiting) {
    each->module = each == vec_last(&waiting) ? device : LLVMCloneModule(device);
    if (!each->target->prepare(each, host))
      return false;
  }
  return true;
}

// What only a GPU would run goes, even without optimisation, since it may call what the host lacks.
static void fold_device_question(LLVMModuleRef host, const char *question) {
  LlvmValues calls = calls_of(LLVMGetNamedFunction(host, question)), askers = {0};
  Map seen = {0};
  VEC_FOR_EACH (call, calls) {
    if (!LLVMIsACallInst(call) || LLVMGetOperand(call, 0) != const_i32(host, GW_TYPE_NOT_HOST))
      continue;
    if (set_add(&seen, function_holding(call)))
      vec_push(&askers, function_holding(call));
    replace_instruction(call, LLVMConstNull(LLVMTypeOf(call)));
  }
  VEC_FOR_EACH (function, askers)
    run_llvm_passes_on(function, "instsimplify,simplifycfg");
}

static void tidy_host(LLVMModuleRef host, DebugLevel debug) {
  fold_device_question(host, "acc_on_device");
  fold_device_question(host, "__gw_on_device");
  const char *clone_suffix = format(".%s", KERNEL_FORM);
  LlvmValues functions = functions_of(host);
  VEC_FOR_EACH (function, functions) {
    if (!LLVMIsDeclaration(function) && ends_with(llvm_name(function), clone_suffix))
      make_internal(function);
    if (string_attribute(function, INLINE_LATE))
      remove_attribute(function, "noinline");
  }
  run_llvm_passes(
      host, debug == DEBUG_LINES ? "globaldce,strip-nonlinetable-debuginfo" : "globaldce", NULL);
  if (debug == DEBUG_NONE)
    LLVMStripModuleDebugInfo(host);
}

static uint32_t image_flags(const DeviceCode *code, const Declarations *declarations) {
  uint32_t flags = code->has_exports ? GW_IMAGE_ROUTINES : 0;
  if (!declarations->has_constructs)
    flags |= GW_IMAGE_LIBRARY;
  if (declarations->unified_memory || code->file.options->unified_memory)
    flags |= GW_IMAGE_UNIFIED;
  return flags;
}

DeviceCode *separate_device_code(LLVMModuleRef host, const Declarations *declarations,
                                 const TargetOptions *options) {
  DeviceCode *code = NEW(DeviceCode);
  code->file = (DeviceFile){.options = options,
                            .id = module_id(host, declarations->source),
                            .routines = declarations->routines};
  Targets targets = targets_for(options->devices);
  VEC_FOR_EACH (target, targets)
    add_target(code, target);
  name_variables(host);
  mark_routines(host, declarations->routines, NULL);
  mark_routines(host, declarations->routines, KERNEL_FORM);
  if (!prepare_kernels(host, code))
    return NULL;
  emit_records(host, code);
  tidy_host(host, options->debug);
  VEC_FOR_EACH (each, code->targets)
    if (each->target->adjust_host)
      each->target->adjust_host(each, host);
  return diag_error_count() == 0 ? code : NULL;
}

bool compiles_apart(const TargetOptions *options) {
  Targets targets = targets_for(options->devices);
  VEC_FOR_EACH (target, targets)
    if (target->compile)
      return true;
  return false;
}

bool write_listing(const TargetCode *code, const char *name) {
  return !name || !code->listing ||
         file_write(format("%s.%s", name, code->target->listing_extension), code->listing,
                    strlen(code->listing));
}

// A listing is written even if it was refused, so that the refusal can be looked into.
bool compile_device_code(DeviceCode *code, const char *listing) {
  VEC_FOR_EACH (each, code->targets) {
    bool is_compiled = !each->module || each->target->compile(each);
    if (!write_listing(each, listing) || !is_compiled)
      return false;
  }
  return true;
}

void embed_device_code(LLVMModuleRef host, const Declarations *declarations,
                       const DeviceCode *code) {
  emit_image(host, code, declarations->source, image_flags(code, declarations));
  VEC_FOR_EACH (each, code->targets)
    if (each->bitcode)
      embed_bitcode(host, each);
}
