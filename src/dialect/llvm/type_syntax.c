// Inside an llvm type, another one drops its `!llvm.`.
#include "dialect/llvm/type_syntax.h"

#include "dialect/llvm/types.h"

#include <string.h>

// An identified struct named within its own body, where it has none.
enum { LLVM_SELF_REFERENCE = 8 };

static const Type *parse_member(Parser *p) {
  const Type *type = accept_type(p);
  return type ? type : parse_dialect_type(p, dialect_of("llvm"));
}

static int64_t parse_count(Parser *p, int64_t limit) {
  const char *start = parser_position(p);
  int64_t count = parse_integer(p);
  if (count < 0 || count > limit)
    parse_error_at(p, start, "integer value out of range");
  return count;
}

static const Type *parse_pointer(Parser *p) {
  if (next_is(p, "<{") || !accept_token(p, "<"))
    return PTR;
  int space = (int)parse_count(p, INT32_MAX);
  parse_token(p, ">");
  return llvm_ptr_type(space);
}

static const Type *parse_array(Parser *p) {
  parse_token(p, "<");
  int64_t count = parse_count(p, INT64_MAX);
  if (*parser_position(p) != 'x')
    parse_error(p, "expected 'x' in dimension list");
  skip_character(p);
  const Type *element = parse_member(p);
  parse_token(p, ">");
  return llvm_array_type(element, count);
}

// `(type, ...)`; only a function's may end in an ellipsis.
static void parse_members(Parser *p, Type *type, bool is_function) {
  parse_token(p, "(");
  if (!next_is(p, ")"))
    do {
      if (is_function && accept_token(p, "...")) {
        type->flags |= LLVM_VARIADIC;
        break;
      }
      vec_push(&type->types, parse_member(p));
    } while (accept_token(p, ","));
  parse_token(p, ")");
}

static void parse_struct_body(Parser *p, Type *type) {
  if (next_is(p, "\"")) {
    type->label = parse_string(p)->text;
    type->flags = next_is(p, ">") ? LLVM_SELF_REFERENCE : 0;
    if (!type->flags)
      parse_token(p, ",");
    if (!type->flags && accept_token(p, "opaque"))
      type->flags = LLVM_OPAQUE;
    if (type->flags)
      return;
  }
  type->flags = accept_token(p, "packed") ? LLVM_PACKED : 0;
  parse_members(p, type, false);
}

const Type *parse_llvm_type(Parser *p, const char *mnemonic) {
  if (equals(mnemonic, "ptr"))
    return parse_pointer(p);
  if (equals(mnemonic, "array"))
    return parse_array(p);
  if (equals(mnemonic, "void"))
    return llvm_void_type();
  bool is_struct = equals(mnemonic, "struct");
  if (!is_struct && !equals(mnemonic, "func")) {
    if (!has_word("token label metadata target ppc_fp128 x86_amx", mnemonic))
      parse_error(p, "unknown LLVM type: %s", mnemonic);
    return NULL;
  }
  const Type *usual[16];
  Type type = {.kind = TYPE_DIALECT,
               .name = is_struct ? "llvm.struct" : "llvm.func",
               .types = {.items = usual, .capacity = COUNT_OF(usual)}};
  parse_token(p, "<");
  if (is_struct) {
    parse_struct_body(p, &type);
  } else {
    vec_push(&type.types, parse_member(p));
    parse_members(p, &type, true);
  }
  parse_token(p, ">");
  return type_get(type);
}

static void print_member(Printer *p, const Type *type) {
  if (type->kind == TYPE_DIALECT && starts_with(type->name, "llvm."))
    print_llvm_type(p, type);
  else if (type->kind == TYPE_OPAQUE && starts_with(type->name, "!llvm."))
    print_text(p, type->name + strlen("!llvm."));
  else
    print_type(p, type);
}

static void print_members(Printer *p, const Type *type, int first) {
  print_text(p, "(");
  for (int i = first; i < type->types.count; i++) {
    print_text(p, i > first ? ", " : "");
    print_member(p, type->types.items[i]);
  }
  if (type->flags & LLVM_VARIADIC)
    print_text(p, type->types.count > first ? ", ..." : "...");
  print_text(p, ")");
}

static void print_struct_body(Printer *p, const Type *type) {
  if (type->label)
    print_attr(p, attr_string(type->label));
  if (type->flags & LLVM_SELF_REFERENCE)
    return;
  print_text(p, type->label ? ", " : "");
  print_text(p, type->flags & LLVM_OPAQUE ? "opaque" : type->flags & LLVM_PACKED ? "packed " : "");
  if (!(type->flags & LLVM_OPAQUE))
    print_members(p, type, 0);
}

void print_llvm_type(Printer *p, const Type *type) {
  print_text(p, type->name + strlen("llvm."));
  if (is_llvm_void(type) || (is_llvm_ptr(type) && !type->width))
    return;
  print_text(p, "<");
  if (is_llvm_ptr(type)) {
    print_integer(p, type->width);
  } else if (is_llvm_struct(type)) {
    print_struct_body(p, type);
  } else if (is_llvm_array(type)) {
    print_integer(p, type->width);
    print_text(p, " x ");
    print_member(p, type->types.items[0]);
  } else {
    print_member(p, type->types.items[0]);
    print_text(p, " ");
    print_members(p, type, 1);
  }
  print_text(p, ">");
}
