// The hand-written syntax of llvm's functions, globals and calls.
#include "dialect/builtin/directives.h"
#include "dialect/cf/branch_hooks.h"
#include "dialect/llvm/build.h"
#include "dialect/llvm/hooks.h"

#include <stdio.h>
#include <string.h>

#define PREFIX_ATTRS "sym_name linkage visibility_ unnamed_addr comdat "

Signature llvm_signature_of(const Type *type) {
  return (Signature){
      .inputs = {.items = type->types.items + 1, .count = type->types.count - 1},
      .results = {.items = type->types.items, .count = !is_llvm_void(type->types.items[0])},
      .is_variadic = (type->flags & LLVM_VARIADIC) != 0};
}

static const struct {
  const char *name;
  const EnumDef *def;
} enum_prefixes[] = {{"linkage", &llvm_linkages},
                     {"visibility_", &llvm_visibilities},
                     {"unnamed_addr", &llvm_unnamed_addrs}};

static bool is_convention_name(const char *word) {
  return ends_with(word, "cc") || starts_with(word, "cc_");
}

// Returns whether the op takes that keyword.
static bool set_prefix(Op *op, const char *word) {
  for (int i = 0; op_has_trait(op, SYMBOL) && i < COUNT_OF(enum_prefixes); i++) {
    int64_t value = enum_named(enum_prefixes[i].def, word);
    if (value != ENUM_INVALID) {
      op_set_attr(op, enum_prefixes[i].name, enum_attr(enum_prefixes[i].def, value));
      return true;
    }
  }
  if (op->code == OP_LLVM_GLOBAL && has_word("constant thread_local", word))
    op_set_attr(op, *word == 'c' ? word : FIELD_thread_local_, attr_unit());
  else if (op->code == OP_LLVM_CALL && enum_named(&llvm_tail_calls, word) != ENUM_INVALID)
    op_set_attr(op, FIELD_TailCallKind,
                enum_attr(&llvm_tail_calls, enum_named(&llvm_tail_calls, word)));
  else if (op->code != OP_LLVM_GLOBAL && is_convention_name(word))
    op_set_attr(op, FIELD_CConv, attr_opaque(format("#llvm.cconv<%s>", word)));
  else
    return false;
  return true;
}

// The keywords before a symbol's name or a callee.
static void parse_prefixes(Parser *p, Op *op) {
  if (op_has_trait(op, SYMBOL))
    set_prefix(op, "named_addr");
  for (const char *word; (word = accept_keyword(p));)
    if (!set_prefix(op, word))
      parse_error(p, "unexpected keyword '%s'", word);
}

bool is_llvm_convention(const Attr *attr) {
  char word[32];
  int length = 0;
  return attr->kind == ATTR_OPAQUE &&
         sscanf(attr->text, "#llvm.cconv<%31[a-z0-9_]>%n", word, &length) == 1 && length &&
         !attr->text[length] && *word >= 'a' && is_convention_name(word);
}

// The keyword in `#llvm.name<keyword>`, unless it is the usual one.
static void print_keyword_attr(Printer *p, const Op *op, const char *name, const char *usual) {
  const char *text = op_text_attr(op, name);
  const char *keyword = text ? strchr(text, '<') : NULL;
  if (keyword && !equals(keyword, usual))
    print_format(p, " %.*s", (int)strlen(keyword) - 2, keyword + 1);
}

static void print_prefixes(Printer *p, const Op *op) {
  bool is_global = op->code == OP_LLVM_GLOBAL;
  for (int i = 0; i < COUNT_OF(enum_prefixes); i++) {
    int64_t value = enum_value(enum_prefixes[i].def, op_attr(op, enum_prefixes[i].name), 0);
    if (enum_prefixes[i].def == &llvm_unnamed_addrs && is_global &&
        op_attr(op, FIELD_thread_local_))
      print_text(p, " thread_local");
    if (value || (i == 0 && is_global))
      print_format(p, " %s", enum_name(enum_prefixes[i].def, value));
  }
  if (!is_global)
    print_keyword_attr(p, op, "CConv", "<ccc>");
  print_text(p, is_global && op_attr(op, FIELD_constant) ? " constant " : " ");
  print_symbol_name(p, op_text_attr(op, FIELD_sym_name));
}

