// Declares one entity of gfortran's for Flang, if both compilers lay it out and pass it alike, or
// differ only in what bridge_calls() converts.
#include "frontend/fortran/modules/twin.h"

#include <stdlib.h>
#include <string.h>

static const char UNKNOWN_VALUE[] = "has a value that cannot be read";

// ---- Types

static bool is_a(const Node *type, const char *categories) {
  return has_word(categories, word_at(type, TYPE_CATEGORY));
}

static const Entity *record_of(const Twin *twin, const Node *type) {
  return entity_with_id(&twin->file, word_at(type, TYPE_KIND));
}

static bool is_c_pointer(const Twin *twin, const Node *type) {
  return is_a(type, "DERIVED") && equals(record_of(twin, type)->origin, "__iso_c_binding");
}

// An expression is its form, its type, its rank, what it holds, and a last list. Versions differ
// before what it holds, so that is counted from the end.
enum { FORM, EXPRESSION_TYPE, LAST_VALUE = -2, FIRST_OF_TWO = -3 };

static bool is_form(const Node *expression, const char *forms) {
  return has_word(forms, word_at(expression, FORM));
}

// A constant or a dummy argument; else NULL.
static const char *bound_text(const Twin *twin, const Node *bound) {
  if (is_form(bound, "CONSTANT"))
    return format("%s_8", word_at(bound, LAST_VALUE));
  const Entity *variable = entity_with_id(&twin->file, word_at(bound, FIRST_OF_TWO));
  bool is_whole = is_form(bound, "VARIABLE") && !node_at(bound, LAST_VALUE)->items.count;
  return is_whole && is_marked(variable->attributes, "DUMMY") ? variable->name : NULL;
}

static const Node *length_of(const Node *type) {
  return node_at(node_at(type, TYPE_LENGTH), 0);
}

static const char *write_type(Twin *twin, Text *text, const Node *type) {
  const char *kind = word_at(type, TYPE_KIND);
  if (is_a(type, "DERIVED")) {
    Declared record = declare_entity(twin, record_of(twin, type));
    text_format(text, "type(%s)", record.name ? record.name : "");
    return record.name ? NULL : format("involves a type that %s", record.hindrance);
  }
  if (is_a(type, "CLASS"))
    return "is or takes something polymorphic";
  if (is_a(type, "REAL COMPLEX") && !has_word("4 8 10", kind))
    return "has a kind that Flang lacks";
  if (is_a(type, "CHARACTER"))
    text_format(text, "character(%s,%s)",
                is_form(length_of(type), "CONSTANT") ? bound_text(twin, length_of(type)) : "*",
                kind);
  else if (is_a(type, "INTEGER REAL COMPLEX LOGICAL"))
    text_format(text, "%s(%s)", word_at(type, TYPE_CATEGORY), kind);
  else if (is_a(type, "ASSUMED"))
    text_add(text, "type(*)");
  else
    return "has a type that Flang lacks";
  return NULL;
}

// ---- Shapes: a rank, a corank, a sort, and two bounds for each dimension

enum { RANK, SORT = 2, BOUNDS };

static int rank_of(const Node *shape) {
  enum { MAX_RANK = 15 };
  long rank = strtol(word_at(shape, RANK), NULL, 10);
  return rank > 0 && rank <= MAX_RANK ? (int)rank : 0;
}

static bool is_sort(const Node *shape, const char *sorts) {
  return has_word(sorts, word_at(shape, SORT));
}

static bool has_descriptor(const Entity *entity) {
  return is_sort(entity->shape, "ASSUMED_SHAPE ASSUMED_RANK");
}

