// Builds the ops of an `atomic` construct. An update's load, operation and store follow its marker
// in one block, and become the region of acc.atomic.update.
#include "frontend/c/raise/raise.h"

#include "dialect/llvm/build.h"
#include "frontend/c/raise/address.h"

static void build_read(Site *site, Builder *b, const Type *type) {
  Op *read =
      build(b, OP_ACC_ATOMIC_READ,
            VALUES(site_value(site, ATOMIC_TARGET), site_value(site, ATOMIC_CAPTURED)), NO_TYPES);
  op_set_attr(read, FIELD_element_type, attr_type(type));
}

enum { NO_PART = -2, WHOLE = -1 };

// Which of the target's members the address is. Clang reads a complex number part by part.
static int part_at(Value *pointer, Value *target, const Type *type) {
  Address address = split_address(pointer), start = split_address(target);
  if (!same_value(address.base, start.base))
    return NO_PART;
  for (int i = 0; is_llvm_struct(type) && i < llvm_member_count(type); i++)
    if (address.offset - start.offset == llvm_member_offset(type, i))
      return i;
  return address.offset == start.offset ? WHOLE : NO_PART;
}

// Replaces the accesses to the target by uses of the block's argument. Returns the new value.
static Value *pass_by_value(Block *body, Value *target) {
  Value *old = block_arg(body, 0), *new = old;
  FOR_EACH_OP (op, body) {
    bool stores = op->code == OP_LLVM_STORE;
    if (!stores && op->code != OP_LLVM_LOAD)
      continue;
    int part = part_at(op_operand(op, stores), target, old->type);
    Builder b = builder_before(op);
    if (part == NO_PART)
      continue;
    if (stores)
      new = part == WHOLE ? op_operand(op, 0) : llvm_insert(&b, new, op_operand(op, 0), part);
    else
      value_replace(op_result(op, 0), part == WHOLE ? old : llvm_extract(&b, old, part));
    op_erase(op);
  }
  return new;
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
  block_add_arg(body, type);
  ops_move(site->call->next, end, body, NULL);
  op_erase(end);
  Value *new = pass_by_value(body, site_value(site, ATOMIC_TARGET));
  Builder inside = builder_at_end(body, b->loc);
  build(&inside, OP_ACC_YIELD, VALUES(new), NO_TYPES);
}

void raise_atomic(Site *site) {
  const Directive *directive = site->directive;
  const Type *type = probed_type(site_value(site, ATOMIC_TYPE));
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
