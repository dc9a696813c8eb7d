// Writes the records of gangway/abi.h that tell the runtime what an object file holds, and the
// constructor that registers them.
#include "link/device.h"

#include "gangway/abi.h"

// The records below list their fields in order, so a change to the header must come here too.
_Static_assert(sizeof(GwGlobal) == 48 && sizeof(GwKernel) == 48 && sizeof(GwImage) == 72,
               "a record of gangway/abi.h has changed");

static const char GLOBALS[] = "gw.globals", PROMISED_IMAGE[] = "gw.promised_image";

typedef struct {
  LLVMModuleRef module;
  LLVMContextRef context;
  LLVMTypeRef pointer;
  LLVMValueRef null, image, globals;
  const DeviceCode *code;
} Writer;

static LLVMValueRef number(const Writer *writer, unsigned bits, uint64_t value) {
  return LLVMConstInt(LLVMIntTypeInContext(writer->context, bits), value, false);
}

static LLVMValueRef string_or_null(const Writer *writer, const char *text) {
  return text ? add_string(writer->module, text) : writer->null;
}

#define RECORD(writer, ...)                                                                        \
  LLVMConstStructInContext((writer)->context, (LLVMValueRef[]){__VA_ARGS__},                       \
                           sizeof((LLVMValueRef[]){__VA_ARGS__}) / sizeof(LLVMValueRef), false)

static LLVMValueRef add_data(const Writer *writer, const char *name, LLVMValueRef value) {
  LLVMValueRef variable = LLVMAddGlobal(writer->module, LLVMTypeOf(value), name);
  LLVMSetInitializer(variable, value);
  LLVMSetAlignment(variable, sizeof(void *));
  make_internal(variable);
  return variable;
}

static LLVMValueRef add_table(const Writer *writer, const char *name, LlvmValues items) {
  if (!items.count)
    return writer->null;
  return add_data(writer, name,
                  LLVMConstArray2(LLVMTypeOf(items.items[0]), items.items, (uint64_t)items.count));
}

static LLVMValueRef add_cubin(const Writer *writer) {
  const DeviceCode *code = writer->code;
  if (!code->cubin)
    return writer->null;
  LLVMValueRef cubin =
      add_data(writer, "gw.cubin",
               LLVMConstStringInContext2(writer->context, code->cubin, code->cubin_bytes, true));
  LLVMSetGlobalConstant(cubin, true);
  return cubin;
}

// sim's code declares the slot if it uses it.
static LLVMValueRef define_sim_slot(const Writer *writer, const DeviceGlobal *global) {
  LLVMValueRef slot = LLVMGetNamedGlobal(writer->module, sim_slot_name(global));
  if (!slot)
    return writer->null;
  LLVMSetInitializer(slot, writer->null);
  make_internal(slot);
  return slot;
}

static LLVMValueRef global_record(const Writer *writer, const DeviceGlobal *global) {
  return RECORD(writer, add_string(writer->module, global->source_name),
                LLVMGetNamedGlobal(writer->module, global->symbol),
                number(writer, 64, global->bytes), add_string(writer->module, global->slot),
                define_sim_slot(writer, global),
                number(writer, 64, global->written ? GW_GLOBAL_WRITTEN : 0));
}

// Host code names a kernel by its function, which the record now replaces.
static void replace_kernel(const Writer *writer, const Kernel *kernel) {
  LlvmValues globals = {0};
  VEC_FOR_EACH (global, kernel->globals) {
    LLVMValueRef offset = number(writer, 64, (uint64_t)global->index * sizeof(GwGlobal));
    vec_push(&globals,
             LLVMConstGEP2(LLVMInt8TypeInContext(writer->context), writer->globals, &offset, 1));
  }
  LLVMValueRef entry = LLVMGetNamedFunction(writer->module, sim_entry_name(kernel));
  if (entry)
    make_internal(entry);
  LLVMValueRef record =
      RECORD(writer, writer->image, add_string(writer->module, kernel->symbol),
             entry ? entry : writer->null, add_table(writer, "gw.kernel_globals", globals),
             number(writer, 32, (uint64_t)globals.count),
             number(writer, 32, kernel->calls_out ? GW_KERNEL_CALLS_OUT : 0), writer->null);
  LLVMValueRef function = LLVMGetNamedFunction(writer->module, kernel->symbol);
  LLVMReplaceAllUsesWith(function, add_data(writer, format("%s.kernel", kernel->symbol), record));
  LLVMDeleteFunction(function);
}

