// Printing ops, their attribute dictionaries, regions and blocks, laid out as MLIR does. An op's
// custom syntax is left to its row; see format_print.c.
#include "ir/format.h"
#include "ir/printer.h"
#include "support/files.h"

#include <stdlib.h>

enum { FLUSH_BYTES = 1 << 16 };

static int compare_names(const void *a, const void *b) {
  return strcmp(((const NamedAttr *)a)->name, ((const NamedAttr *)b)->name);
}

void print_collected(Printer *p, const char *opener, const char *closer) {
  if (!p->attrs.count)
    return;
  qsort(p->attrs.items, (size_t)p->attrs.count, sizeof(NamedAttr), compare_names);
  print_text(p, opener);
  for (int i = 0; i < p->attrs.count; i++) {
    if (i)
      print_bytes(p, ", ", 2);
    print_entry(p, p->attrs.items[i].name, p->attrs.items[i].value);
  }
  print_text(p, closer);
}

static void collect(Printer *p, const Op *op, AttrChoice choice, const unsigned char *generations,
                    bool with_defaults) {
  const OpInfo *info = op_info(op->code);
  p->attrs.count = 0;
  for (int i = 0; i < op->attrs.count; i++) {
    NamedAttr attr = op->attrs.items[i];
    const Field *field = info ? find_field(info->of[FIELD_ATTRIBUTE], attr.name) : NULL;
    bool is_own = field || attr.is_property;
    if ((choice != ALL_ATTRS && is_own != (choice == OWN_ATTRS)) ||
        (info && attr.name == info->segments_name) ||
        (field && !with_defaults && attr.value == field->fallback) ||
        (field && generations && (generations[field->index] & generation_bit(p->options.syntax))))
      continue;
    vec_push(&p->attrs, attr);
  }
}

void collect_attrs(Printer *p, const Op *op, AttrChoice choice, const unsigned char *generations) {
  collect(p, op, choice, generations, false);
}

static void collect_all_but(Printer *p, const Op *op, const char *omitted) {
  collect_attrs(p, op, ALL_ATTRS, NULL);
  for (int i = p->attrs.count - 1; omitted && i >= 0; i--)
    if (has_word(omitted, p->attrs.items[i].name))
      p->attrs.items[i] = p->attrs.items[--p->attrs.count];
}

void print_attr_dict(Printer *p, const Op *op, const char *omitted) {
  collect_all_but(p, op, omitted);
  print_collected(p, " {", "}");
}

void print_attr_dict_with_keyword(Printer *p, const Op *op, const char *omitted) {
  collect_all_but(p, op, omitted);
  print_collected(p, " attributes {", "}");
}

static void print_any_op(Printer *p, const Op *op);

static void print_predecessors(Printer *p, const Block *block, Blocks predecessors) {
  if (!predecessors.count) {
    print_text(p, block->prev ? "  // no predecessors" : "");
    return;
  }
  if (predecessors.count == 1)
    print_text(p, "  // pred: ");
  else
    print_format(p, "  // %d preds: ", predecessors.count);
  for (int i = 0; i < predecessors.count; i++) {
    print_text(p, i ? ", " : "");
    print_successor(p, predecessors.items[i]);
  }
}

static void print_label(Printer *p, const Block *block, Blocks predecessors) {
  print_newline(p);
  print_successor(p, block);
  for (int i = 0; i < block->args.count; i++) {
    print_text(p, i ? ", " : "(");
    print_argument(p, block_arg(block, i));
  }
  print_text(p, block->args.count ? "):" : ":");
  print_predecessors(p, block, predecessors);
}

// By block number; NULL for a region with one block.
static Blocks *find_predecessors(const Region *region) {
  if (region->first == region->last)
    return NULL;
  Blocks *predecessors = NEW_ARRAY(Blocks, region->last->print_name + 1);
  FOR_EACH_BLOCK (block, region)
    for (int i = 0; block->last && i < block->last->successors.count; i++) {
      const Block *successor = block->last->successors.items[i];
      if (successor->region == region)
        vec_push(&predecessors[successor->print_name], block);
    }
  return predecessors;
}

static const Op *implicit_terminator(const Region *region) {
  const Op *last = region->first == region->last ? region->first->last : NULL;
  bool is_implicit = last && last->code != OP_UNKNOWN &&
                     last->code == op_def(region->op->code)->terminator && !last->operands.count &&
                     !last->attrs.count && !last->regions.count;
  return is_implicit ? last : NULL;
}

