// The acc attributes that have parameters. The IR keeps them as text, which this file writes and
// takes apart.
#include "dialect/acc/acc.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static size_t word_length(const char *text) {
  size_t length = 0;
  while (isalnum((unsigned char)text[length]) || (text[length] && strchr("_$.", text[length])))
    length++;
  return length;
}

// Reads a bare or quoted name, and moves past it.
static const char *read_name(const char **cursor) {
  const char *text = *cursor;
  if (*text != '"') {
    *cursor += word_length(text);
    return intern_bytes(text, (size_t)(*cursor - text));
  }
  Text name = {0};
  for (text++; *text && *text != '"'; text++) {
    char c = *text;
    if (c == '\\' && isxdigit((unsigned char)text[1]) && isxdigit((unsigned char)text[2])) {
      c = (char)strtol((char[]){text[1], text[2], '\0'}, NULL, 16);
      text += 2;
    } else if (c == '\\' && text[1]) {
      c = *++text;
    }
    text_add_char(&name, c);
  }
  *cursor = text + (*text != '\0');
  return intern(text_string(&name));
}

// The bare and quoted names in the attribute's text, after the first `opener`.
static Strings names_in(const Attr *attr, char opener) {
  Strings names = {0};
  const char *text = attr && attr->kind == ATTR_OPAQUE ? strchr(attr->text, opener) : NULL;
  while (text && *text)
    if (*text == '"' || word_length(text))
      vec_push(&names, read_name(&text));
    else
      text++;
  return names;
}

static const char *quoted(const char *name) {
  Text text = {0};
  text_add_char(&text, '"');
  for (const unsigned char *c = (const unsigned char *)name; *c; c++)
    if (*c == '"' || *c == '\\' || !isprint(*c))
      text_format(&text, "\\%02X", *c);
    else
      text_add_char(&text, (char)*c);
  text_add_char(&text, '"');
  return text_string(&text);
}

static const char *symbol_text(const char *name) {
  bool is_bare = (isalpha((unsigned char)*name) || *name == '_') && !name[word_length(name)];
  return format("@%s", is_bare ? name : quoted(name));
}

const Attr *acc_par_dims_attr(unsigned dims) {
  Text names = {0};
  for (int dim = ACC_DIM_BLOCK_Z; dim >= 0; dim--)
    if (dims & 1U << dim)
      text_format(&names, "%s%s", names.length ? ", " : "", enum_name(&acc_par_dims, dim));
  return attr_opaque(format("#acc<par_dims[%s]>", text_string(&names)));
}

unsigned acc_par_dims_of(const Attr *attr) {
  unsigned dims = 0;
  Strings names = names_in(attr, '[');
  VEC_FOR_EACH (name, names) {
    int64_t dim = enum_named(&acc_par_dims, name);
    if (dim != ENUM_INVALID)
      dims |= 1U << dim;
  }
  return dims;
}

const Attr *acc_declare_attr(AccDataClause clause, bool is_implicit) {
  return attr_opaque(format("#acc.declare<dataClause =  %s%s>",
                            enum_name(&acc_data_clauses, clause),
                            is_implicit ? ", implicit = true" : ""));
}

AccDataClause acc_declared_clause(const Op *op) {
  Strings names = names_in(op_attr(op, ACC_DECLARE_ATTR), '<');
  VEC_FOR_EACH (name, names)
    if (enum_named(&acc_data_clauses, name) != ENUM_INVALID)
      return (AccDataClause)enum_named(&acc_data_clauses, name);
  return 0;
}

Strings acc_routines_of(const Op *function) {
  return names_in(op_attr(function, ACC_ROUTINE_INFO_ATTR), '[');
}

void acc_add_routine_info(Op *function, const char *routine) {
  Strings routines = acc_routines_of(function);
  Text list = {0};
  VEC_FOR_EACH (known, routines)
    text_format(&list, "%s, ", symbol_text(known));
  op_set_attr(
      function, ACC_ROUTINE_INFO_ATTR,
      attr_opaque(format("#acc.routine_info<[%s%s]>", text_string(&list), symbol_text(routine))));
}

const Attr *acc_specialized_attr(AccSpecialized specialized) {
  return attr_opaque(
      format("#acc.specialized_routine<%s, <%s>, %s>", symbol_text(specialized.routine),
             enum_name(&acc_par_levels, specialized.level), quoted(specialized.function)));
}

AccSpecialized acc_specialized_of(const Op *function) {
  Strings names = names_in(op_attr(function, ACC_SPECIALIZED_ROUTINE_ATTR), '<');
  if (names.count < 3)
    return (AccSpecialized){0};
  int64_t level = enum_named(&acc_par_levels, names.items[names.count - 2]);
  return (AccSpecialized){.routine = names.items[0],
                          .level = level == ENUM_INVALID ? ACC_LEVEL_SEQ : (AccParLevel)level,
                          .function = vec_last(&names)};
}
