// Writes the records of gangway/abi/image.h that tell the runtime what an object file holds, and
// the constructor that registers them.
#include "link/image.h"

#include "llvm/data.h"

// The records below list their fields in order, so a change to the header must come here too.
_Static_assert(sizeof(GwGlobal) == 64 && sizeof(GwKernel) == 72 && sizeof(GwImage) == 80,
               "a record of gangway/abi/image.h has changed");

static const char GLOBALS[] = "gw.globals", PROMISED_IMAGE[] = "gw.promised_image";

typedef struct {
  LLVMValueRef of[GW_CODE_KINDS];
} Codes;

static LLVMValueRef codes_field(LLVMModuleRef host, Codes codes) {
  for (int i = 0; i < GW_CODE_KINDS; i++)
    codes.of[i] = address_or_null(host, codes.of[i]);
  return LLVMConstArray2(pointer_type_in(host), codes.of, GW_CODE_KINDS);
}

static LLVMValueRef declare_byte(LLVMModuleRef host, const char *name) {
  LLVMValueRef variable = LLVMGetNamedGlobal(host, name);
  return variable ? variable
                  : LLVMAddGlobal(host, LLVMInt8TypeInContext(LLVMGetModuleContext(host)), name);
}

static LLVMValueRef global_record(LLVMModuleRef host, const DeviceCode *code,
                                  const DeviceGlobal *global) {
  Codes codes = {0};
  VEC_FOR_EACH (each, code->targets)
    if (each->target->describe_global)
      codes.of[each->target->code_kind] = each->target->describe_global(global, host);
  return CONST_RECORD(host, add_string(host, global->source_name),
                      LLVMGetNamedGlobal(host, global->symbol), const_i64(host, global->bytes),
                      const_i64(host, global->written ? GW_GLOBAL_WRITTEN : 0),
                      codes_field(host, codes));
}

static LLVMValueRef reached_globals(LLVMModuleRef host, const Kernel *kernel) {
  LLVMTypeRef byte = LLVMInt8TypeInContext(LLVMGetModuleContext(host));
  LlvmValues globals = {0};
  VEC_FOR_EACH (global, kernel->globals) {
    LLVMValueRef offset = const_i64(host, (uint64_t)global->index * sizeof(GwGlobal));
    vec_push(&globals, LLVMConstGEP2(byte, LLVMGetNamedGlobal(host, GLOBALS), &offset, 1));
  }
  return add_table(host, "gw.kernel_globals", globals);
}

// Host code names a kernel by its function, which the record now replaces.
static void replace_kernel(LLVMModuleRef host, const DeviceCode *code, const Kernel *kernel) {
  Codes codes = {0};
  VEC_FOR_EACH (each, code->targets)
    if (each->target->describe_kernel)
      codes.of[each->target->code_kind] = each->target->describe_kernel(kernel, host);
  LLVMValueRef record =
      CONST_RECORD(host, declare_byte(host, PROMISED_IMAGE), add_string(host, kernel->symbol),
                   reached_globals(host, kernel), const_i32(host, (uint64_t)kernel->globals.count),
                   const_i32(host, kernel->calls_out ? GW_KERNEL_CALLS_OUT : 0),
                   codes_field(host, codes), address_or_null(host, NULL));
  LLVMValueRef function = LLVMGetNamedFunction(host, kernel->symbol);
  LLVMReplaceAllUsesWith(function, add_data(host, format("%s.kernel", kernel->symbol), record));
  LLVMDeleteFunction(function);
}

// Adds to `list`, the constructors or destructors, a function that passes the image to `callee`.
static void add_registration(LLVMValueRef image, const char *list, const char *callee) {
  LLVMModuleRef host = LLVMGetGlobalParent(image);
  LLVMTypeRef nothing = LLVMVoidTypeInContext(LLVMGetModuleContext(host));
  LLVMValueRef function =
      LLVMAddFunction(host, format("%s.image", callee), LLVMFunctionType(nothing, NULL, 0, false));
  make_internal(function);
  LLVMBuilderRef builder = llvm_builder_at_entry(function);
  build_call_named(builder, callee, NULL, LLVM_VALUES(image));
  LLVMBuildRetVoid(builder);
  append_to_array(host, list,
                  CONST_RECORD(host, const_i32(host, GW_REGISTER_PRIORITY), function,
                               address_or_null(host, NULL)));
}

// A symbol stands for each routine's embedded code. So any linker takes the archive members that
// only kernels need, and refuses a program that lacks a routine.
static void add_routine_symbols(LLVMModuleRef host, const TargetCode *code) {
  VEC_FOR_EACH (name, code->exports) {
    LLVMValueRef symbol = declare_byte(host, routine_symbol(code->target, name));
    LLVMSetInitializer(symbol, LLVMConstNull(LLVMGlobalGetValueType(symbol)));
    LLVMSetGlobalConstant(symbol, true);
    LLVMSetLinkage(symbol, LLVMWeakAnyLinkage);
  }
  LlvmValues needed = {0};
  VEC_FOR_EACH (name, code->imports)
    vec_push(&needed, declare_byte(host, routine_symbol(code->target, name)));
  if (needed.count)
    append_to_array(host, "llvm.used", add_table(host, "gw.imports", needed));
}

// Until emit_image(), the image and the table of variables are external, which the optimiser
// respects.
void emit_records(LLVMModuleRef host, const DeviceCode *code) {
  LlvmValues globals = {0};
  VEC_FOR_EACH (global, code->file.globals)
    vec_push(&globals, global_record(host, code, global));
  if (globals.count)
    LLVMSetLinkage(add_table(host, GLOBALS, globals), LLVMExternalLinkage);
  VEC_FOR_EACH (kernel, code->file.kernels)
    replace_kernel(host, code, kernel);
}

static LLVMValueRef image_record(LLVMModuleRef host, const DeviceCode *code, const char *source,
                                 uint32_t flags) {
  Codes codes = {0};
  VEC_FOR_EACH (each, code->targets)
    if (each->target->describe_image)
      codes.of[each->target->code_kind] = each->target->describe_image(each, host);
  LLVMValueRef globals = LLVMGetNamedGlobal(host, GLOBALS);
  if (globals)
    make_internal(globals);
  LLVMValueRef unit = declare_byte(host, "__dso_handle");
  LLVMSetVisibility(unit, LLVMHiddenVisibility);
  return CONST_RECORD(host, const_i32(host, GW_ABI_VERSION),
                      const_i32(host, code->file.options->devices), const_i32(host, flags),
                      const_i32(host, (uint64_t)code->file.globals.count),
                      address_or_null(host, globals), unit, add_string(host, source),
                      codes_field(host, codes), address_or_null(host, NULL));
}

void emit_image(LLVMModuleRef host, const DeviceCode *code, const char *source, uint32_t flags) {
  LLVMValueRef image = add_data(host, "gw.image", image_record(host, code, source, flags));
  LLVMValueRef promise = LLVMGetNamedGlobal(host, PROMISED_IMAGE);
  if (promise) {
    LLVMReplaceAllUsesWith(promise, image);
    LLVMDeleteGlobal(promise);
  }
  VEC_FOR_EACH (each, code->targets)
    add_routine_symbols(host, each);
  add_registration(image, "llvm.global_ctors", GW_REGISTER_SYMBOL);
  add_registration(image, "llvm.global_dtors", GW_UNREGISTER_SYMBOL);
}
