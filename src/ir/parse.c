// Parsing a module: its ops in generic form, their regions and blocks. Functions are named for the
// grammar that they parse. An op's custom syntax is left to its row; see format_parse.c.
#include "ir/format.h"
#include "ir/parser.h"
#include "support/files.h"

#include <stdio.h>
#include <string.h>

typedef struct {
  const char *position;
  int count;
} ResultName;

void reserve_operands(Op *op, int count) {
  op->operands.items = count ? NEW_ARRAY(Use, count) : NULL;
  op->operands.capacity = count;
}

void add_results(Op *op, Types types) {
  if (!op->results.count && types.count) {
    op->results.items = NEW_ARRAY(Value *, types.count);
    op->results.capacity = types.count;
  }
  for (int i = 0; i < types.count; i++)
    op_add_result(op, types.items[i]);
}

void reserve_attrs(Op *op, int more) {
  if (op->attrs.capacity >= op->attrs.count + more)
    return;
  NamedAttr *items = NEW_ARRAY(NamedAttr, op->attrs.count + more);
  for (int i = 0; i < op->attrs.count; i++)
    items[i] = op->attrs.items[i];
  op->attrs.items = items;
  op->attrs.capacity = op->attrs.count + more;
}

static void parse_op_attrs(Parser *p, Op *op, bool are_properties) {
  const char *start = p->at;
  int base = p->attrs.count;
  parse_entries(p);
  Op earlier = *op;
  reserve_attrs(op, (p->attrs.count - base) / 2);
  for (int i = base; i < p->attrs.count; i += 2) {
    const char *name = p->attrs.items[i]->text;
    if (find_attr(&earlier, name))
      parse_error_at(p, start, "attribute '%s' occurs more than once in the attribute list", name);
    vec_push(&op->attrs, (NamedAttr){name, p->attrs.items[i + 1], are_properties});
  }
  p->attrs.count = base;
}

void parse_properties(Parser *p, Op *op) {
  if (p->at[0] != '<' || p->at[1 + strspn(p->at + 1, " ")] != '{')
    return;
  accept_char(p, '<');
  parse_op_attrs(p, op, true);
  parse_char(p, '>', "'>' to close properties");
}

void parse_attr_dict(Parser *p, Op *op) {
  parse_properties(p, op);
  if (*p->at == '{' && p->at[1] != '-')
    parse_op_attrs(p, op, false);
}

void parse_attr_dict_with_keyword(Parser *p, Op *op) {
  parse_properties(p, op);
  if (accept_token(p, "attributes"))
    parse_op_attrs(p, op, false);
}

static void parse_op(Parser *p, Block *block);

static void add_argument(Parser *p, Block *block, Argument argument) {
  if (!argument.type)
    parse_error_at(p, argument.position, "expected a type for this argument");
  Value *value = block_add_arg(block, argument.type);
  define_values(p, argument.position, value, 1);
  if (argument.location)
    p->pending_locations.items[argument.location - 1].argument = value;
}

static Block *parse_block_label(Parser *p, Region *region) {
  Block *block = define_block(p);
  block_insert(block, region, NULL);
  if (accept_char(p, '(') && !accept_char(p, ')')) {
    do
      add_argument(p, block, parse_typed_argument(p));
    while (accept_char(p, ','));
    parse_char(p, ')', "')'");
  }
  parse_char(p, ':', "':' after block name");
  return block;
}

void parse_region(Parser *p, Region *region, Arguments entry_args) {
  parse_char(p, '{', "'{' to begin a region");
  if (!entry_args.count && accept_char(p, '}'))
    return;
  if (entry_args.count && *p->at == '^')
    parse_error(p, "invalid block name in region with named arguments");
  enter_nesting(p);
  RegionScope scope;
  open_scope(p, &scope);
  Block *block = *p->at == '^' ? NULL : region_add_block(region);
  VEC_FOR_EACH (argument, entry_args)
    add_argument(p, block, argument);
  while (!accept_char(p, '}')) {
    if (*p->at == '^')
      block = parse_block_label(p, region);
    else
      parse_op(p, block);
  }
  close_scope(p);
  p->depth--;
}

// Dialects of MLIR and Flang that we carry without knowing their ops.
static bool is_upstream_dialect(const char *op_name) {
  static const char names[] =
      "affine amdgpu async bufferization complex cuf dlti emitc fir fircg hlfir index linalg mif "
      "mpi nvgpu nvvm ptr quant rocdl shape sparse_tensor spirv tensor test tosa ub vector";
  return has_word(names, arena_string(op_name, strcspn(op_name, ".")));
}

