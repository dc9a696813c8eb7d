// The row for the host's own cores. Their code stays in the host's module. A region that calls
// routines of other files is compiled a second time when the program is linked, with those inlined,
// and that copy takes the place of the first, which is weak.
#include "target/device.h"

#include "llvm/libm.h"

#include <llvm-c/BitWriter.h>
#include <llvm-c/Comdat.h>

static bool is_region(LLVMValueRef function) {
  return string_attribute(function, REGION_MARK) != NULL;
}

static LlvmValues regions_of(LLVMModuleRef module) {
  LlvmValues functions = functions_of(module), regions = {0};
  VEC_FOR_EACH (function, functions)
    if (is_region(function))
      vec_push(&regions, function);
  return regions;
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
static void free_regions_from_errno(LLVMModuleRef module) {
  LlvmValues functions = regions_of(module);
  Map in_region = {0};
  VEC_FOR_EACH (function, functions)
    set_add(&in_region, function);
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

// Lets the joined code name a symbol that the file defines, and returns that name.
static const char *publish(LLVMValueRef symbol, const DeviceFile *file) {
  if (is_local_symbol(symbol)) {
    llvm_rename(symbol, format("%s.%s", llvm_name(symbol), file->id));
    LLVMSetLinkage(symbol, LLVMExternalLinkage);
    LLVMSetVisibility(symbol, LLVMHiddenVisibility);
  } else if (LLVMGetLinkage(symbol) == LLVMLinkOnceODRLinkage) {
    LLVMSetLinkage(symbol, LLVMWeakODRLinkage);
  } else if (LLVMGetLinkage(symbol) == LLVMLinkOnceAnyLinkage) {
    LLVMSetLinkage(symbol, LLVMWeakAnyLinkage);
  }
  return llvm_name(symbol);
}

// The regions from which calls lead to another file.
static LlvmValues open_regions(LLVMModuleRef host) {
  LlvmValues functions = functions_of(host), reaching = {0}, regions = {0};
  Map seen = {0};
  VEC_FOR_EACH (function, functions)
    if (is_imported(function))
      vec_push(&reaching, function);
  VEC_FOR_EACH (function, reaching) {
    LlvmValues calls = is_region(function) ? (LlvmValues){0} : calls_of(function);
    VEC_FOR_EACH (call, calls)
      if (set_add(&seen, function_holding(call)))
        vec_push(&reaching, function_holding(call));
    if (is_region(function))
      vec_push(&regions, function);
  }
  return regions;
}

static bool is_offered(LLVMValueRef function) {
  return is_exported(function) && !is_replaceable(function);
}

static void keep_only_roots(LLVMModuleRef copy, const Map *open) {
  LlvmValues functions = functions_of(copy);
  VEC_FOR_EACH (function, functions) {
    if (LLVMIsDeclaration(function))
      continue;
    LLVMSetComdat(function, NULL);
    if (is_offered(function))
      LLVMSetLinkage(function, LLVMWeakODRLinkage);
    else if (is_replaceable(function))
      drop_body(function);
    else if (!set_has(open, llvm_name(function)))
      make_internal(function);
  }
  run_llvm_passes(copy, "globaldce", NULL);
}

// A copy will do for a function or constant, unless its address can be told from the original's.
static bool needs_original(LLVMValueRef symbol) {
  if (LLVMIsDeclaration(symbol))
    return true;
  if (!is_local_symbol(symbol) || LLVMGetUnnamedAddress(symbol) == LLVMGlobalUnnamedAddr)
    return false;
  return !LLVMIsAFunction(symbol) || is_address_taken(symbol);
}

static void refer_to_originals(LlvmValues symbols, LLVMModuleRef host, const DeviceFile *file) {
  VEC_FOR_EACH (symbol, symbols) {
    LLVMValueRef original = find_symbol(host, llvm_name(symbol));
    if (!original || !needs_original(symbol))
      continue;
    llvm_rename(symbol, publish(original, file));
    if (!LLVMIsDeclaration(symbol))
      LLVMSetLinkage(symbol, LLVMAvailableExternallyLinkage);
    LLVMSetVisibility(symbol, LLVMGetVisibility(original));
  }
}

static bool offers_routines(LLVMModuleRef host) {
  LlvmValues functions = functions_of(host);
  VEC_FOR_EACH (function, functions)
    if (is_offered(function))
      return true;
  return false;
}

static void save_for_joining(TargetCode *code, LLVMModuleRef host) {
  mark_routines(host, code->file->routines, code->target->form);
  LlvmValues regions = open_regions(host);
  if (!regions.count && !offers_routines(host))
    return;
  Map open = {0};
  VEC_FOR_EACH (region, regions)
    set_add(&open, publish(region, code->file));
  LLVMModuleRef copy = detached_copy(host);
  keep_only_roots(copy, &open);
  refer_to_originals(functions_of(copy), host, code->file);
  refer_to_originals(variables_of(copy), host, code->file);
  VEC_FOR_EACH (region, regions)
    LLVMSetLinkage(region, LLVMWeakAnyLinkage);
  code->bitcode = LLVMWriteBitcodeToMemoryBuffer(copy);
  code->needs_joining = regions.count;
  LLVMDisposeModule(copy);
}

// Each is called by the function that unpacks its arguments. Inlined late, it would be optimised
// both before and after.
static void inline_regions_early(LLVMModuleRef host) {
  LlvmValues regions = regions_of(host);
  VEC_FOR_EACH (region, regions)
    if (is_local_symbol(region) && has_one_use(region) && !has_attribute(region, "noinline"))
      add_attribute(region, "alwaysinline");
}

static int count_accesses(LLVMBasicBlockRef block) {
  int count = 0;
  for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at))
    count += LLVMIsALoadInst(at) || LLVMIsAStoreInst(at);
  return count;
}

