// Gives a construct its region: from an outlined function, or from the host's own blocks.
#include "frontend/c/raise/raise.h"

#include "dialect/branch.h"
#include "dialect/gw/gw.h"
#include "dialect/llvm/build.h"
#include "frontend/c/raise/address.h"
#include "passes/debug/notes.h"

static bool is_host_variable(const Op *global) {
  return global && global->code == OP_LLVM_GLOBAL &&
         !(op_attr(global, FIELD_constant) && (op_attr(global, FIELD_value) || op_body(global, 0)));
}

void share_addresses(Raiser *raiser, Op *scope) {
  Block *entry = op_body(raiser->function, 0);
  Ops addresses = ops_with_code(scope, OP_LLVM_ADDRESSOF);
  VEC_FOR_EACH (address, addresses) {
    const char *symbol = op_text_attr(address, FIELD_global_name);
    Value *shared = map_get(&raiser->addresses, symbol);
    if (shared) {
      op_replace(address, VALUES(shared));
    } else if (is_host_variable(symbol_lookup(raiser->module, symbol))) {
      if (entry->first != address)
        op_move_before(address, entry->first);
      map_put(&raiser->addresses, symbol, op_result(address, 0));
    }
  }
}

// ---- Outlined bodies. Clang passes one a struct of the addresses that it captures.

typedef struct {
  int64_t offset;
  Op *access;
} Field;
typedef VEC(Field) Fields;

static void find_fields(Value *pointer, OpCode access, Fields *fields) {
  FOR_EACH_USE (use, pointer) {
    if (use->user->code == access)
      vec_push(fields, (Field){split_address(pointer).offset, use->user});
    else if (is_fixed_step(use->user))
      find_fields(op_result(use->user, 0), access, fields);
  }
}

// A structured binding is a member of a hidden variable, which the region must be seen to use.
static Value *captured_value(Builder *inside, Value *value) {
  if (!is_fixed_step(value->op))
    return value;
  Address address = split_address(value);
  return llvm_offset(inside, address.base, address.offset);
}

static void pass_captures(Op *op, Value *context, Value *parameter) {
  Fields stores = {0}, loads = {0};
  find_fields(context, OP_LLVM_STORE, &stores);
  find_fields(parameter, OP_LLVM_LOAD, &loads);
  Builder inside = builder_at_start(op_body(op, 0), op->loc);
  VEC_FOR_EACH (store, stores) {

    Value *value = captured_value(&inside, op_operand(store.access, 0));
    VEC_FOR_EACH (load, loads)
      if (load.offset == store.offset && load.access->block)
        op_replace(load.access, VALUES(value));
    op_erase(store.access);
  }
  value_replace(parameter, context);
}

static void adopt_body_op(Op *op, Op *construct, OpCode terminator, const Op *debugged) {
  if (!op->loc.line)
    op->loc = construct->loc;
  bool is_shown = debugged && describes_own_variable(op, debugged);
  if (is_marker(op, MARK_BODY) || (starts_with(op->name, "llvm.intr.dbg.") && !is_shown)) {
    op_erase(op);
  } else if (op->code == OP_LLVM_RETURN) {
    Builder b = builder_before(op);
    build(&b, terminator, NO_VALUES, NO_TYPES);
    op_erase(op);
  }
}

// It follows in the marker's block, unless a sanitizer's checks stand between them.
static Op *body_call(const Site *site) {
  Ops starts = {0};
  Map seen = {0};
  vec_push(&starts, site->call);
  VEC_FOR_EACH (start, starts) {
    for (Op *op = start; op; op = op->next)
      if (op->code == OP_LLVM_CALL && llvm_callee(op) &&
          set_has(&site->raiser->import->bodies, llvm_callee(op)))
        return op;
    VEC_FOR_EACH (next, start->block->last->successors)
      if (set_add(&seen, next))
        vec_push(&starts, next->first);
  }
  return NULL;
}