static void check_unknown_op(Parser *p, const char *name, const char *position) {
  const Dialect *dialect = dialect_of(name);
  if (!p->options.refuse_unknown_dialects || !set_add(&p->checked_op_names, name))
    return;
  if (dialect && dialect->is_complete)
    parse_error_at(p, position,
                   "unregistered operation '%s' found in dialect ('%s') that does not allow "
                   "unknown operations",
                   name, dialect->name);
  if (!dialect && !is_upstream_dialect(name))
    parse_error_at(p, position,
                   "operation being parsed with an unregistered dialect. If this is intended, "
                   "please use -allow-unregistered-dialect with the MLIR tool used");
}

// Leaves the operand types, then the result types, on the stack; returns the number of the first.
static int push_signature(Parser *p) {
  int base = p->types.count;
  parse_char(p, ':', "':' followed by operation type");
  if (*p->at != '(') {
    const char *start = p->at;
    const Type *type = parse_type(p);
    if (type->kind != TYPE_FUNCTION)
      parse_error_at(p, start, "expected function type");
    VEC_FOR_EACH (part, type->types)
      vec_push(&p->types, part);
    return (int)type->width;
  }
  return push_function_type(p) - base;
}

static void parse_signature(Parser *p, Op *op, int first_mention) {
  int base = p->types.count;
  int count = p->mentions.count - first_mention;
  const char *start = p->at;
  int inputs = push_signature(p);
  if (inputs != count)
    parse_error_at(p, start, "expected %d operand type%s but had %d", count, count == 1 ? "" : "s",
                   inputs);
  reserve_operands(op, count);
  for (int i = 0; i < count; i++) {
    Value *value = p->mentions.items[first_mention + i].value;
    check_type(p, value, p->types.items[base + i]);
    op_add_operand(op, value);
  }
  add_results(op, pop_types(p, base + inputs));
  p->types.count = base;
}

static void parse_generic_op(Parser *p, Op *op) {
  int first_mention = p->mentions.count;
  parse_char(p, '(', "'(' to start operand list");
  if (*p->at != ')')
    do
      parse_operand(p);
    while (accept_char(p, ','));
  parse_char(p, ')', "')' to end operand list");
  if (accept_char(p, '[')) {
    do
      vec_push(&op->successors, parse_successor(p));
    while (accept_char(p, ','));
    parse_char(p, ']', "']'");
  }
  parse_properties(p, op);
  if (accept_char(p, '(')) {
    do
      parse_region(p, op_add_region(op), (Arguments){0});
    while (accept_char(p, ','));
    parse_char(p, ')', "')' to end region list");
  }
  parse_attr_dict(p, op);
  parse_signature(p, op, first_mention);
}

static void finish_region(Op *op, Region *region, const OpDef *def) {
  if (!region->first && (def->traits & NO_TERMINATOR) && (def->traits & SINGLE_BLOCK))
    region_add_block(region);
  Block *block = region->last;
  if (def->terminator && block && !(block->last && op_has_trait(block->last, TERMINATOR)))
    op_insert(op_create(op_def(def->terminator)->name, op->loc), block, NULL);
}

static void parse_custom_op(Parser *p, Op *op, const OpInfo *info) {
  Fields regions = info->of[FIELD_REGION];
  for (int i = 0; i < regions.count - regions.variable_count; i++)
    op_add_region(op);
  if (info->format)
    format_parse(p, op, info);
  else
    info->def->parse(p, op);
  for (int i = 0; i < op->regions.count; i++) {
    const char *constraint = i < regions.count ? regions.items[i].constraint : NULL;
    bool needs_block = constraint && !equals(constraint, "AtMostOneBlock");
    if (!op_body(op, i) && info->def->terminator && needs_block)
      region_add_block(op_region(op, i));
    finish_region(op, op_region(op, i), info->def);
  }
}

static const char *parse_op_name(Parser *p) {
  const char *start = p->at;
  size_t length = 0;
  const char *name = *start == '"' ? parse_string_bytes(p, &length) : accept_keyword(p);
  if (!name)
    expected(p, "operation name in quotes");
  if (*start == '"' && (!length || strlen(name) != length))
    parse_error_at(p, start, "empty operation name is invalid");
  if (*start == '"' || strchr(name, '.') || !p->default_dialect)
    return name;
  char full[64];
  (void)snprintf(full, sizeof full, "%s.%s", p->default_dialect, name);
  return op_def_named(full) ? intern(full) : name;
}

static void add_defaults(Op *op, const OpInfo *info) {
  Fields fields = info->of[FIELD_ATTRIBUTE];
  for (const Field *field = fields.items; field < fields.items + fields.count; field++)
    if (field->fallback && field->arity == ARITY_ONE && !find_attr(op, field->name)) {
      reserve_attrs(op, 1);
      vec_push(&op->attrs, (NamedAttr){field->name, field->fallback, true});
    }
  OperandSpan spans[MAX_GROUPS];
  Fields groups = info->of[FIELD_OPERAND];
  if ((info->def->traits & EQUAL_GROUPS) && divide_evenly(groups, op->operands.count, spans))
    op_set_attr(op, info->segments_name, segments_attr(spans, groups.count));
}

