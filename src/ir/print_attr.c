// Printing types and attributes.
#include "ir/printer.h"

#include <stdlib.h>

// Whether a number is followed by its type.
typedef enum { WITH_TYPE, WITHOUT_DEFAULT_TYPE, WITHOUT_TYPE } TypeChoice;
static void print_any_attr(Printer *p, const Attr *attr, TypeChoice choice);

void print_types(Printer *p, Types types) {
  for (int i = 0; i < types.count; i++) {
    if (i)
      print_bytes(p, ", ", 2);
    print_type(p, types.items[i]);
  }
}

static void print_enclosed_types(Printer *p, const char *opener, Types types, char closer) {
  print_text(p, opener);
  print_types(p, types);
  print_char(p, closer);
}

void print_result_types(Printer *p, Types types) {
  if (types.count == 1 && types.items[0]->kind != TYPE_FUNCTION)
    print_type(p, types.items[0]);
  else
    print_enclosed_types(p, "(", types, ')');
}

void print_function_type(Printer *p, Types inputs, Types results) {
  print_enclosed_types(p, "(", inputs, ')');
  print_bytes(p, " -> ", 4);
  print_result_types(p, results);
}

static void print_shaped(Printer *p, const char *opener, const Type *type) {
  print_text(p, opener);
  if (type->flags & SHAPE_UNRANKED)
    print_text(p, "*x");
  VEC_FOR_EACH (extent, type->dims) {
    if (extent == DYNAMIC_SIZE)
      print_char(p, '?');
    else
      print_integer(p, extent);
    print_char(p, 'x');
  }
  print_type(p, type->types.items[0]);
  const Attr *extras[] = {type->layout, type->memory_space};
  for (int i = 0; i < COUNT_OF(extras); i++)
    if (extras[i]) {
      print_text(p, ", ");
      print_any_attr(p, extras[i], WITHOUT_DEFAULT_TYPE);
    }
  print_char(p, '>');
}

static void print_dialect_type(Printer *p, const Type *type) {
  const Dialect *dialect = dialect_of(type->name);
  if (dialect && dialect->print_type) {
    print_format(p, "!%s.", dialect->name);
    dialect->print_type(p, type);
    return;
  }
  print_format(p, "!%s", type->name);
  if (type->types.count)
    print_enclosed_types(p, "<", type->types, '>');
}

static void spell_type(Printer *p, const Type *type) {
  switch (type->kind) {
  case TYPE_INTEGER:
    print_text(p, type->flags == SIGNED ? "si" : type->flags == UNSIGNED ? "ui" : "i");
    print_integer(p, type->width);
    break;
  case TYPE_INDEX:
    print_text(p, "index");
    break;
  case TYPE_FLOAT:
    print_text(p, type->name);
    break;
  case TYPE_NONE:
    print_text(p, "none");
    break;
  case TYPE_FUNCTION:
    print_function_type(p, function_inputs(type), function_results(type));
    break;
  case TYPE_COMPLEX:
  case TYPE_TUPLE:
    print_enclosed_types(p, type->kind == TYPE_TUPLE ? "tuple<" : "complex<", type->types, '>');
    break;
  case TYPE_VECTOR:
    print_shaped(p, "vector<", type);
    break;
  case TYPE_TENSOR:
    print_shaped(p, "tensor<", type);
    break;
  case TYPE_MEMREF:
    print_shaped(p, "memref<", type);
    break;
  case TYPE_DIALECT:
    print_dialect_type(p, type);
    break;
  case TYPE_OPAQUE:
    print_opaque(p, type->name);
    break;
  }
}

void print_type(Printer *p, const Type *type) {
  if (!type) {
    print_text(p, "<<NULL TYPE>>");
    return;
  }
  bool is_cached = p->op && (type->kind == TYPE_MEMREF || type->kind == TYPE_DIALECT);
  const char *text = is_cached ? map_get(&p->type_texts, type) : NULL;
  size_t start = p->length;
  if (text)
    print_text(p, text);
  else if (type->kind != TYPE_TUPLE || !print_alias(p, type))
    spell_type(p, type);
  if (is_cached && !text)
    map_put(&p->type_texts, type, arena_string(p->bytes + start, p->length - start));
}

static void print_elements(Printer *p, Attrs elements, TypeChoice choice) {
  for (int i = 0; i < elements.count; i++) {
    if (i)
      print_bytes(p, ", ", 2);
    print_any_attr(p, elements.items[i], choice);
  }
}

