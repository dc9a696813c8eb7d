// The scf ops whose regions' arguments are named in front of them.
#include "dialect/builtin/directives.h"
#include "dialect/scf/build.h"
#include "dialect/scf/hooks.h"

void parse_for(Parser *p, Op *op) {
  if (accept_token(p, "unsigned"))
    op_set_attr(op, FIELD_unsignedCmp, attr_unit());
  Arguments arguments = {0};
  vec_push(&arguments, parse_argument(p));
  parse_token(p, "=");
  Value *lower = parse_operand(p);
  parse_token(p, "to");
  Value *upper = parse_operand(p);
  parse_token(p, "step");
  Value *step = parse_operand(p);
  Values inits = {0};
  Types results = {0};
  if (accept_token(p, "iter_args")) {
    parse_assignments(p, &arguments, &inits);
    parse_token(p, "->");
    results = parse_result_types(p);
  }
  if (inits.count != results.count)
    parse_error(p, "mismatch in number of loop-carried values and defined values");
  const Type *type = accept_token(p, ":") ? parse_type(p) : type_index();
  for (int i = 0; i < arguments.count; i++)
    arguments.items[i].type = i ? results.items[i - 1] : type;
  add_signature(p, op, VALUES(lower, upper, step), TYPES(type, type, type), NO_TYPES);
  add_signature(p, op, inits, results, results);
  parse_region(p, op_region(op, 0), arguments);
  parse_attr_dict(p, op);
}

void print_for(Printer *p, const Op *op) {
  static const char *const words[] = {" = ", " to ", " step "};
  print_text(p, op_attr(op, FIELD_unsignedCmp) ? " unsigned " : " ");
  print_value(p, for_index(op));
  for (int i = 0; i < FOR_INITS; i++) {
    print_text(p, words[i]);
    print_value(p, op_operand(op, i));
  }
  if (op->results.count) {
    print_text(p, " iter_args");
    print_assignments(p, op_body(op, 0), 1, op_group(op, FIELD_initArgs));
    print_text(p, " -> (");
    print_types(p, value_types(op->results));
    print_text(p, ")");
  }
  if (for_index(op)->type->kind != TYPE_INDEX) {
    print_text(p, "  : ");
    print_type(p, for_index(op)->type);
  }
  print_text(p, " ");
  print_region(p, op_region(op, 0), false);
  print_attr_dict(p, op, "unsignedCmp");
}

void parse_while(Parser *p, Op *op) {
  Arguments arguments = {0};
  Values inits = {0};
  if (next_is(p, "("))
    parse_assignments(p, &arguments, &inits);
  parse_token(p, ":");
  const Type *type = parse_type(p);
  if (type->kind != TYPE_FUNCTION || type->width != inits.count)
    parse_error(p, "expected as many input types as operands");
  add_signature(p, op, inits, function_inputs(type), function_results(type));
  for (int i = 0; i < arguments.count; i++)
    arguments.items[i].type = type->types.items[i];
  parse_region(p, op_region(op, 0), arguments);
  parse_token(p, "do");
  parse_region(p, op_region(op, 1), (Arguments){0});
  parse_attr_dict_with_keyword(p, op);
}

void print_while(Printer *p, const Op *op) {
  Values inits = op_operands(op);
  if (inits.count) {
    print_text(p, " ");
    print_assignments(p, op_body(op, 0), 0, inits);
  }
  print_text(p, " : ");
  print_function_type(p, value_types(inits), value_types(op->results));
  print_text(p, " ");
  print_region(p, op_region(op, 0), false);
  print_text(p, " do ");
  print_region(p, op_region(op, 1), true);
  print_attr_dict_with_keyword(p, op, NULL);
}

static const struct {
  const char *keyword, *group;
} parallel_bounds[] = {{"=", "lowerBound"}, {"to", "upperBound"}, {"step", "step"}};