// Only a dummy argument has bounds that are unknown here, and its caller needs none.
static const char *shape_text(const Twin *twin, const Node *shape) {
  Text text = {0};
  for (int k = 0; k < rank_of(shape); k++) {
    const char *lower = bound_text(twin, node_at(shape, BOUNDS + 2 * k));
    const char *upper = bound_text(twin, node_at(shape, BOUNDS + 2 * k + 1));
    text_add(&text, k ? "," : "(");
    if (is_sort(shape, "ASSUMED_SHAPE"))
      text_add(&text, ":");
    else if (lower && upper)
      text_format(&text, "%s:%s", lower, upper);
    else
      text_add(&text, k + 1 < rank_of(shape) ? "1" : "*");
  }
  text_add(&text, text.length ? ")" : is_sort(shape, "ASSUMED_RANK") ? "(..)" : "");
  return text_string(&text);
}

// ---- Values

// `0.8@1` is 8, with a hexadecimal fraction and a power of 16.
static const char *write_real(Text *text, const char *digits, const char *kind) {
  const char *power = strchr(digits, '@');
  bool is_negative = *digits == '-';
  if (!power || strchr(power + 1, '@'))
    return UNKNOWN_VALUE;
  const char *in_c = format("0x%.*sp%ld", (int)(power - digits) - is_negative, digits + is_negative,
                            4 * strtol(power + 1, NULL, 10));
  text_format(text, "%s%.21Le_%s", is_negative ? "-" : "", strtold(in_c, NULL), kind);
  return NULL;
}

// Both compilers double a backslash. gfortran writes other odd characters as \U and 8 digits.
static const char *write_string(Text *text, const char *string) {
  enum { DIGITS = 8 };
  text_add_char(text, '"');
  for (const char *at = string; *at; at++) {
    if (starts_with(at, "\\U") && strnlen(at + 2, DIGITS) == DIGITS) {
      text_format(text, "\\%03lo", strtoul(arena_string(at + 2, DIGITS), NULL, 16));
      at += 1 + DIGITS;
    } else if (starts_with(at, "\\\\") || *at == '"') {
      text_format(text, "\\%c", *at);
      at += *at == '\\';
    } else {
      text_add_char(text, *at);
    }
  }
  text_add_char(text, '"');
  return NULL;
}

static const char *write_scalar(Text *text, const Node *constant) {
  const Node *type = node_at(constant, EXPRESSION_TYPE);
  const char *value = word_at(constant, LAST_VALUE), *kind = word_at(type, TYPE_KIND);
  if (is_a(type, "REAL"))
    return write_real(text, value, kind);
  if (is_a(type, "CHARACTER"))
    return equals(kind, "1") ? write_string(text, value) : UNKNOWN_VALUE;
  if (is_a(type, "COMPLEX")) {
    Text real = {0}, imaginary = {0};
    if (write_real(&real, word_at(constant, FIRST_OF_TWO), kind) ||
        write_real(&imaginary, value, kind))
      return UNKNOWN_VALUE;
    text_format(text, "(%s,%s)", text_string(&real), text_string(&imaginary));
  } else if (is_a(type, "LOGICAL")) {
    text_format(text, ".%s._%s", equals(value, "0") ? "false" : "true", kind);
  } else {
    text_format(text, "%s_%s", value, kind);
  }
  return is_a(type, "INTEGER LOGICAL COMPLEX") ? NULL : UNKNOWN_VALUE;
}

static const char *write_value(Twin *twin, Text *text, const Node *value);

// Each item is a value, with the control of an implied DO if there is one.
static const char *write_items(Twin *twin, Text *text, const Node *constructor) {
  VEC_FOR_EACH (item, node_at(constructor, FIRST_OF_TWO)->items) {
    text_add(text, item_index ? "," : "");
    if (node_at(item, 1)->items.count || write_value(twin, text, node_at(item, 0)))
      return UNKNOWN_VALUE;
  }
  return NULL;
}

static const char *write_array(Twin *twin, Text *text, const Node *array) {
  const Node *extents = node_at(array, LAST_VALUE);
  text_add(text, extents->items.count > 1 ? "reshape([" : "[");
  const char *hindrance =
      node_at(array, FIRST_OF_TWO)->items.count ? write_items(twin, text, array) : UNKNOWN_VALUE;
  for (int k = 0; k < extents->items.count && extents->items.count > 1; k++)
    text_format(text, "%s%s", k ? "," : "],[", word_at(extents, k));
  text_add(text, extents->items.count > 1 ? "])" : "]");
  return hindrance;
}

