// The C API has few getters for debug information, so this reads nodes' operands by position.
#include "frontend/c/import/debug_info.h"

#include "dialect/llvm/types.h"

#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>
#include <string.h>

enum {
  TAG_ARRAY = 0x01,
  TAG_CLASS = 0x02,
  TAG_ENUMERATION = 0x04,
  TAG_MEMBER = 0x0d,
  TAG_POINTER = 0x0f,
  TAG_REFERENCE = 0x10,
  TAG_STRUCTURE = 0x13,
  TAG_TYPEDEF = 0x16,
  TAG_INHERITANCE = 0x1c,
  TAG_BASE = 0x24,
  TAG_CONST = 0x26,
  TAG_VOLATILE = 0x35,
  TAG_RESTRICT = 0x37,
  TAG_RVALUE_REFERENCE = 0x42,
  TAG_ATOMIC = 0x47,
};

// Operand positions in LLVM 22.
enum {
  VARIABLE_NAME = 1,
  VARIABLE_BASE = 3,
  NODE_FILE = 0,
  NODE_SCOPE = 1,
  NODE_NAME = 2,
  TYPE_BASE = 5,
  TYPE_ELEMENTS = 6
};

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

static bool is_static(DebugNode member) {
  return LLVMDITypeGetFlags(LLVMValueAsMetadata(member)) & LLVMDIFlagStaticMember;
}

// The C API shows a basic type's encoding only as text.
static NumberKind basic_number_kind(DebugNode type) {
  char *text = LLVMPrintValueToString(type);
  NumberKind kind =
      strstr(text, "encoding: DW_ATE_complex_float") ? NUMBER_COMPLEX
      : strstr(text, "encoding: DW_ATE_boolean")     ? NUMBER_BOOLEAN
      : strstr(text, "encoding: DW_ATE_unsigned") || strstr(text, "encoding: DW_ATE_UTF")
          ? NUMBER_UNSIGNED
          : NUMBER_PLAIN;
  LLVMDisposeMessage(text);
  return kind;
}