static void flush_beyond(Printer *p, size_t length) {
  if (!p->stream || p->length <= length)
    return;
  (void)fwrite(p->bytes, 1, p->length, p->stream);
  p->length = 0;
}

static void print_blocks(Printer *p, const Region *region, bool labels_entry, const Op *omitted) {
  const Blocks *predecessors = find_predecessors(region);
  const char *outer_dialect = p->default_dialect;
  p->default_dialect = op_def(region->op->code)->default_dialect;
  print_char(p, '{');
  FOR_EACH_BLOCK (block, region) {
    if (block->prev || labels_entry)
      print_label(p, block, predecessors ? predecessors[block->print_name] : (Blocks){0});
    p->indent++;
    for (const Op *op = block->first; op && op != omitted; op = op->next) {
      print_newline(p);
      print_any_op(p, op);
      flush_beyond(p, FLUSH_BYTES);
    }
    p->indent--;
  }
  print_newline(p);
  print_char(p, '}');
  p->default_dialect = outer_dialect;
}

void print_region(Printer *p, const Region *region, bool with_entry_args) {
  const Block *entry = region->first;
  bool labels_entry = entry && ((with_entry_args && entry->args.count) ||
                                (!entry->first && entry->next && !entry->args.count));
  print_blocks(p, region, labels_entry, entry ? implicit_terminator(region) : NULL);
}

void print_region_with_terminator(Printer *p, const Region *region) {
  print_blocks(p, region, false, NULL);
}

static void print_properties(Printer *p, const Op *op, const OpInfo *info) {
  collect(p, op, OWN_ATTRS, NULL, true);
  for (int i = 0; info && i < info->of[FIELD_ATTRIBUTE].count; i++) {
    const Field *field = &info->of[FIELD_ATTRIBUTE].items[i];
    if (field->fallback && field->arity == ARITY_ONE && !find_attr(op, field->name))
      vec_push(&p->attrs, (NamedAttr){field->name, field->fallback, true});
  }
  OperandSpan spans[MAX_GROUPS];
  const Attr *sizes = info ? find_attr(op, info->segments_name) : NULL;
  if (info && info->has_segments && (!sizes || info->of[FIELD_OPERAND].variable_count < 2) &&
      operand_spans(op, info, spans))
    sizes = segments_attr(spans, info->of[FIELD_OPERAND].count);
  if (sizes && !(info->def->traits & EQUAL_GROUPS))
    vec_push(&p->attrs, (NamedAttr){info->segments_name, sizes, true});
  print_collected(p, " <{", "}>");
}

static void print_signature(Printer *p, const Op *op) {
  print_bytes(p, " : (", 4);
  for (int i = 0; i < op->operands.count; i++) {
    if (i)
      print_bytes(p, ", ", 2);
    print_type(p, op_operand(op, i) ? op_operand(op, i)->type : NULL);
  }
  print_bytes(p, ") -> ", 5);
  if (op->results.count == 1)
    print_result_types(p, TYPES(op_result(op, 0)->type));
  else
    print_result_types(p, value_types(op->results));
}

static void print_generic_op(Printer *p, const Op *op, const OpInfo *info) {
  print_string(p, op->name, strlen(op->name));
  print_char(p, '(');
  for (int i = 0; i < op->operands.count; i++) {
    if (i)
      print_bytes(p, ", ", 2);
    print_value(p, op_operand(op, i));
  }
  print_char(p, ')');
  for (int i = 0; i < op->successors.count; i++) {
    print_text(p, i ? ", " : "[");
    print_successor(p, op->successors.items[i]);
  }
  if (op->successors.count)
    print_char(p, ']');
  print_properties(p, op, info);
  for (int i = 0; i < op->regions.count; i++) {
    const Block *entry = op_body(op, i);
    print_text(p, i ? ", " : " (");
    print_blocks(p, op_region(op, i), entry && (entry->args.count || !entry->first), NULL);
  }
  if (op->regions.count)
    print_char(p, ')');
  collect(p, op, OTHER_ATTRS, NULL, true);
  print_collected(p, " {", "}");
  print_signature(p, op);
}

