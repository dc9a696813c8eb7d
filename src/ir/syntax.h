// For the hand-written pieces of an op's syntax: a Directive, or a row's `parse` and `print`.
//
// A `parse_` function reads its piece or reports an error; `accept_` reads it if it comes next;
// `next_is` only looks. An error does not return: it abandons the whole parse.
#ifndef GANGWAY_IR_SYNTAX_H
#define GANGWAY_IR_SYNTAX_H

#include "ir/dialect.h"

// One field of the op being parsed or printed. `$x` and `type($x)` are the same slot.
typedef struct {
  Values values;     // an operand group
  Types types;       // of an operand or result group; if a parser leaves none, they are inferred
  const Attr *attr;  // NULL if absent
  Region *region;    // exists already
  Blocks successors; //
} Slot;

// `custom<Name>($a, $b)` gets one slot for each argument. Unless `` comes before it, a space has
// been printed. As an optional group's first element, it is absent if it reads nothing.
struct Directive {
  const char *name;
  void (*parse)(Parser *parser, Slot *const *slots);
  void (*print)(Printer *printer, Slot *const *slots);
};

typedef void OpParser(Parser *parser, Op *op);
typedef void OpPrinter(Printer *printer, const Op *op);

// ---- Parsing

_Noreturn void parse_error(Parser *p, const char *pattern, ...)
    __attribute__((format(printf, 2, 3)));
// `position` is an earlier result of parser_position().
_Noreturn void parse_error_at(Parser *p, const char *position, const char *pattern, ...)
    __attribute__((format(printf, 3, 4)));
const char *parser_position(Parser *p);
// The op being parsed. It has its regions; a Directive sees none of its other fields yet.
Op *parser_op(const Parser *p);

// A token is punctuation or a whole keyword. next_is() also takes "%", "@", "^", "#", "!" and "\"".
bool next_is(Parser *p, const char *token);
bool accept_token(Parser *p, const char *token);
void parse_token(Parser *p, const char *token);
// These return interned text.
const char *accept_keyword(Parser *p);
const char *parse_keyword(Parser *p);
const char *parse_symbol_name(Parser *p);
const Attr *parse_string(Parser *p);
bool next_is_integer(Parser *p);
int64_t parse_integer(Parser *p);

// For what is no token, such as the `x` of `4xi32`.
void skip_character(Parser *p);

const Type *accept_type(Parser *p);
const Type *parse_type(Parser *p);
// One written without its `!dialect.`.
const Type *parse_dialect_type(Parser *p, const Dialect *dialect);
// One or more, separated by commas.
Types parse_types(Parser *p);
// What follows `->`: one type, or any number in parentheses.
Types parse_result_types(Parser *p);
const Attr *parse_attr(Parser *p);
const Attr *accept_attr(Parser *p, const Type *type);
// A number takes this type, and no `: type` follows it.
const Attr *parse_attr_of_type(Parser *p, const Type *type);
// The bare keyword, or a set's keywords.
const Attr *parse_enum(Parser *p, const EnumDef *def);
// An optional `{...}`, or `attributes {...}`, after an optional `<{...}>`.
void parse_attr_dict(Parser *p, Op *op);
void parse_attr_dict_with_keyword(Parser *p, Op *op);

// A value that is defined later has no type until check_types() gives it one. The engine calls that
// for a Directive's slots.
Value *parse_operand(Parser *p);
// None or more, separated by commas. A comma that no operand follows is left.
Values parse_operands(Parser *p);
void check_type(Parser *p, Value *value, const Type *type);
void check_types(Parser *p, Values values, Types types);
// `%value : type`, checked.
Value *parse_typed_operand(Parser *p);
Block *parse_successor(Parser *p);

// An entry block's argument, named before the region opens.
typedef struct {
  const char *position;
  const Type *type;
  int location; // the parser's note of its `loc(...)`
} Argument;
typedef VEC(Argument) Arguments;
// `%name`; the caller sets the type.
Argument parse_argument(Parser *p);
// `%name : type`, with an optional location.
Argument parse_typed_argument(Parser *p);
void accept_argument_location(Parser *p, Argument *argument);
// The op's implicit terminator is added later, if missing.
void parse_region(Parser *p, Region *region, Arguments entry_args);

// ---- Printing

Syntax printer_syntax(const Printer *p);
const Op *printer_op(const Printer *p);

void print_text(Printer *p, const char *text);
void print_format(Printer *p, const char *pattern, ...) __attribute__((format(printf, 2, 3)));
void print_integer(Printer *p, int64_t value);
// Starts an indented line.
void print_newline(Printer *p);
void print_symbol_name(Printer *p, const char *name);
void print_type(Printer *p, const Type *type);
void print_types(Printer *p, Types types);
void print_result_types(Printer *p, Types types);
void print_function_type(Printer *p, Types inputs, Types results);
void print_attr(Printer *p, const Attr *attr);
void print_attr_without_type(Printer *p, const Attr *attr);
void print_enum(Printer *p, const EnumDef *def, const Attr *attr);
// ` {...}`, or nothing if it is empty. Leaves out operandSegmentSizes, defaults and `omitted`:
// names separated by spaces, or NULL.
void print_attr_dict(Printer *p, const Op *op, const char *omitted);
void print_attr_dict_with_keyword(Printer *p, const Op *op, const char *omitted);

// Also names a block argument before its region is printed.
void print_value(Printer *p, const Value *value);
void print_values(Printer *p, Values values);
// `%value : type`.
void print_typed_value(Printer *p, const Value *value);
// `%value: type`, and its location if those are printed.
void print_argument(Printer *p, const Value *argument);
void print_argument_location(Printer *p, const Value *argument);
void print_successor(Printer *p, const Block *block);
// Leaves out the op's implicit terminator where that is safe.
void print_region(Printer *p, const Region *region, bool with_entry_args);
// For a region whose arguments are named before it.
void print_region_with_terminator(Printer *p, const Region *region);

#endif