// `keyword(attribute)`, optional.
static void parse_clause(Parser *p, Op *op, const char *keyword, const char *name) {
  if (!accept_token(p, keyword))
    return;
  parse_token(p, "(");
  op_set_attr(op, name, parse_attr(p));
  parse_token(p, ")");
}

static void print_clause(Printer *p, const Op *op, const char *keyword, const char *name) {
  if (!op_attr(op, name))
    return;
  print_format(p, " %s(", keyword);
  print_attr(p, op_attr(op, name));
  print_text(p, ")");
}

void parse_llvm_func(Parser *p, Op *op) {
  parse_prefixes(p, op);
  op_set_attr(op, FIELD_sym_name, attr_string(parse_symbol_name(p)));
  Signature signature = parse_function_signature(p, op);
  if (signature.results.count > 1)
    parse_error(p, "failed to construct function type: expected zero or one function result");
  Type type = *llvm_function_type(signature.results.count ? signature.results.items[0] : NULL,
                                  signature.inputs);
  type.flags = signature.is_variadic ? LLVM_VARIADIC : 0;
  op_set_attr(op, FIELD_function_type, attr_type(type_get(type)));
  parse_clause(p, op, "comdat", "comdat");
  parse_attr_dict_with_keyword(p, op);
  parse_function_body(p, op, signature);
}

void print_llvm_func(Printer *p, const Op *op) {
  print_prefixes(p, op);
  print_function_signature(p, op, llvm_signature_of(op_type_attr(op, FIELD_function_type)), false);
  print_clause(p, op, "comdat", "comdat");
  print_attr_dict_with_keyword(p, op, PREFIX_ATTRS "CConv function_type arg_attrs res_attrs");
  print_function_body(p, op);
}

static const Type *type_of_string(const Attr *value) {
  return value && value->kind == ATTR_STRING ? llvm_array_type(I8, value->integer) : NULL;
}

void parse_llvm_global(Parser *p, Op *op) {
  parse_prefixes(p, op);
  op_set_attr(op, FIELD_sym_name, attr_string(parse_symbol_name(p)));
  parse_token(p, "(");
  if (!next_is(p, ")"))
    op_set_attr(op, FIELD_value, parse_attr(p));
  parse_token(p, ")");
  parse_clause(p, op, "comdat", "comdat");
  parse_attr_dict(p, op);
  const Type *type =
      accept_token(p, ":") ? parse_type(p) : type_of_string(op_attr(op, FIELD_value));
  if (!type)
    parse_error(p, "type can only be omitted for string globals");
  op_set_attr(op, FIELD_global_type, attr_type(type));
  if (!op_attr(op, FIELD_addr_space))
    op_set_attr(op, FIELD_addr_space, attr_int(I32, 0));
  parse_function_body(p, op, (Signature){0});
}

void print_llvm_global(Printer *p, const Op *op) {
  const Attr *value = op_attr(op, FIELD_value);
  const Type *type = op_type_attr(op, FIELD_global_type);
  print_prefixes(p, op);
  print_text(p, "(");
  if (value)
    print_attr(p, value);
  print_text(p, ")");
  print_clause(p, op, "comdat", "comdat");
  print_attr_dict(p, op, PREFIX_ATTRS "global_type constant thread_local_ value");
  if (type != type_of_string(value) || op_body(op, 0)) {
    print_text(p, " : ");
    print_type(p, type);
  }
  print_function_body(p, op);
}

