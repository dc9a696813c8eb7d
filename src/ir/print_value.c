// Naming values and blocks as MLIR does. A value's `print_name` is a number of one of the kinds
// below, times NAME_KINDS, plus that kind.
#include "ir/printer.h"

enum { NAME_NUMBER, NAME_ARGUMENT, NAME_WORD, NAME_KINDS };

typedef struct {
  int values, arguments, conflicts;
} Counters;

typedef struct {
  Printer *printer;
  Counters next;
  Map is_taken, word_indices;
  Strings taken; // in the open regions
} Namer;

static int word_index(Namer *namer, const char *word) {
  int *index = map_get(&namer->word_indices, word);
  if (!index) {
    index = arena_copy(&namer->printer->value_names.count, sizeof(int));
    map_put(&namer->word_indices, word, index);
    vec_push(&namer->printer->value_names, word);
  }
  return *index;
}

static int unique_word(Namer *namer, const char *base) {
  const char *word = intern(base);
  while (map_get(&namer->is_taken, word)) {
    char text[80];
    (void)snprintf(text, sizeof text, "%.60s_%d", base, namer->next.conflicts++);
    word = intern(text);
  }
  map_put(&namer->is_taken, word, word);
  vec_push(&namer->taken, word);
  return word_index(namer, word);
}

static void name_results(Namer *namer, const Op *op) {
  if (!op->results.count)
    return;
  const OpDef *def = op_def(op->code);
  bool wants_word = def->result_name && !namer->printer->options.generic;
  const char *word = wants_word ? def->result_name(op) : NULL;
  op_result(op, 0)->print_name = word ? unique_word(namer, word) * NAME_KINDS + NAME_WORD
                                      : namer->next.values++ * NAME_KINDS + NAME_NUMBER;
}

static void name_regions(Namer *namer, const Op *op);

static void name_region(Namer *namer, const Region *region) {
  Counters outer = namer->next;
  int first_taken = namer->taken.count;
  int number = 0;
  FOR_EACH_BLOCK (block, region) {
    block->print_name = number++;
    VEC_FOR_EACH (argument, block->args)
      argument->print_name = block->prev ? namer->next.values++ * NAME_KINDS + NAME_NUMBER
                                         : namer->next.arguments++ * NAME_KINDS + NAME_ARGUMENT;
    FOR_EACH_OP (op, block)
      name_results(namer, op);
  }
  for (const Block *block = region->last; block; block = block->prev)
    FOR_EACH_OP_REVERSE (op, block)
      name_regions(namer, op);
  while (namer->taken.count > first_taken)
    map_put(&namer->is_taken, vec_pop(&namer->taken), NULL);
  // In generic form every name is unique.
  if (!namer->printer->options.generic)
    namer->next = outer;
}

static void name_regions(Namer *namer, const Op *op) {
  for (int i = op->regions.count - 1; i >= 0; i--)
    name_region(namer, op_region(op, i));
}

void name_values(Printer *p, const Op *root) {
  while (op_parent(root) && (!op_has_trait(root, ISOLATED) || root->operands.count))
    root = op_parent(root);
  Namer namer = {.printer = p};
  name_results(&namer, root);
  name_regions(&namer, root);
}

void print_value_name(Printer *p, const Value *value) {
  int number = value->print_name / NAME_KINDS;
  int kind = value->print_name % NAME_KINDS;
  print_text(p, kind == NAME_ARGUMENT ? "%arg" : "%");
  if (kind == NAME_WORD && number < p->value_names.count)
    print_text(p, p->value_names.items[number]);
  else
    print_integer(p, number);
}

void print_value(Printer *p, const Value *value) {
  if (!value || (value->op ? !value->op->block : !value->block)) {
    print_text(p, "<<UNKNOWN SSA VALUE>>");
    return;
  }
  print_value_name(p, value->op ? op_result(value->op, 0) : value);
  if (value->op && value->op->results.count > 1) {
    print_char(p, '#');
    print_integer(p, value->index);
  }
}

void print_values(Printer *p, Values values) {
  for (int i = 0; i < values.count; i++) {
    if (i)
      print_bytes(p, ", ", 2);
    print_value(p, values.items[i]);
  }
}

void print_typed_value(Printer *p, const Value *value) {
  print_value(p, value);
  print_bytes(p, " : ", 3);
  print_type(p, value->type);
}

void print_argument(Printer *p, const Value *argument) {
  print_value(p, argument);
  print_bytes(p, ": ", 2);
  print_type(p, argument->type);
  print_argument_location(p, argument);
}

void print_successor(Printer *p, const Block *block) {
  print_bytes(p, "^bb", 3);
  print_integer(p, block->print_name);
}
