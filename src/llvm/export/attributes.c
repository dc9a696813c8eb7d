// Types, and the attributes that become metadata or flags.
#include "llvm/export/exporter.h"

#include "dialect/llvm/types.h"
#include "ir/alias.h"
#include "ir/parse.h"
#include "llvm/export/scopes.h"

#include <llvm-c/DebugInfo.h>

#include <stdlib.h>
#include <string.h>

typedef VEC(LLVMMetadataRef) Nodes;
typedef void *Maker(Exporter *e, const void *from);

static void *made_once(Exporter *e, const void *from, Maker *make) {
  void *made = from ? map_get(&e->made, from) : NULL;
  if (from && !made)
    map_put(&e->made, from, made = make(e, from));
  return made;
}

static LLVMTypeRef compound_type(Exporter *e, const Type *type) {
  unsigned count = (unsigned)type->types.count;
  LLVMTypeRef *parts = NEW_ARRAY(LLVMTypeRef, count);
  VEC_FOR_EACH (part, type->types)
    if (!(parts[part_index] = export_type(e, part)))
      return NULL;
  if (type->kind == TYPE_VECTOR)
    return type->dims.count == 1 && !type->flags
               ? LLVMVectorType(parts[0], (unsigned)type->dims.items[0])
               : NULL;
  if (is_llvm_array(type))
    return LLVMArrayType2(parts[0], (uint64_t)type->width);
  if (is_llvm_struct(type) && !(type->flags & LLVM_OPAQUE))
    return LLVMStructTypeInContext(e->context, parts, count, type->flags & LLVM_PACKED);
  if (type->kind == TYPE_DIALECT && equals(type->name, "llvm.func"))
    return LLVMFunctionType(parts[0], parts + 1, count - 1, type->flags & LLVM_VARIADIC);
  return NULL;
}

static void *make_type(Exporter *e, const void *from) {
  const Type *type = from;
  if (type->kind == TYPE_INTEGER)
    return LLVMIntTypeInContext(e->context, (unsigned)type->width);
  if (type == F32 || type == F64)
    return type == F32 ? LLVMFloatTypeInContext(e->context) : LLVMDoubleTypeInContext(e->context);
  if (is_llvm_ptr(type))
    return LLVMPointerTypeInContext(e->context, (unsigned)type->width);
  return is_llvm_void(type) ? LLVMVoidTypeInContext(e->context) : compound_type(e, type);
}

LLVMTypeRef export_type(Exporter *e, const Type *type) {
  return made_once(e, type, make_type);
}

bool is_plain_signature(Types types) {
  VEC_FOR_EACH (type, types)
    if (type->label || !is_plain_signature(type->types))
      return false;
  return true;
}

static LLVMMetadataRef text_node(const Exporter *e, const char *text) {
  return LLVMMDStringInContext2(e->context, text, strlen(text));
}

static LLVMMetadataRef number_node(const Exporter *e, unsigned bits, int64_t value) {
  return LLVMValueAsMetadata(
      LLVMConstInt(LLVMIntTypeInContext(e->context, bits), (uint64_t)value, true));
}

// NULL if any item is.
static LLVMMetadataRef list_node(const Exporter *e, Nodes items) {
  VEC_FOR_EACH (item, items)
    if (!item)
      return NULL;
  return LLVMMDNodeInContext2(e->context, items.items, (size_t)items.count);
}

#define NODE(e, ...)                                                                               \
  list_node(e, (Nodes){(LLVMMetadataRef[]){__VA_ARGS__},                                           \
                       sizeof((LLVMMetadataRef[]){__VA_ARGS__}) / sizeof(LLVMMetadataRef), 0})

static bool is_true(const Attr *attr) {
  return attr == attr_bool(true);
}

