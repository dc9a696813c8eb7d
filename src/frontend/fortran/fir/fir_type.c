// Reads the text of Flang's types by recursive descent. The text is Flang's own output, so it is
// taken to be well formed; whatever is not known here is FIR_OTHER.
#include "frontend/fortran/fir/fir_type.h"

#include "dialect/llvm/types.h"
#include "ir/parse.h"
#include "ir/print.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static Map parsed, open_records;

void fir_types_reset(void) {
  parsed = open_records = (Map){0};
}

static bool take(const char **text, const char *prefix) {
  if (!starts_with(*text, prefix))
    return false;
  *text += strlen(prefix);
  return true;
}

static int64_t take_size(const char **text) {
  if (take(text, "?"))
    return DYNAMIC_SIZE;
  char *end;
  int64_t size = strtoll(*text, &end, 10);
  *text = end;
  return size;
}

// Returns the comma or closing bracket that ends the type or list item at `text`.
static const char *end_of_item(const char *text) {
  for (int depth = 0; *text; text++) {
    if (starts_with(text, "->"))
      text++;
    else if (strchr("<({", *text))
      depth++;
    else if (strchr(">)},", *text) && depth == 0)
      break;
    else if (strchr(">)}", *text))
      depth--;
  }
  return text;
}

static const FirType *parse_type(const char **text);

static void parse_array(const char **text, FirType *type) {
  type->kind = FIR_ARRAY;
  take(text, "*:");
  while (**text == '?' || isdigit((unsigned char)**text)) {
    vec_push(&type->extents, take_size(text));
    take(text, "x");
  }
  type->target = parse_type(text);
  type->llvm = type->extents.count ? type->target->llvm : NULL;
  VEC_FOR_EACH (extent, type->extents)
    type->llvm = type->llvm && extent != DYNAMIC_SIZE ? llvm_array_type(type->llvm, extent) : NULL;
}

// An expression reads as its value would in memory.
static void parse_expression(const char **text, FirType *type) {
  parse_array(text, type);
  if (!type->extents.count)
    *type = *type->target;
}

static void parse_fields(const char **text, FirType *type, bool are_named, bool is_packed) {
  Types fields = {0};
  while (!strchr("}>", **text)) {
    size_t length = are_named ? strcspn(*text, ":") : 0;
    vec_push(&type->field_names, arena_string(*text, length));
    *text += length + are_named;
    vec_push(&type->fields, parse_type(text));
    if (vec_last(&type->fields)->llvm)
      vec_push(&fields, vec_last(&type->fields)->llvm);
    *text += strspn(*text, ", ");
  }
  if (fields.count < type->fields.count)
    return;
  Type layout = *llvm_struct_type(fields);
  layout.flags |= is_packed ? LLVM_PACKED : 0;
  type->llvm = type_get(layout);
}

// A record has no list of fields if it is empty, or is mentioned inside itself.
static void parse_record(const char **text, FirType *type) {
  const char *name = intern_bytes(*text, strcspn(*text, "(<{>"));
  type->kind = FIR_RECORD;
  type->name = name;
  *text += strlen(name);
  bool is_packed = take(text, "<");
  if (take(text, "{")) {
    map_put(&open_records, name, type);
    parse_fields(text, type, true, is_packed);
    map_put(&open_records, name, NULL);
  } else if (!map_get(&open_records, name)) {
    type->llvm = llvm_struct_type(NO_TYPES);
  }
}

static void parse_character(const char **text, FirType *type) {
  type->kind = FIR_CHARACTER;
  type->character_bytes = take_size(text);
  type->length = take(text, ",") ? take_size(text) : 1;
  if (type->length != DYNAMIC_SIZE)
    type->llvm = llvm_array_type(type_int(8 * (int)type->character_bytes), type->length);
}

static void parse_box(const char **text, FirType *type) {
  type->kind = FIR_BOX;
  type->target = parse_type(text);
  type->is_allocatable = type->target->is_allocatable;
  type->is_pointer = type->target->is_pointer;
  int64_t words = DESCRIPTOR_DIMENSIONS / 8 + 3 * fir_rank(type);
  if (type->is_polymorphic || fir_element(type)->kind == FIR_RECORD)
    words += 2; // the dynamic type, and room for a length parameter
  type->llvm = llvm_struct_type(TYPES(PTR, llvm_array_type(I64, words - 1)));
}

