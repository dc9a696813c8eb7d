// The printer's state, shared by the print*.c files.
#ifndef GANGWAY_IR_PRINTER_H
#define GANGWAY_IR_PRINTER_H

#include "ir/alias.h"
#include "ir/op_info.h"
#include "ir/print.h"
#include "ir/syntax.h"

#include <string.h>

// Where an alias's definition must stand.
typedef enum { ALIAS_UNUSED, ALIAS_ANYWHERE, ALIAS_FIRST } AliasNeed;

struct Printer {
  char *bytes; // from malloc(), since a large text would leave its old copies in the arena
  size_t length, capacity;
  FILE *stream; // if set, takes the text as it grows
  PrintOptions options;
  int indent;
  const Op *op;
  const char *default_dialect;
  Strings value_names; // see print_value.c
  Map type_texts;
  VEC(NamedAttr) attrs; // scratch

  unsigned char *alias_needs; // by serial; NULL if aliases are not used
  int alias_limit;            // only those with a lower serial may be used
  AliasNeed need;             // of the aliases met now
  Map scanned;                // opaque texts
};

void printer_grow(Printer *p, size_t more);
static inline void print_bytes(Printer *p, const char *bytes, size_t length) {
  if (p->capacity - p->length <= length)
    printer_grow(p, length);
  memcpy(p->bytes + p->length, bytes, length);
  p->length += length;
}
static inline void print_char(Printer *p, char c) {
  print_bytes(p, &c, 1);
}
void print_string(Printer *p, const char *bytes, size_t length);
void print_keyword_or_string(Printer *p, const char *name);
void print_float(Printer *p, const Attr *attr);
void print_dense_values(Printer *p, Attrs elements);
// `name = value`, or a unit attribute's name.
void print_entry(Printer *p, const char *name, const Attr *value);

// print_alias.c
// Writes the alias of a type or attribute, if it has one.
bool print_alias(Printer *p, const void *target);
// Writes text that may name aliases.
void print_opaque(Printer *p, const char *text);
void print_op_location(Printer *p, Loc loc);
// Appends the definitions that the text so far needs; returns where those that go first start.
size_t print_alias_definitions(Printer *p);

// print_value.c
void name_values(Printer *p, const Op *root);
// Without the `#index` of one result among several.
void print_value_name(Printer *p, const Value *value);

// print.c
typedef enum { ALL_ATTRS, OWN_ATTRS, OTHER_ATTRS } AttrChoice;
// Puts the chosen attributes in `p->attrs`, leaving out defaults and the fields whose bit of
// `generations` is set for the printer's syntax.
void collect_attrs(Printer *p, const Op *op, AttrChoice choice, const unsigned char *generations);
void print_collected(Printer *p, const char *opener, const char *closer);

#endif