void fill_from_body(const Site *site, Op *op, OpCode terminator) {
  Op *call = body_call(site);
  if (!call) {
    directive_error(site->directive, "cannot find the code of this '%s'",
                    site->directive->info->name);
    return;
  }
  op_move_before(op, call);
  const Op *function = symbol_lookup(site->raiser->module, llvm_callee(call));
  region_clone(op_region(function, 0), op_region(op, 0), &(Map){0});
  Block *body = op_body(op, 0);
  pass_captures(op, op_operand(call, 0), block_arg(body, 0));
  block_erase_arg(body, 0);
  op_erase(call);
  Ops ops = ops_preorder(op);
  VEC_FOR_EACH (inner, ops)
    adopt_body_op(inner, op, terminator,
                  site->raiser->import->source->keeps_variables ? function : NULL);
  share_addresses(site->raiser, op);
}

// ---- Guarded code. It is unoptimised, so only memory carries values across its edges.

Ops guard_exits(const Site *site) {
  Ops exits = {0};
  FOR_EACH_USE (use, site_value(site, MARKER_VALUES))
    if (is_marker(use->user, MARK_LEAVE))
      vec_push(&exits, use->user);
  return exits;
}

// Clang shares the blocks that end the program, such as the one that calls std::terminate.
static Block *own_copy(Block *block, Region *region) {
  Builder b = builder_at_end(region_add_block(region), block->first->loc);
  Map mapping = {0};
  FOR_EACH_OP (op, block)
    build_clone(&b, op, &mapping);
  return b.block;
}

static bool is_shared_end(const Block *block) {
  OpCode first = block->first->code;
  return block->last->code == OP_LLVM_UNREACHABLE &&
         (first == OP_LLVM_LANDINGPAD || first == OP_LLVM_UNREACHABLE);
}

static void move_reachable(Block *first, Region *region) {
  Blocks blocks = {0};
  Map copies = {0};
  vec_push(&blocks, first);
  block_insert(first, region, region->first);
  Block *exit = region->last;
  VEC_FOR_EACH (block, blocks) {
    for (int i = 0; i < block->last->successors.count; i++) {
      Block **next = &block->last->successors.items[i];
      if ((*next)->region == region)
        continue;
      if (!is_shared_end(*next)) {
        block_insert(*next, region, exit);
        vec_push(&blocks, *next);
        continue;
      }
      if (!map_get(&copies, *next))
        map_put(&copies, *next, own_copy(*next, region));
      *next = map_get(&copies, *next);
    }
  }
}

// An exception leaves by another exit than the statement's end does. The region notes which in a
// variable, and the code after it goes on there.
static void join_exits(const Site *site, Op *op, Ops exits) {
  Block *join = region_add_block(op_region(op, 0));
  Builder b = builder_at_end(join, op->loc), after = builder_at_end(op->block, op->loc);
  build(&b, OP_ACC_TERMINATOR, NO_VALUES, NO_TYPES);
  Builder entry = builder_at_start(op_body(site->raiser->function, 0), op->loc);
  Value *taken = exits.count > 1 ? llvm_alloca(&entry, I32, NULL) : NULL;
  VEC_FOR_EACH (exit, exits) {
    Block *inner = exit->block, *outer = block_split(exit);
    op_erase(exit);
    b = builder_at_end(inner, op->loc);
    if (taken)
      llvm_store(&b, llvm_i32(&b, exit_index), taken);
    build_br(&b, OP_LLVM_BR, join, NO_VALUES);
    if (exit_index + 1 == exits.count) {
      build_br(&after, OP_LLVM_BR, outer, NO_VALUES);
      return;
    }
    Block *next = region_add_block(outer->region);
    Value *is_taken =
        llvm_icmp(&after, EQ, llvm_load(&after, I32, taken), llvm_i32(&after, exit_index));
    build_cond_br(&after, OP_LLVM_COND_BR, is_taken, outer, NO_VALUES, next, NO_VALUES);
    after = builder_at_end(next, op->loc);
  }
  build(&after, OP_LLVM_UNREACHABLE, NO_VALUES, NO_TYPES);
}

void fill_from_guarded(const Site *site, Op *op) {
  Block *first = block_split(site->call->next);
  join_exits(site, op, guard_exits(site));
  move_reachable(first, op_region(op, 0));
}
