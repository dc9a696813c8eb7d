// An op's declarative syntax (ir/op_def.h has the language), compiled into a tree of elements that
// format_parse.c and format_print.c interpret.
#ifndef GANGWAY_IR_FORMAT_H
#define GANGWAY_IR_FORMAT_H

#include "ir/op_info.h"
#include "ir/syntax.h"

typedef enum {
  ELEMENT_LITERAL,         // text
  ELEMENT_FIELD,           // slot
  ELEMENT_OPERANDS,        // all of them
  ELEMENT_TYPES,           // slot
  ELEMENT_FUNCTIONAL_TYPE, // two children
  ELEMENT_GROUP,           // optional: children, otherwise, anchor
  ELEMENT_OILIST,          // each child is a group with no anchor
  ELEMENT_CUSTOM,          // directive; the children are its arguments
  ELEMENT_ATTR_DICT,       // text is the keyword, if any
  ELEMENT_PROP_DICT,
} ElementKind;

typedef struct Element Element;
typedef VEC(Element *) Elements;
struct Element {
  ElementKind kind;
  const char *text;
  int slot; // a field's index, or one of the two below
  bool is_qualified, has_space_before;
  unsigned generations; // in which a group is printed
  Elements children, otherwise;
  const Element *anchor;
  const Directive *directive;
};

// An op has a slot for each field, and these two more.
static inline int all_operands_slot(const OpInfo *info) {
  return info->all.count;
}
static inline int all_results_slot(const OpInfo *info) {
  return info->all.count + 1;
}
enum { EXTRA_SLOTS = 2, MAX_DIRECTIVE_ARGS = 32 };

typedef struct Format {
  Elements elements;
  unsigned char *generations; // for each field, those in which an element prints it
  bool has_prop_dict;
} Format;

static inline unsigned generation_bit(Syntax syntax) {
  return 1U << (syntax - SYNTAX_22);
}

const Format *format_compile(const OpInfo *info);
void format_parse(Parser *p, Op *op, const OpInfo *info);
void format_print(Printer *p, const Op *op, const OpInfo *info);

#endif