static const char *write_value(Twin *twin, Text *text, const Node *value) {
  const Node *type = node_at(value, EXPRESSION_TYPE);
  if (is_form(value, "CONSTANT"))
    return write_scalar(text, value);
  if (is_form(value, "ARRAY"))
    return write_array(twin, text, value);
  const char *record =
      is_form(value, "STRUCTURE") ? declare_entity(twin, record_of(twin, type)).name : NULL;
  if (!record)
    return UNKNOWN_VALUE;
  text_format(text, "%s(", record);
  const char *hindrance = write_items(twin, text, value);
  text_add_char(text, ')');
  return hindrance;
}

// ---- Data

static const char *write_data_type(Twin *twin, Text *text, const Node *type,
                                   const Node *attributes) {
  if (is_marked(attributes, "POINTER ALLOCATABLE PROC_POINTER CRAY_POINTER CRAY_POINTEE") &&
      !is_a(type, "CLASS"))
    return "is or holds an allocatable or a pointer";
  if (is_marked(attributes, "THREADPRIVATE CODIMENSION PDT_KIND PDT_LEN"))
    return "has an attribute that the compilers implement differently";
  return write_type(twin, text, type);
}

const char *write_constant(Twin *twin, Text *text, const Entity *entity, const char *name) {
  const char *hindrance = write_type(twin, text, entity->type);
  text_format(text, ",parameter::%s%s=", name, shape_text(twin, entity->shape));
  hindrance = hindrance ? hindrance : write_value(twin, text, entity->value);
  text_add_char(text, '\n');
  return hindrance;
}

static const char *module_symbol(const Entity *entity) {
  return *entity->label ? entity->label : format("__%s_MOD_%s", entity->origin, entity->name);
}

const char *write_variable(Twin *twin, Text *text, const Entity *entity, const char *name) {
  const char *hindrance = write_data_type(twin, text, entity->type, entity->attributes);
  if (!is_marked(entity->attributes, "IN_COMMON"))
    text_format(text, ",bind(c,name=\"%s\")", module_symbol(entity));
  text_format(text, "%s%s::%s%s\n", is_marked(entity->attributes, "TARGET") ? ",target" : "",
              is_marked(entity->attributes, "VOLATILE") ? ",volatile" : "", name,
              shape_text(twin, entity->shape));
  return hindrance;
}

static const char *write_component(Twin *twin, Text *text, const Node *part) {
  const char *hindrance =
      write_data_type(twin, text, node_at(part, PART_TYPE), node_at(part, PART_ATTRIBUTES));
  text_format(text, "%s::%s%s", equals(word_at(part, PART_ACCESS), "PRIVATE") ? ",private" : "",
              word_at(part, PART_NAME), shape_text(twin, node_at(part, PART_SHAPE)));
  if (!hindrance && node_at(part, PART_DEFAULT)->items.count) {
    text_add_char(text, '=');
    hindrance = write_value(twin, text, node_at(part, PART_DEFAULT));
  }
  text_add_char(text, '\n');
  return hindrance;
}

const char *write_derived_type(Twin *twin, Text *text, const Entity *entity, const char *name) {
  VEC_FOR_EACH (bindings, entity->bindings->items)
    if (bindings->items.count)
      return "has type-bound procedures";
  if (!equals(word_at(entity->attributes, EXTENSION_LEVEL), "0"))
    return "extends another type";
  text_format(text, "type%s::%s\n%s", is_marked(entity->attributes, "IS_BIND_C") ? ",bind(c)" : "",
              name, is_marked(entity->attributes, "SEQUENCE") ? "sequence\n" : "");
  VEC_FOR_EACH (part, entity->components->items) {
    const char *hindrance = write_component(twin, text, part);
    if (hindrance)
      return hindrance;
  }
  text_add(text, "end type\n");
  return NULL;
}

