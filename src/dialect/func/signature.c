// Parsing, printing and verifying function signatures.
#include "dialect/func/signature.h"

#include "ir/print.h"
#include "ir/verify.h"

// Appends the attributes of item `index`; the list stays empty until some item has any.
static void parse_item_attrs(Parser *p, Attrs *list, int index) {
  if (!next_is(p, "{") && !list->count)
    return;
  const Attr *none = attr_get((Attr){.kind = ATTR_DICTIONARY});
  while (list->count < index)
    vec_push(list, none);
  vec_push(list, next_is(p, "{") ? parse_attr(p) : none);
}

static void parse_input(Parser *p, Signature *signature, Attrs *attrs) {
  Argument argument = {0};
  bool is_named = next_is(p, "%");
  if (signature->inputs.count && is_named != (signature->arguments.count > 0))
    parse_error(p,
                is_named ? "expected type instead of SSA identifier" : "expected SSA identifier");
  if (is_named) {
    argument = parse_argument(p);
    parse_token(p, ":");
  }
  argument.type = parse_type(p);
  parse_item_attrs(p, attrs, signature->inputs.count);
  vec_push(&signature->inputs, argument.type);
  if (is_named) {
    accept_argument_location(p, &argument);
    vec_push(&signature->arguments, argument);
  }
}

static void parse_results(Parser *p, Signature *signature, Attrs *attrs) {
  if (!accept_token(p, "(")) {
    vec_push(&signature->results, parse_type(p));
    return;
  }
  if (!next_is(p, ")"))
    do {
      vec_push(&signature->results, parse_type(p));
      parse_item_attrs(p, attrs, signature->results.count - 1);
    } while (accept_token(p, ","));
  parse_token(p, ")");
}

Signature parse_function_signature(Parser *p, Op *op) {
  Signature signature = {0};
  Attrs input_attrs = {0};
  Attrs result_attrs = {0};
  parse_token(p, "(");
  if (!next_is(p, ")"))
    do {
      signature.is_variadic = op->code == OP_LLVM_FUNC && accept_token(p, "...");
      if (!signature.is_variadic)
        parse_input(p, &signature, &input_attrs);
    } while (!signature.is_variadic && accept_token(p, ","));
  parse_token(p, ")");
  if (accept_token(p, "->"))
    parse_results(p, &signature, &result_attrs);
  if (input_attrs.count)
    op_set_attr(op, FIELD_arg_attrs, attr_array(input_attrs));
  if (result_attrs.count)
    op_set_attr(op, FIELD_res_attrs, attr_array(result_attrs));
  return signature;
}

static const Attr *item_attrs(const Attr *list, int index) {
  const Attr *attrs = list && index < list->elements.count ? list->elements.items[index] : NULL;
  return attrs && attrs->elements.count ? attrs : NULL;
}

static void print_items(Printer *p, Types types, const Attr *attrs, const Block *entry) {
  for (int i = 0; i < types.count; i++) {
    print_text(p, i ? ", " : "");
    if (entry) {
      print_value(p, block_arg(entry, i));
      print_text(p, ": ");
    }
    print_type(p, types.items[i]);
    if (item_attrs(attrs, i)) {
      print_text(p, " ");
      print_attr(p, item_attrs(attrs, i));
    }
    if (entry)
      print_argument_location(p, block_arg(entry, i));
  }
}

void print_function_signature(Printer *p, const Op *op, Signature signature, bool needs_arrow) {
  print_text(p, "(");
  print_items(p, signature.inputs, op_attr(op, FIELD_arg_attrs),
              op->regions.count ? op_body(op, 0) : NULL);
  if (signature.is_variadic)
    print_text(p, signature.inputs.count ? ", ..." : "...");
  print_text(p, ")");
  Types results = signature.results;
  if (!results.count && !needs_arrow)
    return;
  const Attr *attrs = op_attr(op, FIELD_res_attrs);
  bool is_bare =
      results.count == 1 && results.items[0]->kind != TYPE_FUNCTION && !item_attrs(attrs, 0);
  print_text(p, is_bare ? " -> " : " -> (");
  print_items(p, results, attrs, NULL);
  print_text(p, is_bare ? "" : ")");
}

void parse_function_body(Parser *p, Op *op, Signature signature) {
  const char *start = parser_position(p);
  if (!next_is(p, "{") || next_is(p, "{-#"))
    return;
  parse_region(p, op_region(op, 0), signature.arguments);
  if (!op_body(op, 0))
    parse_error_at(p, start, "expected non-empty function body");
}

void print_function_body(Printer *p, const Op *op) {
  if (!op_body(op, 0))
    return;
  print_text(p, " ");
  print_region(p, op_region(op, 0), false);
}

Signature signature_of(const Type *function_type) {
  return (Signature){.inputs = function_inputs(function_type),
                     .results = function_results(function_type)};
}

static bool verify_attr_count(const Op *op, const char *name, const char *noun, int count) {
  const Attr *list = op_attr(op, name);
  return !list || list->elements.count == count ||
         op_error(op,
                  "expects %s attribute array to have the same number of elements as the number of "
                  "function %ss, got %d, but expected %d",
                  noun, noun, list->elements.count, count);
}

bool verify_signature(const Op *function, Signature signature) {
  if (!verify_attr_count(function, "arg_attrs", "argument", signature.inputs.count) ||
      !verify_attr_count(function, "res_attrs", "result", signature.results.count))
    return false;
  const Block *entry = op_body(function, 0);
  // A GPU function's buffers are further arguments.
  if (entry && (function->code == OP_GPU_FUNC ? entry->args.count < signature.inputs.count
                                              : entry->args.count != signature.inputs.count))
    return op_error(function, "entry block must have %d arguments to match function signature",
                    signature.inputs.count);
  for (int i = 0; entry && i < signature.inputs.count; i++)
    if (block_arg(entry, i)->type != signature.inputs.items[i])
      return op_error(function,
                      "type of entry block argument #%d('%s') must match the type of the "
                      "corresponding argument in function signature('%s')",
                      i, type_to_text(block_arg(entry, i)->type),
                      type_to_text(signature.inputs.items[i]));
  return true;
}
