// What the text says and the IR has no place for: aliases (`#name = ...`, `!name = ...`), the
// locations of block arguments, and resources. The parser records them and the printer writes them
// back. Alias names are unique across modules, so ops may move from one module to another.
#ifndef GANGWAY_IR_ALIAS_H
#define GANGWAY_IR_ALIAS_H

#include "ir/op.h"

typedef struct {
  const char *name; // interned, with its sigil
  const Attr *attr; // one of these two is set once it is defined
  const Type *type;
  int serial;       // its place in `aliases`
  bool is_trailing; // defined after the ops
  int depth;        // of nesting, through other aliases too
  size_t expansion; // the bytes that those others add to it
  size_t length;
} Alias;

typedef struct {
  VEC(Alias *) aliases; // in order of definition, so each refers only to earlier ones
  Map alias_by_name;
  Map alias_by_target; // those that the printer writes in place of their attribute or type
  Map argument_locations;
  Map resources; // a module's `{-# ... #-}`
  Map places;    // a location attribute's Loc
} TextExtras;

extern TextExtras text_extras;

// Skips the string literal at `quote`. Returns NULL if it does not end on its line.
const char *skip_string_literal(const char *quote);
// The end of the alias name whose `#` or `!` is at `sigil`, or NULL for a dialect's name.
const char *alias_name_end(const char *sigil);
// Forgets all this, and what op_info() caches; part of ir_reset().
void text_reset(void);

#endif