// LLVM's analysis of a loop compares all its accesses in pairs, unless it meets something that it
// cannot see into. This is such a thing, and no instruction comes of it.
static void add_opaque_step(LLVMBasicBlockRef block) {
  enum { ONLY_INACCESSIBLE_MEMORY = 3 << 2 };
  LLVMBuilderRef builder = llvm_builder_before(LLVMGetBasicBlockTerminator(block));
  LLVMContextRef context = LLVMGetValueContext(LLVMBasicBlockAsValue(block));
  LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(context), NULL, 0, false);
  LLVMValueRef nothing =
      LLVMGetInlineAsm(type, "", 0, "", 0, true, false, LLVMInlineAsmDialectATT, false);
  LLVMAddCallSiteAttribute(
      LLVMBuildCall2(builder, type, nothing, NULL, 0, ""), WHOLE_FUNCTION,
      LLVMCreateEnumAttribute(context, attribute_kind("memory"), ONLY_INACCESSIBLE_MEMORY));
}

static void shield_huge_blocks(LLVMModuleRef host) {
  enum { MOST_ACCESSES = 512 };
  LlvmValues regions = regions_of(host);
  VEC_FOR_EACH (region, regions)
    for (LLVMBasicBlockRef b = LLVMGetFirstBasicBlock(region); b; b = LLVMGetNextBasicBlock(b))
      if (count_accesses(b) > MOST_ACCESSES)
        add_opaque_step(b);
}

static void adjust_host(TargetCode *code, LLVMModuleRef host) {
  free_regions_from_errno(host);
  if (!code->file->options->optimises_host)
    return;
  shield_huge_blocks(host);
  if (code->file->options->may_recompile_host)
    save_for_joining(code, host);
  inline_regions_early(host);
}

// Files may be built for different processors, which only LLVM's own inliner takes into account.
static bool uses_processor_intrinsics(LLVMModuleRef module) {
  LlvmValues functions = functions_of(module);
  VEC_FOR_EACH (function, functions)
    if (starts_with(llvm_name(function), "llvm.x86.") ||
        starts_with(llvm_name(function), "llvm.aarch64."))
      return true;
  return false;
}

// The files still define their routines. Here the regions get copies of their own.
static LLVMModuleRef join(TargetCode *code, JoinedParts parts) {
  (void)code;
  LLVMModuleRef module = link_parts(parts);
  if (!module)
    return NULL;
  bool has_routine = false;
  LlvmValues functions = functions_of(module);
  VEC_FOR_EACH (function, functions) {
    if (!is_exported(function))
      continue;
    has_routine |= LLVMGetFirstUse(function) != NULL;
    LLVMSetLinkage(function, is_address_taken(function) ? LLVMAvailableExternallyLinkage
                                                        : LLVMInternalLinkage);
  }
  if (!has_routine || !run_llvm_passes(module, "globaldce", NULL))
    return NULL;
  if (!uses_processor_intrinsics(module))
    mark_for_inlining(module);
  run_llvm_passes(module, "always-inline", NULL);
  free_regions_from_errno(module);
  return module;
}

const Target cpu_target = {.form = "cpu",
                           .devices = GW_FOR_MULTICORE | GW_FOR_HOST,
                           .adjust_host = adjust_host,
                           .join = join};
