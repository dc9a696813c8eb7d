// The elements of `dense<...>`, checked against their type and spelled as MLIR spells them.
#include "ir/parser.h"
#include "ir/print.h"

typedef struct {
  const Type *type;
  Text text;
  const Attr *first;
  bool is_splat;
} Dense;

static void parse_element(Parser *p, Dense *dense) {
  const Attr *element = parse_scalar(p, dense->type->types.items[0]);
  if (!dense->first)
    dense->first = element;
  dense->is_splat &= element == dense->first;
  text_add(&dense->text, attr_to_text_without_type(element));
}

static void parse_list(Parser *p, Dense *dense, int dimension) {
  if (dimension == dense->type->dims.count) {
    parse_element(p, dense);
    return;
  }
  enter_nesting(p);
  int64_t count = 0;
  bool is_list = accept_char(p, '[');
  text_add_char(&dense->text, '[');
  while (is_list && !accept_char(p, ']')) {
    if (count++) {
      parse_char(p, ',', "',' or ']'");
      text_add(&dense->text, ", ");
    }
    parse_list(p, dense, dimension + 1);
  }
  if (!is_list || count != dense->type->dims.items[dimension])
    parse_error(p, "inferred shape of elements literal does not match type '%s'",
                type_to_text(dense->type));
  text_add_char(&dense->text, ']');
  p->depth--;
}

const char *respell_dense(Parser *p, const char *angle, const Type *type) {
  if (type->kind != TYPE_VECTOR && type->kind != TYPE_TENSOR)
    return NULL;
  TypeKind element = type->types.items[0]->kind;
  const char *resume = p->at;
  const char *token_end = p->token_end;
  Dense dense = {.type = type, .is_splat = true};
  advance_to(p, angle + 1);
  if ((element == TYPE_INTEGER || element == TYPE_INDEX || element == TYPE_FLOAT) &&
      *p->at != '"' && *p->at != '>') {
    parse_list(p, &dense, *p->at == '[' ? 0 : type->dims.count);
    parse_char(p, '>', "'>'");
  }
  p->at = resume;
  p->token_end = token_end;
  if (!dense.first)
    return NULL;
  return format("dense<%s>",
                dense.is_splat ? attr_to_text_without_type(dense.first) : text_string(&dense.text));
}