static Op *parse_named_op(Parser *p) {
  const char *start = p->at;
  Op *op = op_create(parse_op_name(p), loc_at(p, start));
  const OpInfo *info = op_info(op->code);
  Op *outer = p->op;
  const char *outer_dialect = p->default_dialect;
  int first_mention = p->mentions.count;
  p->op = op;
  if (*start != '"' || (info && info->def->default_dialect))
    p->default_dialect = info ? info->def->default_dialect : NULL;

  if (*start == '"') {
    if (!info)
      check_unknown_op(p, op->name, start);
    parse_generic_op(p, op);
  } else if (!syntax_row(op)) {
    parse_error_at(p, start, "custom op '%s' is unknown%s", op->name,
                   strchr(op->name, '.') ? "; write it in generic form" : "");
  } else if (info) {
    parse_custom_op(p, op, info);
  } else {
    syntax_row(op)->parse(p, op);
  }
  if (info && info->def->upgrade)
    info->def->upgrade(p, op);
  if (info && info->all.count)
    add_defaults(op, info);
  p->op = outer;
  p->default_dialect = outer_dialect;
  p->mentions.count = first_mention;
  return op;
}

static ResultName parse_result_name(Parser *p) {
  ResultName name = {parse_argument(p).position, 1};
  if (accept_char(p, ':')) {
    int64_t count = parse_integer(p);
    if (count < 1 || count > UINT16_MAX)
      parse_error(p, "expected named operation to have at least 1 result");
    name.count = (int)count;
  }
  return name;
}

static void release_text(Parser *p) {
  enum { STRIDE = 1 << 20 };
  if (!p->options.is_mapped || p->line_start - p->released < STRIDE)
    return;
  file_release(p->released, p->line_start);
  p->released = p->line_start;
}

static void parse_op(Parser *p, Block *block) {
  const char *start = p->at;
  release_text(p);
  ResultName usual[2];
  VEC(ResultName) names = {.items = usual, .capacity = COUNT_OF(usual)};
  int64_t named = 0;
  if (*start == '%') {
    do {
      vec_push(&names, parse_result_name(p));
      named += vec_last(&names).count;
    } while (accept_char(p, ','));
    parse_char(p, '=', "'=' after SSA name");
  }
  Op *op = parse_named_op(p);
  op_insert(op, block, NULL);
  parse_trailing_location(p, op);
  if (named && !op->results.count)
    parse_error_at(p, start, "cannot name an operation with no results");
  if (named && named != op->results.count)
    parse_error_at(p, start, "operation defines %d results but was provided %lld to bind",
                   op->results.count, (long long)named);
  for (int i = 0, index = 0; i < names.count; index += names.items[i++].count)
    define_values(p, names.items[i].position, op_result(op, index), names.items[i].count);
}

static const char *parse_resources(Parser *p) {
  const char *start = p->at;
  const char *end = strstr(start, "#-}");
  if (!end)
    parse_error(p, "expected '#-}' to close the file's metadata");
  end += strlen("#-}");
  advance_to(p, end);
  return arena_string(start, (size_t)(end - start));
}

static Op *parse_top_level(Parser *p) {
  int first_alias = text_extras.aliases.count;
  Op *module = op_create("builtin.module", (Loc){.file = p->file});
  Block *body = region_add_block(op_add_region(module));
  const char *resources = NULL;
  RegionScope scope;
  open_scope(p, &scope);
  while (p->at < p->end) {
    if (*p->at == '#' || *p->at == '!')
      parse_alias_definition(p, body->first != NULL);
    else if (starts_with(p->at, "{-#"))
      resources = parse_resources(p);
    else
      parse_op(p, body);
  }
  close_scope(p);
  resolve_forwards(p);
  resolve_locations(p, first_alias);
  if (body->first && body->first == body->last && body->first->code == OP_BUILTIN_MODULE) {
    module = body->first;
    op_detach(module);
  }
  if (resources)
    map_put(&text_extras.resources, module, resources);
  return module;
}

Op *parse_module(const char *text, size_t length, const char *file, ParseOptions options) {
  Parser p = {.options = options, .reads_module = true, .default_dialect = "builtin"};
  if (setjmp(p.escape))
    return NULL;
  parser_start(&p, text, length, file);
  if (length > MAX_TEXT_BYTES)
    parse_error(&p, "the text is longer than the limit of %d bytes", MAX_TEXT_BYTES);
  return parse_top_level(&p);
}

Op *parse_file(const char *path) {
  size_t length = 0;
  const char *text = file_read(path, &length);
  return text ? parse_module(text, length, path, (ParseOptions){0}) : NULL;
}