void print_dense_values(Printer *p, Attrs elements) {
  print_elements(p, elements, WITHOUT_TYPE);
}

void print_entry(Printer *p, const char *name, const Attr *value) {
  print_keyword_or_string(p, name);
  if (value->kind != ATTR_UNIT) {
    print_bytes(p, " = ", 3);
    print_attr(p, value);
  }
}

static void print_dictionary(Printer *p, Attrs entries) {
  print_char(p, '{');
  for (int i = 0; i < entries.count; i += 2) {
    if (i)
      print_bytes(p, ", ", 2);
    print_entry(p, entries.items[i]->text, entries.items[i + 1]);
  }
  print_char(p, '}');
}

static void print_number(Printer *p, const Attr *attr, TypeChoice choice) {
  const Type *type = attr->type;
  size_t start = p->length;
  if (type == I1) {
    print_text(p, attr->integer ? "true" : "false");
    return;
  }
  if (attr->text)
    print_text(p, attr->text);
  else if (attr->kind == ATTR_FLOAT)
    print_float(p, attr);
  else if (type->flags == UNSIGNED && type->width > 0 && type->width <= 64)
    print_format(p, "%llu", (unsigned long long)attr->integer & (~0ULL >> (64 - type->width)));
  else
    print_integer(p, attr->integer);
  bool is_default =
      type == I64 || (type == F64 && memchr(p->bytes + start, '.', p->length - start));
  if (choice == WITH_TYPE || (choice == WITHOUT_DEFAULT_TYPE && !is_default)) {
    print_bytes(p, " : ", 3);
    print_type(p, type);
  }
}

static void print_opaque_attr(Printer *p, const Attr *attr, TypeChoice choice) {
  if (choice == WITHOUT_TYPE && attr->type) {
    size_t dropped = strlen(" : ") + strlen(type_to_text(attr->type));
    print_opaque(p, attr->text);
    p->length -= dropped;
  } else if (!print_alias(p, attr)) {
    print_opaque(p, attr->text);
  }
}

static void print_any_attr(Printer *p, const Attr *attr, TypeChoice choice) {
  switch (attr->kind) {
  case ATTR_UNIT:
    print_text(p, "unit");
    break;
  case ATTR_INTEGER:
  case ATTR_FLOAT:
    print_number(p, attr, choice);
    break;
  case ATTR_STRING:
    print_string(p, attr->text, (size_t)attr->integer);
    if (attr->type && choice != WITHOUT_TYPE) {
      print_text(p, " : ");
      print_type(p, attr->type);
    }
    break;
  case ATTR_TYPE:
    print_type(p, attr->type);
    break;
  case ATTR_ARRAY:
    print_char(p, '[');
    print_elements(p, attr->elements, WITHOUT_DEFAULT_TYPE);
    print_char(p, ']');
    break;
  case ATTR_DICTIONARY:
    print_dictionary(p, attr->elements);
    break;
  case ATTR_SYMBOL:
    print_symbol_name(p, attr->text);
    VEC_FOR_EACH (nested, attr->elements) {
      print_text(p, "::");
      print_symbol_name(p, nested->text);
    }
    break;
  case ATTR_DENSE_ARRAY:
    print_text(p, "array<");
    print_type(p, attr->type);
    print_text(p, attr->elements.count ? ": " : "");
    print_dense_values(p, attr->elements);
    print_char(p, '>');
    break;
  case ATTR_OPAQUE:
    print_opaque_attr(p, attr, choice);
    break;
  }
}

void print_attr(Printer *p, const Attr *attr) {
  print_any_attr(p, attr, WITH_TYPE);
}

void print_attr_without_type(Printer *p, const Attr *attr) {
  print_any_attr(p, attr, WITHOUT_TYPE);
}

void print_enum(Printer *p, const EnumDef *def, const Attr *attr) {
  print_text(p, enum_name(def, enum_value(def, attr, 0)));
}

static const char *take_text(Printer *p) {
  const char *text = arena_string(p->bytes, p->length);
  free(p->bytes);
  return text;
}

const char *type_to_text(const Type *type) {
  Printer p = {0};
  print_type(&p, type);
  return take_text(&p);
}

const char *attr_to_text(const Attr *attr) {
  Printer p = {0};
  print_attr(&p, attr);
  return take_text(&p);
}

const char *attr_to_text_without_type(const Attr *attr) {
  Printer p = {0};
  print_attr_without_type(&p, attr);
  return take_text(&p);
}