// ---- Procedures

typedef VEC(const Entity *) Entities;

static Entities dummies_of(const Twin *twin, const Entity *procedure) {
  Entities dummies = {0};
  VEC_FOR_EACH (id, procedure->dummies->items)
    vec_push(&dummies, entity_with_id(&twin->file, id->text));
  return dummies;
}

static bool takes_descriptor(const Twin *twin, const Entity *procedure) {
  Entities dummies = dummies_of(twin, procedure);
  VEC_FOR_EACH (dummy, dummies)
    if (has_descriptor(dummy))
      return true;
  return false;
}

static bool is_bound_to_c(const Entity *entity) {
  return is_marked(entity->attributes, "IS_BIND_C");
}

// One whose interface is implicit, or is that of another.
static const char *write_external(Twin *twin, Text *text, const Entity *entity, const char *name) {
  const Entity *model = entity_with_id(&twin->file, word_at(entity->type, TYPE_INTERFACE));
  if (takes_descriptor(twin, entity) || takes_descriptor(twin, model))
    return "is or takes a procedure with an array of assumed shape";
  if (is_marked(entity->attributes, "POINTER PROC_POINTER"))
    return "is or takes a procedure pointer";
  const char *interface = *model->name ? declare_entity(twin, model).name : NULL, *hindrance = NULL;
  text_format(text, "procedure(%s", interface ? interface : "");
  if (!interface && !is_a(entity->type, "UNKNOWN"))
    hindrance = write_type(twin, text, entity->type);
  text_format(text, ")%s%s::%s\n", is_marked(entity->attributes, "OPTIONAL") ? ",optional" : "",
              *entity->label ? format(",bind(c,name=\"%s\")", entity->label) : "", name);
  return hindrance;
}

static const char *passing_hindrance(const Twin *twin, const Entity *procedure,
                                     const Entity *dummy) {
  if (is_bound_to_c(procedure)) {
    bool has_any_length =
        is_a(dummy->type, "CHARACTER") && !is_form(length_of(dummy->type), "CONSTANT");
    return has_descriptor(dummy) || has_any_length ? "takes a C descriptor" : NULL;
  }
  bool is_simple =
      !is_marked(dummy->attributes, "OPTIONAL") &&
      (is_a(dummy->type, "INTEGER REAL COMPLEX LOGICAL") || is_c_pointer(twin, dummy->type));
  return is_marked(dummy->attributes, "VALUE") && !is_simple
             ? "takes a value that the compilers pass differently"
             : NULL;
}

// A buffer of any type and rank is a scalar here; see accept_buffers(). gfortran's strides count
// whole elements, which those of a contiguous array are.
static const char *write_dummy(Twin *twin, Text *text, const Entity *dummy) {
  static const char *const kept[] = {"OPTIONAL", "VALUE", "TARGET", "ASYNCHRONOUS", "VOLATILE"};
  if (equals(word_at(dummy->attributes, FLAVOR), "PROCEDURE"))
    return write_external(twin, text, dummy, dummy->name);
  const char *hindrance = write_data_type(twin, text, dummy->type, dummy->attributes);
  const char *intent = word_at(dummy->attributes, INTENT);
  bool is_buffer = strtol(word_at(dummy->attributes, DIRECTIVE_BITS), NULL, 10) & NO_ARG_CHECK;
  if (has_word("IN OUT INOUT", intent))
    text_format(text, ",intent(%s)", intent);
  for (int i = 0; i < COUNT_OF(kept); i++)
    if (is_marked(dummy->attributes, kept[i]))
      text_format(text, ",%s", kept[i]);
  if (is_sort(dummy->shape, "ASSUMED_SHAPE") || is_marked(dummy->attributes, "CONTIGUOUS"))
    text_add(text, ",contiguous");
  text_format(text, "::%s%s\n", dummy->name, is_buffer ? "" : shape_text(twin, dummy->shape));
  if (is_buffer)
    text_format(text, "!dir$ ignore_tkr %s\n", dummy->name);
  return hindrance;
}