static void print_custom_op(Printer *p, const Op *op, const OpDef *syntax) {
  const OpInfo *info = op_info(op->code);
  const char *short_name = strchr(op->name, '.') + 1;
  bool is_short = info && p->default_dialect && equals(p->default_dialect, info->dialect->name) &&
                  !strchr(short_name, '.');
  print_text(p, is_short ? short_name : op->name);
  if (syntax->syntax)
    format_print(p, op, info);
  else
    syntax->print(p, op);
}

static const Op *downgraded(const Op *op, Syntax syntax, bool is_generic) {
  const OpDef *def = op_def(op->code);
  if (def->is_after_22 && syntax == SYNTAX_22)
    diag_error(op->loc, "'%s' op does not exist in the syntax of LLVM 22", op->name);
  if (!def->downgrade)
    return op;
  Op *copy = arena_copy(op, sizeof *op);
  copy->operands.items = arena_copy(op->operands.items, sizeof(Use) * (size_t)op->operands.count);
  copy->operands.capacity = op->operands.count;
  copy->attrs.items = arena_copy(op->attrs.items, sizeof(NamedAttr) * (size_t)op->attrs.count);
  copy->attrs.capacity = op->attrs.count;
  def->downgrade(copy, syntax, is_generic);
  return copy;
}

static void print_any_op(Printer *p, const Op *op) {
  if (op->results.count) {
    print_value_name(p, op_result(op, 0));
    if (op->results.count > 1)
      print_format(p, ":%d", op->results.count);
    print_bytes(p, " = ", 3);
  }
  const OpInfo *info = op_info(op->code);
  const OpDef *syntax = p->options.generic ? NULL : syntax_row(op);
  bool is_generic = !syntax || (syntax->needs_generic && syntax->needs_generic(op));
  const Op *outer = p->op;
  p->op = downgraded(op, p->options.syntax, is_generic);
  if (is_generic)
    print_generic_op(p, p->op, info);
  else
    print_custom_op(p, p->op, syntax);
  p->op = outer;
  if (p->options.debuginfo)
    print_op_location(p, op->loc);
}

// Reports what the generation cannot express, so that printing need not stop halfway.
static bool is_expressible(const Op *op, PrintOptions options) {
  int errors = diag_error_count();
  downgraded(op, options.syntax, options.generic);
  VEC_FOR_EACH (region, op->regions)
    FOR_EACH_BLOCK (block, region)
      FOR_EACH_OP (nested, block)
        is_expressible(nested, options);
  return diag_error_count() == errors;
}

// Leaves the text, or what `stream` has not taken, in a buffer that the caller frees. Text that may
// use aliases is held back, since their definitions go before it.
static void render(Printer *p, const Op *op, PrintOptions options, FILE *stream) {
  *p = (Printer){.options = options,
                 .stream = text_extras.aliases.count ? NULL : stream,
                 .default_dialect = "builtin",
                 .alias_limit = text_extras.aliases.count,
                 .need = ALIAS_FIRST};
  if (p->alias_limit)
    p->alias_needs = NEW_ARRAY(unsigned char, p->alias_limit);
  name_values(p, op);
  print_any_op(p, op);
  print_char(p, '\n');
  size_t end = print_alias_definitions(p);

  // The definitions that go first were printed last.
  size_t size = p->length - end;
  if (size) {
    printer_grow(p, size);
    memmove(p->bytes + size, p->bytes, p->length);
    memcpy(p->bytes, p->bytes + p->length, size);
  }
  const char *resources = map_get(&text_extras.resources, op);
  if (resources)
    print_format(p, "\n%s\n", resources);
}

static void write_op(const Op *op, FILE *stream, PrintOptions options) {
  Printer p;
  render(&p, op, options, stream);
  (void)fwrite(p.bytes, 1, p.length, stream);
  free(p.bytes);
}

bool print_op(const Op *op, FILE *stream, PrintOptions options) {
  if (!is_expressible(op, options))
    return false;
  write_op(op, stream, options);
  return !ferror(stream);
}

bool print_to_file(const Op *op, const char *path, PrintOptions options) {
  if (!is_expressible(op, options))
    return false;
  FILE *file = file_create(path);
  if (file)
    write_op(op, file, options);
  return file_finish(file, path);
}

const char *op_to_text(const Op *op, PrintOptions options) {
  if (!is_expressible(op, options))
    return NULL;
  Printer p;
  render(&p, op, options, NULL);
  const char *text = arena_string(p.bytes, p.length);
  free(p.bytes);
  return text;
}
