// Builds the ops of an `atomic` construct. An update's load, operation and store follow its marker
// in one block, and become the region of acc.atomic.update.
#include "frontend/c/raise.h"

#include "dialect/llvm/build.h"
#include "frontend/c/address.h"

static void build_read(Site *site, Builder *b, const Type *type) {
  Op *read =
      build(b, OP_ACC_ATOMIC_READ,
            VALUES(site_value(site, ATOMIC_TARGET), site_value(site, ATOMIC_CAPTURED)), NO_TYPES);
  op_set_attr(read, "element_type", attr_type(type));
}

// Host code is not simplified, so there the access reloads the target's address.
static bool is_target(const Site *site, Value *address) {
  return same_address(address, site_value(site, ATOMIC_TARGET));
}

static void build_update(Site *site, Builder *b, const Type *type) {
  Op *end = site->call;
  while (end && !is_marker(end, MARK_UPDATED))
    end = end->next;
  if (!end) {
    directive_error(site->directive, "this 'atomic' is not one operation on a number");
    return;
  }
  Op *update = build(b, OP_ACC_ATOMIC_UPDATE, VALUES(site_value(site, ATOMIC_TARGET)), NO_TYPES);
  Block *body = region_add_block(op_region(update, 0));
  Value *old = block_add_arg(body, type), *new = old;
  ops_move(site->call->next, end, body, NULL);
  op_erase(end);
  FOR_EACH_OP (op, body) {
    if (op->code == OP_LLVM_LOAD && is_target(site, op_operand(op, 0))) {
      op_replace(op, VALUES(old));
    } else if (op->code == OP_LLVM_STORE && is_target(site, op_operand(op, 1))) {
      new = op_operand(op, 0);
      op_erase(op);
    }
  }
  Builder inside = builder_at_end(body, b->loc);
  build(&inside, OP_ACC_YIELD, VALUES(new), NO_TYPES);
}

void raise_atomic(Site *site) {
  const Directive *directive = site->directive;
  const Type *type = probed_type(site_value(site, ATOMIC_TYPE));
  if (is_llvm_aggregate(type) || llvm_size_of(type) > 8) {
    directive_error(directive, "'atomic' needs an integer, a pointer, a float or a double");
    return;
  }
  Builder b = site->b;
  const Clause *test = find_clause(directive, CLAUSE_IF);
  Value *condition =
      test ? llvm_icmp(&b, NE, site_value(site, test->arguments.items[0]->slot), llvm_i64(&b, 0))
           : NULL;
  Value *stored = directive->atomic_action == ATOMIC_WRITES
                      ? llvm_load(&b, type, site_value(site, ATOMIC_OPERAND))
                      : NULL;
  if (directive->atomic_capture != CAPTURES_NOTHING) {
    Op *capture = build(&b, OP_ACC_ATOMIC_CAPTURE, NO_VALUES, NO_TYPES);
    b = builder_at_end(region_add_block(op_region(capture, 0)), b.loc);
    b.before = build(&b, OP_ACC_TERMINATOR, NO_VALUES, NO_TYPES);
  }
  if (directive->atomic_capture == CAPTURES_OLD || directive->atomic_action == ATOMIC_READS)
    build_read(site, &b, type);
  if (directive->atomic_action == ATOMIC_UPDATES)
    build_update(site, &b, type);
  if (stored)
    build(&b, OP_ACC_ATOMIC_WRITE, VALUES(site_value(site, ATOMIC_TARGET), stored), NO_TYPES);
  if (directive->atomic_capture == CAPTURES_NEW)
    build_read(site, &b, type);
  if (condition)
    op_add_operand(site->call->prev, condition);
}