// Adds to `list`, the constructors or destructors, a function that passes the image to `callee`.
static void add_registration(const Writer *writer, const char *list, const char *callee) {
  LLVMTypeRef nothing = LLVMVoidTypeInContext(writer->context);
  LLVMTypeRef pointer = writer->pointer;
  LLVMValueRef function = LLVMAddFunction(writer->module, format("%s.image", callee),
                                          LLVMFunctionType(nothing, NULL, 0, false));
  make_internal(function);
  LLVMBuilderRef builder = llvm_builder_at_entry(function);
  LLVMValueRef image = writer->image;
  build_call_to(
      builder,
      declare_function(writer->module, callee, LLVMFunctionType(nothing, &pointer, 1, false)),
      &image);
  LLVMBuildRetVoid(builder);
  append_to_array(writer->module, list,
                  RECORD(writer, number(writer, 32, GW_REGISTER_PRIORITY), function, writer->null));
}

static LLVMValueRef declare_byte(const Writer *writer, const char *name) {
  LLVMValueRef variable = LLVMGetNamedGlobal(writer->module, name);
  return variable ? variable
                  : LLVMAddGlobal(writer->module, LLVMInt8TypeInContext(writer->context), name);
}

// A symbol stands for each routine's GPU code. So any linker takes the archive members that only
// kernels need, and refuses a program that lacks a routine.
static void add_routine_symbols(const Writer *writer) {
  static const char pattern[] = "%s.routine_for_gpu";
  VEC_FOR_EACH (name, writer->code->exports) {
    LLVMValueRef symbol = declare_byte(writer, format(pattern, name));
    LLVMSetInitializer(symbol, number(writer, 8, 0));
    LLVMSetGlobalConstant(symbol, true);
    LLVMSetLinkage(symbol, LLVMWeakAnyLinkage);
  }
  LlvmValues needed = {0};
  VEC_FOR_EACH (name, writer->code->imports)
    vec_push(&needed, declare_byte(writer, format(pattern, name)));
  if (needed.count)
    append_to_array(writer->module, "llvm.used", add_table(writer, "gw.imports", needed));
}

static Writer begin_writing(LLVMModuleRef host, const DeviceCode *code) {
  Writer writer = {.module = host, .context = LLVMGetModuleContext(host), .code = code};
  writer.pointer = LLVMPointerTypeInContext(writer.context, 0);
  writer.null = LLVMConstNull(writer.pointer);
  return writer;
}

// Until emit_image(), the image and the table of variables are external, which the optimiser
// respects.
void emit_records(LLVMModuleRef host, const DeviceCode *code) {
  Writer writer = begin_writing(host, code);
  writer.image = declare_byte(&writer, PROMISED_IMAGE);
  LlvmValues globals = {0};
  VEC_FOR_EACH (global, code->globals)
    vec_push(&globals, global_record(&writer, global));
  writer.globals = add_table(&writer, GLOBALS, globals);
  if (globals.count)
    LLVMSetLinkage(writer.globals, LLVMExternalLinkage);
  VEC_FOR_EACH (kernel, code->kernels)
    replace_kernel(&writer, kernel);
}

void emit_image(LLVMModuleRef host, const DeviceCode *code, const char *source, uint32_t flags) {
  Writer writer = begin_writing(host, code);
  LLVMValueRef globals = LLVMGetNamedGlobal(host, GLOBALS),
               promise = LLVMGetNamedGlobal(host, PROMISED_IMAGE);
  if (globals)
    make_internal(globals);
  if (code->allocates)
    flags |= GW_IMAGE_ALLOCATES;
  LLVMValueRef unit = declare_byte(&writer, "__dso_handle");
  LLVMSetVisibility(unit, LLVMHiddenVisibility);
  LLVMValueRef record = RECORD(
      &writer, number(&writer, 32, GW_ABI_VERSION), number(&writer, 32, code->options->devices),
      number(&writer, 32, flags), number(&writer, 32, globals ? (uint64_t)code->globals.count : 0),
      globals ? globals : writer.null, unit, add_string(host, source),
      string_or_null(&writer, code->ptx), add_cubin(&writer),
      number(&writer, 64, code->stack_bytes), writer.null);
  writer.image = add_data(&writer, "gw.image", record);
  if (promise) {
    LLVMReplaceAllUsesWith(promise, writer.image);
    LLVMDeleteGlobal(promise);
  }
  add_routine_symbols(&writer);
  add_registration(&writer, "llvm.global_ctors", "__gw_register");
  add_registration(&writer, "llvm.global_dtors", "__gw_unregister");
}
