// Inlining across files. An object whose GPU code calls or defines routines also carries that code
// as bitcode, in a section that the linker concatenates. After a link we read the section, which
// holds just the objects that the linker chose, and compile them together.
#include "link/device.h"

#include "gangway/abi.h"
#include "support/files.h"

#include <llvm-c/Linker.h>
#include <llvm-c/Object.h>

#include <string.h>

static const char SECTION[] = "gangway_bitcode";
enum { RECORD_VERSION = 1, RECORD_ALIGNMENT = 8 };

// The bitcode follows, then zeros up to the alignment.
typedef struct {
  uint32_t version;
  uint16_t compute_capability; // 0 for the default
  uint16_t has_imports;
  uint64_t bytes;
} RecordHeader;

typedef struct {
  RecordHeader header;
  const char *bitcode;
} Record;
typedef VEC(Record) Records;

static uint64_t padded(uint64_t bytes) {
  return (bytes + RECORD_ALIGNMENT - 1) / RECORD_ALIGNMENT * RECORD_ALIGNMENT;
}

void embed_bitcode(LLVMModuleRef host, const DeviceCode *code) {
  RecordHeader header = {RECORD_VERSION, (uint16_t)code->options->compute_capability,
                         code->imports.count > 0, LLVMGetBufferSize(code->bitcode)};
  size_t size = sizeof header + padded(header.bytes);
  char *bytes = arena_alloc(size);
  memcpy(bytes, &header, sizeof header);
  memcpy(bytes + sizeof header, LLVMGetBufferStart(code->bitcode), header.bytes);
  LLVMValueRef value = LLVMConstStringInContext2(LLVMGetModuleContext(host), bytes, size, true);
  LLVMValueRef record = LLVMAddGlobal(host, LLVMTypeOf(value), "gw.bitcode");
  LLVMSetInitializer(record, value);
  LLVMSetGlobalConstant(record, true);
  LLVMSetSection(record, SECTION);
  LLVMSetAlignment(record, RECORD_ALIGNMENT);
  make_internal(record);
  append_to_array(host, "llvm.used", record);
}

// Returns none if one is of a later version; the runtime then joins the files' PTX instead.
static Records split_records(const char *bytes, uint64_t size) {
  Records records = {0};
  for (uint64_t at = 0; at + sizeof(RecordHeader) <= size;) {
    Record record;
    memcpy(&record.header, bytes + at, sizeof record.header);
    at += sizeof record.header;
    if (record.header.version != RECORD_VERSION || record.header.bytes > size - at)
      return (Records){0};
    record.bitcode = arena_copy(bytes + at, record.header.bytes);
    at += padded(record.header.bytes);
    vec_push(&records, record);
  }
  return records;
}

static Records read_records(const char *program, LLVMContextRef context) {
  Records records = {0};
  LLVMMemoryBufferRef file;
  char *message = NULL;
  if (LLVMCreateMemoryBufferWithContentsOfFile(program, &file, &message)) {
    diag_error(NO_LOC, "cannot read '%s': %s", program, message);
    LLVMDisposeMessage(message);
    return records;
  }
  LLVMBinaryRef binary = LLVMCreateBinary(file, context, &message);
  LLVMSectionIteratorRef section = binary ? LLVMObjectFileCopySectionIterator(binary) : NULL;
  for (; section && !LLVMObjectFileIsSectionIteratorAtEnd(binary, section);
       LLVMMoveToNextSection(section)) {
    const char *name = LLVMGetSectionName(section);
    if (name && equals(name, SECTION))
      records = split_records(LLVMGetSectionContents(section), LLVMGetSectionSize(section));
  }
  LLVMDisposeSectionIterator(section);
  LLVMDisposeBinary(binary);
  LLVMDisposeMessage(message);
  LLVMDisposeMemoryBuffer(file);
  return records;
}

// The kernels of a file that imports nothing are complete in its own PTX.
static LLVMModuleRef read_module(const Record *record, LLVMContextRef context) {
  LLVMModuleRef module = parse_llvm(context, record->bitcode, record->header.bytes);
  if (!module)
    return NULL;
  LlvmValues functions = functions_of(module);
  VEC_FOR_EACH (function, functions) {
    if (is_kernel(function) && !record->header.has_imports)
      LLVMDeleteFunction(function);
  }
  return module;
}

// Returns false if a routine is in none of the files, and so in a shared library.
static bool close_module(LLVMModuleRef module) {
  LlvmValues functions = functions_of(module);
  VEC_FOR_EACH (function, functions) {
    if (is_imported(function))
      return false;
    if (is_exported(function))
      make_internal(function);
  }
  return true;
}

LLVMModuleRef join_device_code(const char *program, LLVMContextRef context, const char **ptx) {
  Records records = read_records(program, context);
  LinkOptions options = {.devices = GW_FOR_NVIDIA};
  bool needed = false;
  VEC_FOR_EACH (record, records) {
    needed |= record.header.has_imports;
    if (record.header.compute_capability > options.compute_capability)
      options.compute_capability = record.header.compute_capability;
  }
  LLVMModuleRef joined = NULL;
  for (int i = 0; needed && i < records.count; i++) {
    LLVMModuleRef module = read_module(&records.items[i], context);
    if (!module || (joined && LLVMLinkModules2(joined, module)))
      return NULL;
    joined = joined ? joined : module;
  }
  if (!joined || !close_module(joined))
    return NULL;
  DeviceCode code = {.options = &options};
  if (!compile_joined_module(joined, &code))
    return NULL;
  *ptx = code.ptx;
  LLVMModuleRef host = LLVMModuleCreateWithNameInContext("device code", context);
  target_host(host);
  emit_image(host, &code, path_base(program), GW_IMAGE_LINKED);
  return host;
}