// A root has only a name. A type has `members = {<#type, offset>, ...}` too.
static void *make_tagged_type(Exporter *e, const void *from) {
  const Attr *name = opaque_field(from, "id"), *members = opaque_field(from, "members");
  if (!name || name->kind != ATTR_STRING)
    return NULL;
  Nodes items = {0};
  vec_push(&items, text_node(e, name->text));
  for (const char *at = members ? members->text : ""; (at = strchr(at, '<'));) {
    const char *end = at[1] == '#' ? alias_name_end(++at) : NULL;
    if (!end || *end != ',')
      return NULL;
    const Attr *member = attr_from_text(intern_bytes(at, (size_t)(end - at)));
    vec_push(&items, made_once(e, member, make_tagged_type));
    vec_push(&items, number_node(e, 64, strtoll(end + 1, NULL, 10)));
    at = end;
  }
  return list_node(e, items);
}

static void *make_type_tag(Exporter *e, const void *tag) {
  const Attr *offset = opaque_field(tag, "offset");
  if (!offset || opaque_field(tag, "constant"))
    return NULL;
  LLVMMetadataRef base = made_once(e, opaque_field(tag, "base_type"), make_tagged_type);
  LLVMMetadataRef access = made_once(e, opaque_field(tag, "access_type"), make_tagged_type);
  return NODE(e, base, access, number_node(e, 64, offset->integer));
}

static const Attr *only_element(const Attr *list) {
  return list->elements.count == 1 ? list->elements.items[0] : NULL;
}

LLVMMetadataRef export_type_tag(Exporter *e, const Attr *tags) {
  return made_once(e, only_element(tags), make_type_tag);
}

// The C API cannot make a node that is distinct and empty, but its parser can.
static void *make_access_group(Exporter *e, const void *group) {
  (void)group;
  static const char text[] = "!group = !{!0}\n!0 = distinct !{}";
  LLVMModuleRef holder = parse_llvm(e->context, text, strlen(text));
  LLVMValueRef node = NULL;
  LLVMGetNamedMetadataOperands(holder, "group", &node);
  LLVMDisposeModule(holder);
  return LLVMValueAsMetadata(node);
}

LLVMMetadataRef export_access_group(Exporter *e, const Attr *groups) {
  return made_once(e, only_element(groups), make_access_group);
}

static void add_unrolling(const Exporter *e, Nodes *hints, const Attr *unroll) {
  const Attr *disable = opaque_field(unroll, "disable"), *count = opaque_field(unroll, "count");
  if (disable)
    vec_push(hints, NODE(e, text_node(e, is_true(disable) ? "llvm.loop.unroll.disable"
                                                          : "llvm.loop.unroll.enable")));
  if (count)
    vec_push(hints,
             NODE(e, text_node(e, "llvm.loop.unroll.count"), number_node(e, 32, count->integer)));
  if (is_true(opaque_field(unroll, "full")))
    vec_push(hints, NODE(e, text_node(e, "llvm.loop.unroll.full")));
}

static bool has_rare_hint(const Attr *annotation) {
  for (const char *const *hint = loop_hints; *hint; hint++)
    if (!has_word("mustProgress unroll parallelAccesses", *hint) && opaque_field(annotation, *hint))
      return true;
  return opaque_field(opaque_field(annotation, "unroll"), "runtimeDisable");
}

// The node's first item is the node itself.
static void *make_loop_hints(Exporter *e, const void *annotation) {
  if (has_rare_hint(annotation))
    return NULL;
  Nodes hints = {0};
  vec_push(&hints, LLVMTemporaryMDNode(e->context, NULL, 0));
  if (is_true(opaque_field(annotation, "mustProgress")))
    vec_push(&hints, NODE(e, text_node(e, "llvm.loop.mustprogress")));
  add_unrolling(e, &hints, opaque_field(annotation, "unroll"));
  Attrs groups = opaque_list(annotation, "parallelAccesses");
  VEC_FOR_EACH (group, groups) {
    LLVMMetadataRef node = made_once(e, group, make_access_group);
    vec_push(&hints, NODE(e, text_node(e, "llvm.loop.parallel_accesses"), node));
  }
  LLVMMetadataRef loop = list_node(e, hints);
  LLVMMetadataReplaceAllUsesWith(hints.items[0], loop);
  return loop;
}

LLVMMetadataRef export_loop_hints(Exporter *e, const Attr *annotation) {
  return made_once(e, annotation, make_loop_hints);
}

