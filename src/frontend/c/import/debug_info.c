// The C API has few getters for debug information, so this reads nodes' operands by position.
#include "frontend/c/import/debug_info.h"

#include "dialect/llvm/types.h"

#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>

enum {
  TAG_ARRAY = 0x01,
  TAG_CLASS = 0x02,
  TAG_ENUMERATION = 0x04,
  TAG_MEMBER = 0x0d,
  TAG_POINTER = 0x0f,
  TAG_REFERENCE = 0x10,
  TAG_TYPEDEF = 0x16,
  TAG_BASE = 0x24,
  TAG_CONST = 0x26,
  TAG_VOLATILE = 0x35,
  TAG_RESTRICT = 0x37,
  TAG_RVALUE_REFERENCE = 0x42,
  TAG_ATOMIC = 0x47,
};

// Operand positions in LLVM 22.
enum { VARIABLE_NAME = 1, VARIABLE_BASE = 3, NODE_NAME = 2, TYPE_BASE = 5, TYPE_ELEMENTS = 6 };

static unsigned tag_of(DebugNode node) {
  return node ? LLVMGetDINodeTag(LLVMValueAsMetadata(node)) : 0;
}

static DebugNode operand(DebugNode node, int index) {
  return node && index < LLVMGetNumOperands(node) ? LLVMGetOperand(node, (unsigned)index) : NULL;
}

static bool is_variable(DebugNode node) {
  LLVMMetadataKind kind = LLVMGetMetadataKind(LLVMValueAsMetadata(node));
  return kind == LLVMDILocalVariableMetadataKind || kind == LLVMDIGlobalVariableMetadataKind;
}

const char *debug_name(DebugNode node) {
  DebugNode name = node ? operand(node, is_variable(node) ? VARIABLE_NAME : NODE_NAME) : NULL;
  unsigned length = 0;
  const char *text = name ? LLVMGetMDString(name, &length) : NULL;
  return intern_bytes(text ? text : "", length);
}

static bool is_qualifier(unsigned tag) {
  return tag == TAG_TYPEDEF || tag == TAG_CONST || tag == TAG_VOLATILE || tag == TAG_RESTRICT ||
         tag == TAG_ATOMIC;
}

static DebugNode unqualified(DebugNode type) {
  while (is_qualifier(tag_of(type)))
    type = operand(type, TYPE_BASE);
  return type;
}

DebugNode debug_base_type(DebugNode node) {
  return node && is_variable(node) ? operand(node, VARIABLE_BASE)
                                   : operand(unqualified(node), TYPE_BASE);
}

bool debug_is_reference(DebugNode type) {
  unsigned tag = tag_of(unqualified(type));
  return tag == TAG_REFERENCE || tag == TAG_RVALUE_REFERENCE;
}

bool debug_is_unnamed_class(DebugNode type) {
  type = unqualified(type);
  return tag_of(type) == TAG_CLASS && !*debug_name(type);
}

DebugNode debug_member_at(DebugNode type, uint64_t bytes) {
  DebugNode members = operand(unqualified(type), TYPE_ELEMENTS);
  for (int i = 0; members && i < LLVMGetNumOperands(members); i++) {
    DebugNode member = operand(members, i);
    if (tag_of(member) == TAG_MEMBER &&
        LLVMDITypeGetOffsetInBits(LLVMValueAsMetadata(member)) == bytes * 8)
      return member;
  }
  return NULL;
}

const Type *debug_storage_type(DebugNode type) {
  type = unqualified(type);
  unsigned tag = tag_of(type);
  uint64_t bits = type ? LLVMDITypeGetSizeInBits(LLVMValueAsMetadata(type)) : 0;
  const char *name = debug_name(type);
  if (!bits)
    return NULL;
  if (tag == TAG_POINTER)
    return PTR;
  if (tag == TAG_BASE && has_word("float double", name))
    return type_float((int)bits);
  if ((tag == TAG_BASE || tag == TAG_ENUMERATION) && bits <= 64)
    return type_int((int)bits);
  return llvm_array_type(I8, (int64_t)(bits / 8));
}

static NumberKind number_kind(DebugNode type) {
  type = unqualified(type);
  while (tag_of(type) == TAG_ARRAY || tag_of(type) == TAG_ENUMERATION)
    type = unqualified(operand(type, TYPE_BASE));
  const char *name = debug_name(type);
  if (equals(name, "complex") || starts_with(name, "complex<"))
    return NUMBER_COMPLEX;
  if (equals(name, "bool") || equals(name, "_Bool"))
    return NUMBER_BOOLEAN;
  if (tag_of(type) == TAG_BASE)
    return starts_with(name, "unsigned") ? NUMBER_UNSIGNED : NUMBER_PLAIN;
  // The members of a struct, such as std::array's, are taken to be like its first.
  DebugNode first = debug_member_at(type, 0);
  return first ? number_kind(operand(first, TYPE_BASE)) : NUMBER_PLAIN;
}

Capture debug_describe_capture(DebugNode member) {
  const char *name = debug_name(member);
  DebugNode type = debug_base_type(member);
  bool is_this = has_word("__this this", name) && debug_storage_type(type) == PTR;
  Capture capture = {.offset =
                         (int64_t)(LLVMDITypeGetOffsetInBits(LLVMValueAsMetadata(member)) / 8),
                     .is_reference = is_this || debug_is_reference(type)};
  type = capture.is_reference ? debug_base_type(type) : type;
  Declared variable = debug_describe(is_this ? "this" : name, type);
  variable.type = debug_storage_type(type);
  // A capture of unknown size has none, so that nothing is found in it.
  capture.bytes = !variable.type ? 0 : llvm_size_of(capture.is_reference ? PTR : variable.type);
  capture.variable = arena_copy(&variable, sizeof variable);
  return capture;
}

Declared debug_describe(const char *name, DebugNode type) {
  Declared declared = {.name = name};
  for (; is_qualifier(tag_of(type)); type = operand(type, TYPE_BASE))
    declared.is_restrict |= tag_of(type) == TAG_RESTRICT;
  if (tag_of(type) == TAG_POINTER && starts_with(name, MARKER_PREFIX))
    declared.pointee = number_kind(operand(type, TYPE_BASE));
  DebugNode members = debug_is_unnamed_class(type) ? operand(type, TYPE_ELEMENTS) : NULL;
  for (int i = 0; members && i < LLVMGetNumOperands(members); i++)
    if (tag_of(operand(members, i)) == TAG_MEMBER)
      vec_push(&declared.captures, debug_describe_capture(operand(members, i)));
  return declared;
}