static void parse_number(const char **text, FirType *type) {
  if (take(text, "complex<")) {
    const Type *part = parse_type(text)->llvm;
    *type = (FirType){.kind = FIR_COMPLEX, .llvm = llvm_struct_type(TYPES(part, part))};
  } else if (take(text, "!fir.logical<")) {
    *type = (FirType){.kind = FIR_LOGICAL, .llvm = type_int(8 * (int)take_size(text))};
  } else if (take(text, "index")) {
    *type = (FirType){.kind = FIR_INTEGER, .llvm = I64};
  } else if (take(text, "i") || take(text, "ui")) {
    *type = (FirType){.kind = FIR_INTEGER, .llvm = type_int((int)take_size(text))};
  } else if (take(text, "bf16")) {
    *type = (FirType){.kind = FIR_REAL, .llvm = type_from_text("bf16")};
  } else if (take(text, "f")) {
    *type = (FirType){.kind = FIR_REAL, .llvm = type_float((int)take_size(text))};
  }
}

static const FirType *parse_type(const char **text) {
  FirType *type = NEW(FirType);
  const char *end = end_of_item(*text);
  type->kind = FIR_OTHER;
  if (take(text, "!fir.ref<") || take(text, "!fir.llvm_ptr<") ||
      (type->is_allocatable = take(text, "!fir.heap<")) ||
      (type->is_pointer = take(text, "!fir.ptr<"))) {
    type->kind = FIR_REFERENCE;
    type->target = parse_type(text);
    type->llvm = PTR;
  } else if (take(text, "!fir.box<") || (type->is_polymorphic = take(text, "!fir.class<"))) {
    parse_box(text, type);
  } else if (take(text, "!hlfir.expr<")) {
    parse_expression(text, type);
  } else if (take(text, "!fir.array<")) {
    parse_array(text, type);
  } else if (take(text, "!fir.type<")) {
    parse_record(text, type);
  } else if (take(text, "tuple<")) {
    type->kind = FIR_RECORD;
    parse_fields(text, type, false, false);
  } else if (take(text, "!fir.char<")) {
    parse_character(text, type);
  } else if (take(text, "!fir.boxproc<")) {
    type->llvm = PTR;
  } else if (take(text, "!fir.boxchar<")) {
    type->llvm = llvm_struct_type(TYPES(PTR, I64));
  } else {
    parse_number(text, type);
  }
  *text = end;
  return type;
}

const FirType *fir_type(const Type *type) {
  const FirType *result = map_get(&parsed, type);
  if (!result) {
    const char *text = type_to_text(type);
    result = parse_type(&text);
    map_put(&parsed, type, result);
  }
  return result;
}

const FirType *fir_type_of(const Value *value) {
  return fir_type(value->type);
}

const FirType *fir_data(const FirType *type) {
  while (type->kind == FIR_REFERENCE || type->kind == FIR_BOX)
    type = type->target;
  return type;
}

const FirType *fir_element(const FirType *type) {
  type = fir_data(type);
  return type->kind == FIR_ARRAY ? type->target : type;
}

int fir_rank(const FirType *type) {
  return fir_data(type)->extents.count;
}

const FirType *fir_referenced_box(const FirType *type) {
  return type->kind == FIR_REFERENCE && type->target->kind == FIR_BOX ? type->target : NULL;
}

bool fir_is_number(const FirType *type) {
  return type->kind <= FIR_LOGICAL;
}

bool fir_has_descriptor(const FirType *type) {
  if (type->kind == FIR_ARRAY)
    return fir_has_descriptor(type->target);
  VEC_FOR_EACH (field, type->fields)
    if (fir_has_descriptor(field))
      return true;
  return type->kind == FIR_BOX;
}

bool fir_has_allocatable(const FirType *type) {
  if (type->kind == FIR_ARRAY)
    return fir_has_allocatable(type->target);
  VEC_FOR_EACH (field, type->fields)
    if (fir_has_allocatable(field))
      return true;
  return type->is_allocatable;
}

const Type *fir_wrap(const char *name, const Type *inner) {
  return type_opaque(format("!fir.%s<%s>", name, type_to_text(inner)));
}

static const Type *type_at(const char *text) {
  return type_from_text(arena_string(text, (size_t)(end_of_item(text) - text)));
}

const Type *fir_unwrap(const Type *type) {
  return type_at(strchr(type_to_text(type), '<') + 1);
}

const Type *fir_element_type(const Type *type) {
  while (fir_type(type)->kind == FIR_REFERENCE || fir_type(type)->kind == FIR_BOX)
    type = fir_unwrap(type);
  if (fir_type(type)->kind != FIR_ARRAY)
    return type;
  const char *text = strchr(type_to_text(type), '<') + 1;
  return type_at(text + strspn(text, "0123456789?x*:"));
}