// Libraries' complex numbers are templates like the standard's.
static unsigned number_kinds(DebugNode type) {
  type = unqualified(type);
  while (tag_of(type) == TAG_ARRAY || tag_of(type) == TAG_ENUMERATION)
    type = unqualified(operand(type, TYPE_BASE));
  if (tag_of(type) == TAG_BASE)
    return basic_number_kind(type);
  if (starts_with(debug_name(type), "complex<"))
    return NUMBER_COMPLEX;
  unsigned kinds = 0;
  DebugNode members = tag_of(type) == TAG_POINTER ? NULL : operand(type, TYPE_ELEMENTS);
  for (int i = 0; members && i < LLVMGetNumOperands(members); i++) {
    DebugNode member = operand(members, i);
    if (tag_of(member) == TAG_INHERITANCE || (tag_of(member) == TAG_MEMBER && !is_static(member)))
      kinds |= number_kinds(operand(member, TYPE_BASE));
  }
  return kinds;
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

static bool is_restricted(DebugNode type) {
  for (; is_qualifier(tag_of(type)); type = operand(type, TYPE_BASE))
    if (tag_of(type) == TAG_RESTRICT)
      return true;
  return false;
}

static bool is_in_stdpar_file(DebugNode node) {
  DebugNode file = operand(node, NODE_FILE);
  unsigned length = 0;
  const char *name = file ? LLVMDIFileGetFilename(LLVMValueAsMetadata(file), &length) : "";
  return is_stdpar_file(arena_string(name, length));
}

static const Layout *layout_of(DebugNode type, Map *known);

// `this` is as good as a reference. No program can tell a closure from its copy.
static void add_link(Layout *layout, DebugNode member, int64_t offset, Map *known) {
  DebugNode type = debug_base_type(member), target = debug_base_type(type);
  bool is_ours = is_in_stdpar_file(member), is_this = has_word("__this this", debug_name(member));
  Link link = {offset, is_this ? "this" : debug_name(member), .is_restrict = is_restricted(type)};
  if (is_this || debug_is_reference(type)) {
    link.referent = layout_of(target, known);
    link.is_copyable = is_ours || debug_is_unnamed_class(target);
  }
  vec_push(&layout->links, link);
}

// Arrays and unions count as bytes.
static void add_links(Layout *layout, DebugNode type, int64_t start, Map *known) {
  type = unqualified(type);
  bool is_class = tag_of(type) == TAG_CLASS || tag_of(type) == TAG_STRUCTURE;
  DebugNode members = is_class ? operand(type, TYPE_ELEMENTS) : NULL;
  for (int i = 0; members && i < LLVMGetNumOperands(members); i++) {
    DebugNode member = operand(members, i);
    if (tag_of(member) != TAG_MEMBER && tag_of(member) != TAG_INHERITANCE)
      continue;
    LLVMMetadataRef node = LLVMValueAsMetadata(member);
    if (is_static(member) || LLVMDITypeGetFlags(node) & LLVMDIFlagVirtual)
      continue;
    int64_t offset = start + (int64_t)(LLVMDITypeGetOffsetInBits(node) / 8);
    DebugNode held = unqualified(debug_base_type(member));
    if (tag_of(held) == TAG_POINTER || debug_is_reference(held))
      add_link(layout, member, offset, known);
    else
      add_links(layout, held, offset, known);
  }
}

static const Layout *layout_of(DebugNode type, Map *known) {
  type = unqualified(type);
  Layout *layout = type ? map_get(known, type) : NEW(Layout);
  if (layout)
    return layout;
  map_put(known, type, layout = NEW(Layout));
  layout->type = debug_storage_type(type);
  if (tag_of(type) == TAG_POINTER)
    vec_push(&layout->links, (Link){.name = ""});
  add_links(layout, type, 0, known);
  return layout;
}

Declared debug_describe(const char *name, DebugNode type) {
  Declared declared = {.name = name, .is_restrict = is_restricted(type)};
  type = unqualified(type);
  if (equals(name, CALLABLE_NAME)) {
    declared.layout = layout_of(type, &(Map){0});
    return declared;
  }
  if (tag_of(type) == TAG_POINTER && starts_with(name, MARKER_PREFIX))
    declared.pointee = number_kinds(operand(type, TYPE_BASE));
  DebugNode members = debug_is_unnamed_class(type) ? operand(type, TYPE_ELEMENTS) : NULL;
  for (int i = 0; members && i < LLVMGetNumOperands(members); i++)
    if (tag_of(operand(members, i)) == TAG_MEMBER)
      vec_push(&declared.captures, debug_describe_capture(operand(members, i)));
  return declared;
}

static DebugNode function_node(LLVMValueRef function) {
  LLVMMetadataRef subprogram = LLVMGetSubprogram(function);
  return subprogram ? LLVMMetadataAsValue(LLVMGetValueContext(function), subprogram) : NULL;
}

DebugNode debug_function_scope(LLVMValueRef function) {
  DebugNode scope = operand(function_node(function), NODE_SCOPE);
  return scope && LLVMGetMetadataKind(LLVMValueAsMetadata(scope)) == LLVMDICompositeTypeMetadataKind
             ? scope
             : NULL;
}

Loc debug_place(LLVMValueRef function, Loc fallback) {
  unsigned length = 0;
  const char *file =
      LLVMGetSubprogram(function) ? LLVMGetDebugLocFilename(function, &length) : NULL;
  return length ? (Loc){.file = intern_bytes(file, length),
                        .line = LLVMGetDebugLocLine(function),
                        .column = 1}
                : fallback;
}

DebugNode debug_global_variable(LLVMValueRef global) {
  size_t count;
  DebugNode variable = NULL;
  LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(global, &count);
  for (unsigned i = 0; i < count; i++) {
    LLVMMetadataRef metadata = LLVMValueMetadataEntriesGetMetadata(entries, i);
    if (LLVMGetMetadataKind(metadata) == LLVMDIGlobalVariableExpressionMetadataKind)
      variable = LLVMMetadataAsValue(LLVMGetValueContext(global),
                                     LLVMDIGlobalVariableExpressionGetVariable(metadata));
  }
  LLVMDisposeValueMetadataEntries(entries);
  return variable;
}
