// The verifier walks the IR twice. The first walk checks each op and the shape of its regions, so
// that the second may rely on them when it checks the uses of values and symbols.
#include "ir/verify.h"

#include "ir/dominance.h"
#include "ir/op_info.h"
#include "ir/print.h"

#include <string.h>

bool op_error(const Op *op, const char *pattern, ...) {
  va_list args;
  va_start(args, pattern);
  diag_error(op->loc, "'%s' op %s", op->name, vformat(pattern, args));
  va_end(args);
  return false;
}

bool plain_error(const Op *op, const char *pattern, ...) {
  va_list args;
  va_start(args, pattern);
  diag_error(op->loc, "%s", vformat(pattern, args));
  va_end(args);
  return false;
}

static Op *lookup_in(const Op *table, const char *name) {
  return table && table->regions.count && op_body(table, 0) ? symbol_lookup(table, name) : NULL;
}

Op *symbol_resolve(const Op *user, const Attr *symbol) {
  const Op *table = user;
  while (table && !op_has_trait(table, SYMBOL_TABLE))
    table = op_parent(table);
  if (!symbol || symbol->kind != ATTR_SYMBOL)
    return NULL;
  Op *found = lookup_in(table, symbol->text);
  VEC_FOR_EACH (nested, symbol->elements)
    found = lookup_in(found, nested->text);
  return found;
}

static bool verify_dialect_attrs(const Op *op) {
  for (int i = 0; i < op->attrs.count; i++) {
    NamedAttr attr = op->attrs.items[i];
    const Dialect *dialect = strchr(attr.name, '.') ? dialect_of(attr.name) : NULL;
    if (dialect && dialect->verify_attr && !dialect->verify_attr(op, attr.name, attr.value))
      return false;
  }
  return true;
}

static bool verify_successors(const Op *op) {
  if (op->successors.count && op->next)
    return plain_error(op, "operation with block successors must terminate its parent block");
  VEC_FOR_EACH (successor, op->successors) {
    if (successor->region != op->block->region)
      return op_error(op, "branching to block of a different region");
    if (!successor->prev)
      return plain_error(op_parent(op), "entry block of region may not have predecessors");
  }
  return true;
}

static bool verify_terminator(const Op *owner, const Block *block) {
  const Op *last = block->last;
  bool may_lack = !block->prev && !block->next &&
                  (owner->code == OP_UNKNOWN || op_has_trait(owner, NO_TERMINATOR));
  if (may_lack)
    return true;
  if (!last)
    return plain_error(owner, "empty block: expect at least a terminator");
  OpCode implicit = op_def(owner->code)->terminator;
  if (last->code != OP_UNKNOWN && !op_has_trait(last, TERMINATOR))
    return plain_error(last, "block with no terminator, has '%s'", last->name);
  if (!implicit || last->code == implicit)
    return true;
  const char *name = op_def(implicit)->name;
  op_error(owner, "expects regions to end with '%s', found '%s'", name, last->name);
  diag_note(owner->loc, "in custom textual format, the absence of terminator implies '%s'", name);
  return false;
}

static bool verify_unique_symbols(const Op *table) {
  Map symbols = {0};
  const char *key = intern("sym_name");
  for (const Op *op = op_body(table, 0) ? op_body(table, 0)->first : NULL; op; op = op->next) {
    const Attr *name = find_attr(op, key);
    if (!name || name->kind != ATTR_STRING)
      continue;
    const Op *earlier = map_get(&symbols, name);
    if (earlier) {
      plain_error(op, "redefinition of symbol named '%s'", name->text);
      diag_note(earlier->loc, "see existing symbol definition here");
      return false;
    }
    map_put(&symbols, name, op);
  }
  return true;
}

static bool verify_op(const Op *op);

static bool verify_blocks(const Op *owner) {
  bool is_valid = true;
  VEC_FOR_EACH (region, owner->regions)
    FOR_EACH_BLOCK (block, region) {
      FOR_EACH_OP (op, block)
        if (!verify_successors(op) || !verify_op(op)) {
          if (!op_has_trait(op, ISOLATED) || !op->regions.count)
            return false;
          is_valid = false;
        }
      if (!verify_terminator(owner, block))
        return false;
    }
  return is_valid;
}

static bool verify_op(const Op *op) {
  for (int i = 0; i < op->operands.count; i++)
    if (!op_operand(op, i))
      return op_error(op, "operand #%d is null", i);
  const OpDef *def = op_def(op->code);
  return verify_dialect_attrs(op) && (op->code == OP_UNKNOWN || verify_row(op)) &&
         (!def->verify || def->verify(op)) && (!op->regions.count || verify_blocks(op)) &&
         (!(def->traits & SYMBOL_TABLE) || verify_unique_symbols(op)) &&
         (!def->verify_regions || def->verify_regions(op));
}

static void note_definition(const Value *value, const Block *home, const Op *user) {
  if (!value->op) {
    diag_note(user->loc, "operand defined as a block argument");
    return;
  }
  const Op *ancestor = user;
  while (ancestor && ancestor->block && ancestor->block->region != home->region)
    ancestor = op_parent(ancestor);
  const char *place = home == user->block           ? "in the same block"
                      : ancestor == user            ? "in the same region"
                      : ancestor && ancestor->block ? "in a parent region"
                      : op_is_inside(value->op, op_parent(user))
                          ? "in a child region"
                          : "is neither in a parent nor in a child region";
  diag_note(value->op->loc, "operand defined here (op %s)", place);
}

static bool verify_use(Dominance *dominance, const Op *user, int index) {
  const Value *value = op_operand(user, index);
  const Block *home = value->op ? value->op->block : value->block;
  if (!home || !home->region)
    return op_error(user, "operand #%d is defined by something that has been erased", index);
  const Op *isolated = NULL;
  const Op *ancestor = user;
  while (ancestor && ancestor->block && ancestor->block->region != home->region) {
    ancestor = op_parent(ancestor);
    if (!isolated && ancestor && op_has_trait(ancestor, ISOLATED))
      isolated = ancestor;
  }
  if (isolated && !value_is_inside(value, isolated)) {
    op_error(user, "using value defined outside the region");
    diag_note(isolated->loc, "required by region isolation constraints");
    return false;
  }
  if (value_dominates(dominance, value, user) || !block_is_reachable(dominance, user->block))
    return true;
  plain_error(user, "operand #%d does not dominate this use", index);
  note_definition(value, home, user);
  return false;
}

static bool verify_uses(Dominance *dominance, const Op *owner) {
  const OpDef *def = op_def(owner->code);
  if (def->verify_symbols && !def->verify_symbols(owner))
    return false;
  bool is_valid = true;
  VEC_FOR_EACH (region, owner->regions)
    FOR_EACH_BLOCK (block, region)
      FOR_EACH_OP (op, block) {
        for (int i = 0; i < op->operands.count; i++)
          if (!verify_use(dominance, op, i))
            return false;
        is_valid &= verify_uses(dominance, op);
        if (!is_valid && !(def->traits & SYMBOL_TABLE))
          return false;
      }
  return is_valid;
}

bool verify(const Op *root) {
  Dominance dominance = {0};
  return verify_op(root) && verify_uses(&dominance, root);
}
