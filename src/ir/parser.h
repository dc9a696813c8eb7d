// The parser's state, shared by lex.c and the parse*.c files. There is no token stream: `at` always
// rests on the first character of the next token, and the text ends with a NUL.
#ifndef GANGWAY_IR_PARSER_H
#define GANGWAY_IR_PARSER_H

#include "ir/alias.h"
#include "ir/parse.h"
#include "ir/syntax.h"

#include <setjmp.h>

typedef struct Binding Binding;
typedef VEC(Binding *) Bindings;
typedef struct Forward Forward;
typedef struct RegionScope RegionScope;

typedef struct {
  Value *value;
  const char *position;
} Mention;

typedef struct {
  Op *op; // or NULL, for a block argument
  Value *argument;
  const Alias *alias; // or NULL, if it is written out
  const Attr *attr;
  const char *position;
} PendingLocation;

struct Parser {
  const char *start, *end, *at;
  const char *token_end; // of the previous token
  const char *released;  // see ParseOptions.is_mapped
  const char *file;
  ParseOptions options;
  bool is_quiet; // errors are not reported
  jmp_buf escape;
  int depth, deepest;
  size_t expansion; // see Alias

  // A cursor for turning positions into lines.
  const char *line_start, *line_cursor;
  uint32_t line;

  bool reads_module; // else alias names are the unique ones
  Map aliases;       // by the names written here
  VEC(PendingLocation) pending_locations;

  Op *op;
  const char *default_dialect;
  Map checked_op_names;
  RegionScope *scope;
  Map named_values;
  Bindings numbered_values[2];
  Bindings defined; // of the open regions
  VEC(Forward *) forwards;
  VEC(Mention) mentions; // the operands of the open ops

  // Stacks that save an allocation for each list.
  Types types;
  Attrs attrs;
};

// lex.c
static inline bool is_digit(char c) {
  return c >= '0' && c <= '9';
}
static inline bool is_letter(char c) {
  return (unsigned)((c | ' ') - 'a') < 26 || c == '_';
}
// Both return their argument if there is no such name.
const char *bare_id_end(const char *at);
const char *suffix_id_end(const char *at);
void parser_start(Parser *p, const char *text, size_t length, const char *file);
// Ends the current token at `end`, and skips spaces and comments.
void advance_to(Parser *p, const char *end);
static inline bool accept_char(Parser *p, char c) {
  if (*p->at != c)
    return false;
  advance_to(p, p->at + 1);
  return true;
}
_Noreturn void expected(Parser *p, const char *what);
static inline void parse_char(Parser *p, char c, const char *what) {
  if (!accept_char(p, c))
    expected(p, what);
}
Loc loc_at(Parser *p, const char *position);
void enter_nesting(Parser *p);
// The contents of a string literal, interned.
const char *parse_string_bytes(Parser *p, size_t *length);
// From `start` through the brackets that open at `p->at`, with aliases under their unique names.
const char *parse_bracketed(Parser *p, const char *start);

// parse_alias.c
// Reads `#name` or `!name` if that is an alias, which must be defined.
const Alias *accept_alias(Parser *p);
Alias *mention_alias(Parser *p, const char *name);
void parse_alias_definition(Parser *p, bool is_trailing);

// parse_type.c
// Pushes the inputs and results on `p->types`; returns where the results start.
int push_function_type(Parser *p);
// The list is valid until the next push.
Types pop_types(Parser *p, int base);

// parse_attr.c, parse_dense.c, parse_number.c
// A number, `true` or `false`.
const Attr *parse_scalar(Parser *p, const Type *type);
// Reads again the elements after `angle`, now that their type is known. Returns NULL for those that
// stay as written, such as hexadecimal data.
const char *respell_dense(Parser *p, const char *angle, const Type *type);
// Numbers up to a closing bracket, as an ATTR_DENSE_ARRAY.
const Attr *parse_dense_values(Parser *p, const Type *type);
// Pushes the keys and values of `{...}` on `p->attrs`.
void parse_entries(Parser *p);
const Attr *parse_number(Parser *p, const Type *type);
// What follows an enum's mnemonic, such as `<nvidia>`.
const Attr *parse_enum_body(Parser *p, const EnumDef *def);

// parse_loc.c
const Attr *parse_location(Parser *p);
// An optional `loc(...)`, which may name an alias that is defined later.
void parse_trailing_location(Parser *p, Op *op);
void resolve_locations(Parser *p, int first_alias);

// parse_value.c
void open_scope(Parser *p, RegionScope *scope);
void close_scope(Parser *p);
// The name at `position` now means `count` values from `first` on.
void define_values(Parser *p, const char *position, Value *first, int count);
Block *define_block(Parser *p);
bool accept_comma_before_operand(Parser *p);
void resolve_forwards(Parser *p);

typedef struct {
  Block *block;
  const char *position; // of its first mention
  bool is_defined;
} Label;

struct RegionScope {
  RegionScope *outer;
  int first_definition;
  Map labels;
  VEC(Label *) mentioned_labels;
};

// parse.c
// Gives an op that has none its operands or results, without spare room.
void reserve_operands(Op *op, int count);
void add_results(Op *op, Types types);
void reserve_attrs(Op *op, int more);
// An optional `<{...}>`.
void parse_properties(Parser *p, Op *op);

#endif