void parse_parallel(Parser *p, Op *op) {
  Arguments indices = {0};
  parse_token(p, "(");
  do {
    vec_push(&indices, parse_argument(p));
    vec_last(&indices).type = type_index();
  } while (accept_token(p, ","));
  parse_token(p, ")");
  for (int i = 0; i < COUNT_OF(parallel_bounds); i++) {
    parse_token(p, parallel_bounds[i].keyword);
    op_set_group(op, parallel_bounds[i].group, parse_operand_tuple(p, type_index()));
  }
  Values inits = accept_token(p, "init") ? parse_operand_tuple(p, NULL) : NO_VALUES;
  Types results = accept_token(p, "->") ? parse_result_types(p) : NO_TYPES;
  check_types(p, inits, results);
  op_set_group(op, FIELD_initVals, inits);
  add_signature(p, op, NO_VALUES, NO_TYPES, results);
  parse_region(p, op_region(op, 0), indices);
  parse_attr_dict(p, op);
}

void print_parallel(Printer *p, const Op *op) {
  print_text(p, " ");
  print_value_tuple(p, op_body(op, 0)->args);
  for (int i = 0; i < COUNT_OF(parallel_bounds); i++) {
    print_format(p, " %s ", parallel_bounds[i].keyword);
    print_value_tuple(p, op_group(op, parallel_bounds[i].group));
  }
  if (op->results.count) {
    print_text(p, " init ");
    print_value_tuple(p, op_group(op, FIELD_initVals));
    print_text(p, " -> ");
    print_result_types(p, value_types(op->results));
  }
  print_text(p, " ");
  print_region_with_terminator(p, op_region(op, 0));
  print_attr_dict(p, op, NULL);
}

void parse_reduce(Parser *p, Op *op) {
  if (accept_token(p, "(")) {
    Values values = parse_operands(p);
    parse_token(p, ":");
    add_signature(p, op, values, parse_types(p), NO_TYPES);
    parse_token(p, ")");
    do
      parse_region(p, op_add_region(op), (Arguments){0});
    while (accept_token(p, ","));
  }
  parse_attr_dict(p, op);
}

void print_reduce(Printer *p, const Op *op) {
  if (op->operands.count) {
    print_text(p, "(");
    print_values(p, op_operands(op));
    print_text(p, " : ");
    print_types(p, value_types(op_operands(op)));
    print_text(p, ")");
  }
  print_text(p, " ");
  VEC_FOR_EACH (region, op->regions) {
    print_text(p, region_index ? ", " : "");
    print_region(p, region, true);
  }
  print_attr_dict(p, op, NULL);
}

void parse_index_switch(Parser *p, Op *op) {
  Value *selector = parse_operand(p);
  parse_attr_dict(p, op);
  add_signature(p, op, VALUES(selector), TYPES(type_index()),
                accept_token(p, "->") ? parse_types(p) : NO_TYPES);
  Attr cases = {.kind = ATTR_DENSE_ARRAY, .type = I64};
  while (accept_token(p, "case")) {
    vec_push(&cases.elements, attr_int(I64, parse_integer(p)));
    parse_region(p, op_add_region(op), (Arguments){0});
  }
  op_set_attr(op, FIELD_cases, attr_get(cases));
  parse_token(p, "default");
  parse_region(p, op_region(op, 0), (Arguments){0});
}

void print_index_switch(Printer *p, const Op *op) {
  print_text(p, " ");
  print_value(p, op_operand(op, 0));
  print_attr_dict(p, op, "cases");
  print_text(p, op->results.count ? " -> " : "");
  print_types(p, value_types(op->results));
  print_text(p, " ");
  Attrs cases = op_attr(op, FIELD_cases)->elements;
  for (int i = 0; i < cases.count; i++) {
    print_newline(p);
    print_format(p, "case %lld ", (long long)cases.items[i]->integer);
    print_region_with_terminator(p, op_region(op, i + 1));
  }
  print_newline(p);
  print_text(p, "default ");
  print_region(p, op_region(op, 0), false);
}