// Scalars come first, as bounds may name them.
static const char *write_dummies(Twin *twin, Text *text, const Entity *procedure) {
  Entities dummies = dummies_of(twin, procedure);
  for (int are_arrays = 0; are_arrays <= 1; are_arrays++)
    VEC_FOR_EACH (dummy, dummies) {
      if ((dummy->shape->items.count > 0) != are_arrays)
        continue;
      const char *hindrance = passing_hindrance(twin, procedure, dummy);
      if (hindrance || (hindrance = write_dummy(twin, text, dummy)))
        return hindrance;
    }
  return NULL;
}

static const char *write_result(Twin *twin, Text *text, const Entity *function) {
  const Entity *result = entity_with_id(&twin->file, function->result);
  result = *result->name ? result : function;
  if (result->shape->items.count ||
      (is_a(result->type, "CHARACTER") && !is_form(length_of(result->type), "CONSTANT")) ||
      (is_a(result->type, "DERIVED") && !is_bound_to_c(function) &&
       !is_c_pointer(twin, result->type)))
    return "has a result that the compilers return differently";
  const char *hindrance = write_data_type(twin, text, result->type, result->attributes);
  text_add(text, "::gw__result\n");
  return hindrance;
}

static const char *write_interface(Twin *twin, Text *text, const Entity *entity, const char *name,
                                   bool is_bridged) {
  const Node *attributes = entity->attributes;
  bool is_function = is_marked(attributes, "FUNCTION");
  bool is_abstract = is_marked(attributes, "ABSTRACT");
  text_format(text, "%sinterface\n%s%s%s%s %s(", is_abstract ? "abstract " : "",
              is_bridged ? "module " : "", is_marked(attributes, "PURE") ? "pure " : "impure ",
              is_marked(attributes, "ELEMENTAL") ? "elemental " : "",
              is_function ? "function" : "subroutine", name);
  Entities dummies = dummies_of(twin, entity);
  VEC_FOR_EACH (dummy, dummies)
    text_format(text, "%s%s", dummy_index ? "," : "", dummy->name);
  text_add(text, is_function ? ") result(gw__result)" : ")");
  if (is_bound_to_c(entity))
    text_add(text,
             is_abstract ? " bind(c)" : format(" bind(c,name=\"%s\")", module_symbol(entity)));
  text_add(text, is_bridged ? "\n" : "\nimport\n");
  const char *hindrance = write_dummies(twin, text, entity);
  if (!hindrance && is_function)
    hindrance = write_result(twin, text, entity);
  text_add(text, "end\nend interface\n");
  return hindrance;
}

const char *write_procedure(Twin *twin, Text *text, const Entity *entity, const char *name) {
  const Node *attributes = entity->attributes;
  if (is_marked(attributes, "INTRINSIC INTRINSIC-PROC"))
    return "is one of gfortran's intrinsics";
  if (!has_word("DECL BODY", word_at(attributes, INTERFACE_SOURCE)) ||
      !equals(word_at(entity->type, TYPE_INTERFACE), "0"))
    return equals(name, entity->name) ? write_external(twin, text, entity, name)
                                      : "has been renamed";
  bool is_abstract = is_marked(attributes, "ABSTRACT");
  bool is_external =
      is_marked(attributes, "EXTERNAL") && !is_marked(attributes, "MODULE_PROCEDURE");
  bool is_bridged = !is_abstract && !is_bound_to_c(entity) &&
                    (!is_external || takes_descriptor(twin, entity) || !equals(name, entity->name));
  const char *hindrance = write_interface(twin, text, entity, name, is_bridged);
  if (is_bridged && !hindrance)
    map_put(&twin->modules->link_names, intern(format("_QM%sP%s", twin->name, name)),
            is_external ? format("%s_", entity->name) : module_symbol(entity));
  return hindrance;
}
