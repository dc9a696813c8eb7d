// Inlining across files. An object whose regions call routines of other files, or that defines such
// routines, also carries that code as bitcode, in a section that the linker concatenates. After a
// link we read the section, which holds just the objects that the linker chose, and each target
// compiles its parts together.
#include "link/image.h"

#include "support/files.h"
#include "llvm/data.h"

#include <string.h>

static const char SECTION[] = "gangway_bitcode";
enum { RECORD_ALIGNMENT = 8 };
enum { NEEDS_JOINING = 1, HAS_LINE_INFO = 2, HAS_VECTOR_LIBM = 4 };

// The bitcode follows, then zeros up to the alignment.
typedef struct {
  uint32_t version; // GW_ABI_VERSION
  uint32_t devices; // those of its target
  uint32_t flags;
  uint32_t compute_capability; // 0 for the default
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

void embed_bitcode(LLVMModuleRef host, const TargetCode *code) {
  const TargetOptions *options = code->file->options;
  uint32_t flags = (code->needs_joining ? NEEDS_JOINING : 0) |
                   (options->line_info ? HAS_LINE_INFO : 0) |
                   (options->vector_libm ? HAS_VECTOR_LIBM : 0);
  RecordHeader header = {GW_ABI_VERSION, code->target->devices, flags,
                         (uint32_t)options->compute_capability, LLVMGetBufferSize(code->bitcode)};
  size_t size = sizeof header + padded(header.bytes);
  char *bytes = arena_alloc(size);
  memcpy(bytes, &header, sizeof header);
  memcpy(bytes + sizeof header, LLVMGetBufferStart(code->bitcode), header.bytes);
  LLVMDisposeMemoryBuffer(code->bitcode);
  LLVMValueRef record = add_bytes(host, "gw.bitcode", bytes, size);
  LLVMSetSection(record, SECTION);
  LLVMSetAlignment(record, RECORD_ALIGNMENT);
  append_to_array(host, "llvm.used", record);
}

// Returns none if one is of another version. The files' own code is right without joining.
static Records split_records(const char *bytes, uint64_t size) {
  Records records = {0};
  for (uint64_t at = 0; at + sizeof(RecordHeader) <= size;) {
    Record record;
    memcpy(&record.header, bytes + at, sizeof record.header);
    at += sizeof record.header;
    if (record.header.version != GW_ABI_VERSION || record.header.bytes > size - at)
      return (Records){0};
    record.bitcode = arena_copy(bytes + at, record.header.bytes);
    at += padded(record.header.bytes);
    vec_push(&records, record);
  }
  return records;
}

static void read_records(LLVMBinaryRef binary, void *records) {
  LLVMSectionIteratorRef section = LLVMObjectFileCopySectionIterator(binary);
  for (; section && !LLVMObjectFileIsSectionIteratorAtEnd(binary, section);
       LLVMMoveToNextSection(section)) {
    const char *name = LLVMGetSectionName(section);
    if (name && equals(name, SECTION))
      *(Records *)records =
          split_records(LLVMGetSectionContents(section), LLVMGetSectionSize(section));
  }
  LLVMDisposeSectionIterator(section);
}

// None unless one of them needs the others.
static Records records_of(const Target *target, Records all) {
  Records records = {0};
  bool is_needed = false;
  VEC_FOR_EACH (record, all) {
    if (record.header.devices != target->devices)
      continue;
    is_needed |= record.header.flags & NEEDS_JOINING;
    vec_push(&records, record);
  }
  return is_needed ? records : (Records){0};
}

// What suits every file.
static TargetOptions joint_options(Records records) {
  TargetOptions options = {.devices = records.items[0].header.devices, .vector_libm = true};
  VEC_FOR_EACH (record, records) {
    if ((int)record.header.compute_capability > options.compute_capability)
      options.compute_capability = (int)record.header.compute_capability;
    options.line_info |= (record.header.flags & HAS_LINE_INFO) != 0;
    options.vector_libm &= (record.header.flags & HAS_VECTOR_LIBM) != 0;
  }
  return options;
}

static JoinedParts read_parts(Records records) {
  LLVMContextRef context = create_llvm_context();
  JoinedParts parts = {0};
  VEC_FOR_EACH (record, records) {
    LLVMModuleRef module = parse_llvm(context, record.bitcode, record.header.bytes);
    if (!module)
      return (JoinedParts){0};
    vec_push(&parts, (JoinedPart){module, record.header.flags & NEEDS_JOINING});
  }
  return parts;
}

static JoinedCode join_target(const Target *target, Records records, const char *program,
                              const char *listing) {
  JoinedCode joined = {.options = joint_options(records)};
  DeviceCode code = {.file = {.options = &joined.options}};
  TargetCode *own = add_target(&code, target);
  JoinedParts parts = read_parts(records);
  joined.module = parts.count ? target->join(own, parts) : NULL;
  write_listing(own, listing);
  if (joined.module && target->describe_image)
    emit_image(joined.module, &code, path_base(program), GW_IMAGE_LINKED);
  return joined;
}

JoinedCodes join_device_code(const char *program, const char *listing) {
  Records all = {0};
  inspect_binary(program, read_records, &all);
  JoinedCodes codes = {0};
  Targets targets = all_targets();
  VEC_FOR_EACH (target, targets) {
    Records records = records_of(target, all);
    JoinedCode joined =
        records.count ? join_target(target, records, program, listing) : (JoinedCode){0};
    if (joined.module)
      vec_push(&codes, joined);
  }
  return codes;
}