void parse_llvm_call(Parser *p, Op *op) {
  parse_prefixes(p, op);
  Values operands = {0};
  if (next_is(p, "%"))
    vec_push(&operands, parse_operand(p));
  else
    op_set_attr(op, FIELD_callee, attr_symbol(parse_symbol_name(p)));
  Values args = parse_operand_tuple(p, NULL);
  Values targets[2] = {0};
  for (int i = 0; op->code == OP_LLVM_INVOKE && i < COUNT_OF(targets); i++) {
    parse_token(p, i ? "unwind" : "to");
    targets[i] = parse_target(p, op);
  }
  parse_clause(p, op, "vararg", "var_callee_type");
  parse_attr_dict(p, op);
  parse_token(p, ":");
  if (operands.count) {
    check_type(p, operands.items[0], parse_type(p));
    parse_token(p, ",");
  }
  Signature signature = parse_function_signature(p, op);
  check_types(p, args, signature.inputs);
  VEC_FOR_EACH (arg, args)
    vec_push(&operands, arg);
  op_set_group(op, FIELD_callee_operands, operands);
  add_signature(p, op, NO_VALUES, NO_TYPES, signature.results);
  for (int i = 0; i < op->successors.count; i++)
    op_set_group(op, i ? FIELD_unwindDestOperands : FIELD_normalDestOperands, targets[i]);
}

void print_llvm_call(Printer *p, const Op *op) {
  const Attr *callee = op_attr(op, FIELD_callee);
  Values args = op_group(op, FIELD_callee_operands);
  print_keyword_attr(p, op, "CConv", "<ccc>");
  if (op->code == OP_LLVM_CALL)
    print_keyword_attr(p, op, "TailCallKind", "<none>");
  print_text(p, " ");
  if (callee) {
    print_attr(p, callee);
  } else {
    print_value(p, args.items[0]);
    args = (Values){.items = args.items + 1, .count = args.count - 1};
  }
  print_value_tuple(p, args);
  for (int i = 0; i < op->successors.count; i++) {
    print_text(p, i ? " unwind " : " to ");
    print_target(p, op, i);
  }
  print_clause(p, op, "vararg", "var_callee_type");
  print_attr_dict(p, op, "callee CConv TailCallKind var_callee_type arg_attrs res_attrs");
  print_text(p, " : ");
  if (!callee) {
    print_type(p, op_operand(op, 0)->type);
    print_text(p, ", ");
  }
  print_function_signature(
      p, op, (Signature){.inputs = value_types(args), .results = value_types(op->results)}, true);
}

void parse_llvm_landingpad(Parser *p, Op *op) {
  if (accept_token(p, "cleanup"))
    op_set_attr(op, FIELD_cleanup, attr_unit());
  while (accept_token(p, "(")) {
    if (!accept_token(p, "filter"))
      parse_token(p, "catch");
    op_add_operand(op, parse_typed_operand(p));
    parse_token(p, ")");
  }
  parse_attr_dict(p, op);
  parse_token(p, ":");
  op_add_result(op, parse_type(p));
}

void print_llvm_landingpad(Printer *p, const Op *op) {
  print_text(p, op_attr(op, FIELD_cleanup) ? " cleanup" : "");
  for (int i = 0; i < op->operands.count; i++) {
    print_text(p, is_llvm_array(op_operand(op, i)->type) ? " (filter " : " (catch ");
    print_typed_value(p, op_operand(op, i));
    print_text(p, ")");
  }
  print_attr_dict(p, op, "cleanup");
  print_text(p, " : ");
  print_type(p, op_result(op, 0)->type);
}

void parse_gep_indices(Parser *p, Slot *const *slots) {
  VEC(int32_t) indices = {0};
  if (!next_is(p, "]"))
    do {
      bool is_dynamic = next_is(p, "%");
      if (is_dynamic)
        vec_push(&slots[0]->values, parse_operand(p));
      int64_t index = is_dynamic ? GEP_DYNAMIC : parse_integer(p);
      if (index != (int32_t)index)
        parse_error(p, "integer value too large");
      vec_push(&indices, (int32_t)index);
    } while (accept_token(p, ","));
  slots[1]->attr = attr_i32_array(indices.items, indices.count);
}

void print_gep_indices(Printer *p, Slot *const *slots) {
  int next = 0;
  VEC_FOR_EACH (entry, slots[1]->attr->elements) {
    print_text(p, entry_index ? ", " : "");
    if (entry->integer == GEP_DYNAMIC)
      print_value(p, slots[0]->values.items[next++]);
    else
      print_integer(p, entry->integer);
  }
}
