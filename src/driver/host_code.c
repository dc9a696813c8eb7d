// What some flags ask of a file's LLVM module. Clang's own handling of them does not survive the
// passes, and Flang has none.
#include "driver/driver.h"

#include "driver/flags.h"
#include "gangway/abi/checks.h"
#include "support/files.h"
#include "target/device.h"
#include "llvm/data.h"
#include "llvm/debug_text.h"
#include "llvm/strict.h"

#include <llvm-c/Comdat.h>

#include <string.h>

bool is_strict(const Options *options) {
  return options->rounding_math || options->trapping_math || options->traps;
}

bool sanitizes(const Options *options, const char *kind) {
  bool is_on = false;
  VEC_FOR_EACH (flag, options->backend_flags) {
    bool turns_on = starts_with(flag, "-fsanitize=");
    Strings kinds = turns_on || starts_with(flag, "-fno-sanitize=")
                        ? split_at(strchr(flag, '=') + 1, ',')
                        : (Strings){0};
    VEC_FOR_EACH (named, kinds)
      is_on = equals(named, kind) || equals(named, "all") ? turns_on : is_on;
  }
  return is_on;
}

bool is_instrumented(const Options *options) {
  return options->coverage || sanitizes(options, "thread") || sanitizes(options, "address");
}

bool changes_module(const Options *options, Language language) {
  if (options->stage > STAGE_ASSEMBLY)
    return false;
  if (language != LANGUAGE_FORTRAN)
    return options->traps;
  return options->checks_bounds || options->debug_maps.count || options->file_maps.count ||
         is_strict(options) || is_instrumented(options);
}

static const char *absolute(const char *path) {
  return path[0] == '/' ? path : format("%s/%s", current_directory(), path);
}

// GCC's rule.
const char *auxiliary_base(const Options *options, const char *source) {
  const char *output = options->output;
  if (options->stage == STAGE_PROGRAM)
    return absolute(format("%s-%s", output ? output : "a", path_stem(source)));
  return absolute(output ? format("%s/%s", path_directory(output), path_stem(output))
                         : path_stem(source));
}

// ---- Paths

Map source_files(const Op *module) {
  Map files = {0};
  Ops ops = module ? ops_preorder(module) : (Ops){0};
  VEC_FOR_EACH (op, ops)
    if (op->loc.file && set_add(&files, op->loc.file))
      set_add(&files, intern(absolute(op->loc.file)));
  return files;
}

static const char *text_of(LLVMValueRef variable) {
  LLVMValueRef value = LLVMIsGlobalConstant(variable) ? LLVMGetInitializer(variable) : NULL;
  size_t size = 0;
  const char *bytes = value && LLVMIsAConstantDataArray(value) && LLVMIsConstantString(value)
                          ? LLVMGetAsString(value, &size)
                          : NULL;
  return size && !bytes[size - 1] ? intern(bytes) : NULL;
}

// Directives and Flang's I/O statements carry their file's name for messages.
static void remap_strings(LLVMModuleRef module, const Map *files, Strings maps) {
  LlvmValues variables = variables_of(module);
  VEC_FOR_EACH (variable, variables) {
    const char *text = text_of(variable);
    bool is_anonymous = is_local_symbol(variable) || LLVMGetComdat(variable);
    if (!text || !is_anonymous || !set_has(files, text) || remapped_path(text, maps) == text)
      continue;
    LLVMReplaceAllUsesWith(variable, add_string(module, remapped_path(text, maps)));
    LLVMDeleteGlobal(variable);
  }
}

LLVMModuleRef remap_paths(LLVMModuleRef module, const Options *options, const Map *files) {
  if (options->file_maps.count)
    remap_strings(module, files, options->file_maps);
  return options->debug_maps.count ? remap_debug_paths(module, options->debug_maps) : module;
}

// ---- Checks

// As with other compilers, it is the main program's flag that counts.
static void start_traps(LLVMModuleRef module, int traps) {
  LLVMValueRef start = LLVMGetNamedFunction(module, "main");
  if (start && !LLVMIsDeclaration(start))
    build_call_named(llvm_builder_before(gather_fixed_allocas(start)), START_TRAPS, NULL,
                     LLVM_VALUES(const_i32(module, (uint64_t)traps)));
}

// Unlike a device's module, this one has inline functions that must stay as they are.
static bool link_checks(LLVMModuleRef module) {
  if (!find_symbol(module, START_TRAPS) && !find_symbol(module, SUBSCRIPT_CHECK))
    return true;
  LlvmValues functions = functions_of(module), shared = {0};
  VEC_FOR_EACH (function, functions) {
    if (LLVMGetLinkage(function) != LLVMLinkOnceODRLinkage)
      continue;
    vec_push(&shared, function);
    LLVMSetLinkage(function, LLVMWeakODRLinkage);
  }
  bool is_linked = link_library(
      module, open_bitcode(LLVMGetModuleContext(module), installed_path("lib/gangway/host.bc")));
  VEC_FOR_EACH (function, shared)
    LLVMSetLinkage(function, LLVMLinkOnceODRLinkage);
  return is_linked;
}

// Clang marks its own functions, and leaves out those that the source exempts.
static void mark_for_sanitizer(LLVMModuleRef module, const char *kind, Language language) {
  LlvmValues functions = functions_of(module);
  const char *mark = format("sanitize_%s", kind);
  VEC_FOR_EACH (function, functions) {
    bool is_region = string_attribute(function, REGION_MARK);
    if (!LLVMIsDeclaration(function) && (language == LANGUAGE_FORTRAN || is_region))
      add_attribute(function, mark);
    // It is inlined into the function that unpacks its arguments.
    LlvmValues calls = is_region ? calls_of(function) : (LlvmValues){0};
    VEC_FOR_EACH (call, calls)
      add_attribute(function_holding(call), mark);
  }
}

LLVMModuleRef finish_host_code(LLVMModuleRef module, const Options *options, const Source *source) {
  static const char *const sanitizers[] = {"thread", "address"};
  for (int i = 0; i < COUNT_OF(sanitizers); i++)
    if (sanitizes(options, sanitizers[i]))
      mark_for_sanitizer(module, sanitizers[i], source->language);
  if (options->traps)
    start_traps(module, options->traps);
  constrain_floating_point(module, is_strict(options));
  if (!link_checks(module))
    return NULL;
  return options->coverage ? name_coverage_files(module, auxiliary_base(options, source->path))
                           : module;
}