// Spelt as in `#llvm.fastmath<nnan, contract>`.
LLVMFastMathFlags export_fast_math(const Attr *flags) {
  static const struct {
    const char *name;
    LLVMFastMathFlags flags;
  } known[] = {{"nnan", LLVMFastMathNoNaNs},          {"ninf", LLVMFastMathNoInfs},
               {"nsz", LLVMFastMathNoSignedZeros},    {"arcp", LLVMFastMathAllowReciprocal},
               {"afn", LLVMFastMathApproxFunc},       {"contract", LLVMFastMathAllowContract},
               {"reassoc", LLVMFastMathAllowReassoc}, {"fast", LLVMFastMathAll}};
  LLVMFastMathFlags result = LLVMFastMathNone;
  for (const char *at = flags ? strchr(flags->text, '<') : NULL; at && *at;) {
    at += strspn(at, "<, >");
    size_t length = strcspn(at, ", >");
    for (int i = 0; i < COUNT_OF(known); i++)
      if (strlen(known[i].name) == length && starts_with(at, known[i].name))
        result |= known[i].flags;
    at += length;
  }
  return result;
}

// Those that LLVM spells otherwise, or that hold more than a number or type, are only promises.
static void add_value_attributes(Exporter *e, LLVMValueRef call, unsigned index, const Attr *all) {
  for (int i = 0; i + 1 < all->elements.count; i += 2) {
    const char *name = all->elements.items[i]->text;
    const Attr *value = all->elements.items[i + 1];
    unsigned kind = starts_with(name, "llvm.") ? attribute_kind(name + strlen("llvm.")) : 0;
    if (kind && value->kind == ATTR_TYPE)
      LLVMAddCallSiteAttribute(
          call, index, LLVMCreateTypeAttribute(e->context, kind, export_type(e, value->type)));
    else if (kind && (value->kind == ATTR_UNIT || value->kind == ATTR_INTEGER))
      LLVMAddCallSiteAttribute(call, index,
                               LLVMCreateEnumAttribute(e->context, kind, (uint64_t)value->integer));
  }
}

// Two bits for each kind of memory, in LLVM's order: whether it is read, and whether written.
static uint64_t memory_bits(const Attr *effects) {
  static const char *const kinds[] = {"argMem", "inaccessibleMem", "errnoMem",
                                      "other",  "targetMem0",      "targetMem1"};
  uint64_t bits = 0;
  for (int i = 0; i < COUNT_OF(kinds); i++) {
    const Attr *effect = opaque_field(effects, kinds[i]);
    // `none` reads as a type.
    const char *word = !effect ? "readwrite" : effect->text ? effect->text : "none";
    uint64_t reads = has_word("read readwrite", word), writes = has_word("write readwrite", word);
    bits |= (reads | writes << 1) << 2 * i;
  }
  return bits;
}

void export_call_attributes(Exporter *e, const Op *op, LLVMValueRef call) {
  static const char *const marks[][2] = {
      {"convergent", "convergent"},      {"no_unwind", "nounwind"}, {"will_return", "willreturn"},
      {"always_inline", "alwaysinline"}, {"no_inline", "noinline"}, {"inline_hint", "inlinehint"},
      {"memory_effects", "memory"}};
  for (int i = 0; i < COUNT_OF(marks); i++) {
    const Attr *mark = op_attr(op, marks[i][0]);
    if (mark)
      LLVMAddCallSiteAttribute(
          call, WHOLE_FUNCTION,
          LLVMCreateEnumAttribute(e->context, attribute_kind(marks[i][1]),
                                  mark->kind == ATTR_UNIT ? 0 : memory_bits(mark)));
  }
  const Attr *arguments = op_attr(op, FIELD_arg_attrs), *results = op_attr(op, FIELD_res_attrs);
  for (int i = 0; arguments && i < arguments->elements.count; i++)
    add_value_attributes(e, call, (unsigned)i + 1, arguments->elements.items[i]);
  if (results && results->elements.count)
    add_value_attributes(e, call, LLVMAttributeReturnIndex, results->elements.items[0]);
}
