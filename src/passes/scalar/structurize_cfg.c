// From a flow graph to scf.if and scf.while, without copying code.
//
// Taking an edge stores its target's number in the variable `going_to` and leaves the edge pending.
// A node is placed as soon as all edges into it are pending together, under a test of `going_to` if
// others are pending too. Values that end up out of their users' sight then go through allocas.
// gw-mem2reg and gw-simplify remove nearly all of this bookkeeping.
#include "analysis/loops.h"
#include "dialect/llvm/build.h"
#include "dialect/scf/build.h"
#include "passes/scalar/flow_graph.h"
#include "passes/scalar/scalar.h"

typedef struct {
  FlowNode *target;
  int count;
} PendingEdge;
typedef VEC(PendingEdge) Pending;

typedef struct {
  Builder b;
  FlowNode *loop; // the header of the loop being filled
  Value *going_to;
} Place;

static void place_ready_nodes(Place place, Pending *pending);

static void add_pending(Pending *pending, PendingEdge edge) {
  for (int i = 0; i < pending->count; i++) {
    if (pending->items[i].target == edge.target) {
      pending->items[i].count += edge.count;
      return;
    }
  }
  vec_push(pending, edge);
}

static void merge_pending(Pending *pending, Pending more, const FlowNode *except) {
  VEC_FOR_EACH (edge, more) {
    if (edge.target != except)
      add_pending(pending, edge);
  }
}

static Place place_in(Place outer, Op *op, int region) {
  outer.b = builder_in(op, region);
  return outer;
}

static void take_edge(Place place, FlowNode *target, Pending *pending) {
  llvm_store(&place.b, llvm_i32(&place.b, target->id), place.going_to);
  add_pending(pending, (PendingEdge){target, 1});
}

// Takes the edge, and places all that only it leads to.
static void follow_edge(Place place, FlowNode *target, Pending *pending) {
  Pending own = {0};
  take_edge(place, target, &own);
  place_ready_nodes(place, &own);
  merge_pending(pending, own, NULL);
}

static Value *is_going_to(Place place, const FlowNode *node) {
  Value *number = llvm_load(&place.b, I32, place.going_to);
  return llvm_icmp(&place.b, EQ, number, llvm_i32(&place.b, node->id));
}

static void place_code(Place place, FlowNode *node) {
  if (node->code->first)
    ops_move(node->code->first, NULL, place.b.block, place.b.before);
}

static void place_node(Place place, FlowNode *node, Pending *pending) {
  place_code(place, node);
  place.b.loc = node->loc;
  if (node->next_count == 1)
    take_edge(place, node->next[0], pending);
  if (node->next_count < 2)
    return;
  Op *branch = scf_if(&place.b, node->condition, NO_TYPES);
  for (int side = 0; side < 2; side++) {
    // What follows an assertion stays beside it rather than under it.
    FlowNode *other = node->next[1 - side];
    if (other->is_dead_end && other->forward_edge_count == 1 && !node->next[side]->is_dead_end)
      take_edge(place, node->next[side], pending);
    else
      follow_edge(place_in(place, branch, side), node->next[side], pending);
  }
}

// The side by which the header's own test leaves, if that is the loop's only exit; else -1.
static int only_exit(const FlowNode *header) {
  for (int side = 0; header->exit_count == 1 && side < header->next_count; side++) {
    if (!is_in_loop(header->next[side], header) && !header->next[side]->is_dead_end)
      return side;
  }
  return -1;
}

static void place_loop(Place outer, FlowNode *header, Pending *pending) {
  outer.b.loc = header->loc;
  Op *loop = scf_do_while(&outer.b, NO_VALUES);
  op_set_attr(loop, FIELD_loop_annotation, header->annotation);
  Place place = {builder_at_end(op_body(loop, 0), header->loc), header, outer.going_to};
  Pending inside = {0};
  int side = only_exit(header);
  if (side >= 0) {
    place_code(place, header);
    Value *stays = side ? header->condition : llvm_not(&place.b, header->condition);
    scf_repeat_while(loop, stays, NO_VALUES);
    follow_edge(place_in(place, loop, 1), header->next[1 - side], &inside);
    take_edge(outer, header->next[side], &inside);
  } else {
    place_node(place, header, &inside);
    place_ready_nodes(place, &inside);
    scf_repeat_while(loop, is_going_to(place, header), NO_VALUES);
  }
  merge_pending(pending, inside, header);
}

static FlowNode *take_ready_node(Place place, Pending *pending) {
  for (int i = 0; i < pending->count; i++) {
    FlowNode *node = pending->items[i].target;
    bool belongs_here = node->loop == place.loop || node->is_dead_end;
    if (belongs_here && pending->items[i].count == node->forward_edge_count) {
      PendingEdge moved = vec_pop(pending);
      pending->items[i] = moved;
      return node;
    }
  }
  return NULL;
}

static void place_ready_nodes(Place place, Pending *pending) {
  for (FlowNode *node; (node = take_ready_node(place, pending));) {
    Place inner = place;
    // Paths that avoid a dead end may have finished already, and left nothing pending.
    if (pending->count > 0 || (node->is_dead_end && node->forward_edge_count > 1)) {
      place.b.loc = node->loc;
      inner = place_in(place, scf_if(&place.b, is_going_to(place, node), NO_TYPES), 0);
    }
    Pending own = {0};
    if (node->is_header)
      place_loop(inner, node, &own);
    else
      place_node(inner, node, &own);
    if (pending->count > 0)
      place_ready_nodes(inner, &own);
    merge_pending(pending, own, NULL);
  }
}

// Lets every use see the value, or else a load of it.
static void repair_uses(Value *value, Op *first) {
  Value *slot = NULL;
  FOR_EACH_USE (use, value) {
    if (is_visible_at(value, use->user))
      continue;
    Builder b = builder_before(use->user);
    if (op_has_trait(value->op, CONSTANT_LIKE)) {
      use_set(use, op_result(build_clone(&b, value->op, &(Map){0}), 0));
      continue;
    }
    if (!slot) {
      Builder top = builder_before(first);
      slot = llvm_alloca(&top, value->type, NULL);
    }
    use_set(use, llvm_load(&b, value->type, slot));
  }
  if (slot) {
    Builder b = builder_after(value->op);
    llvm_store(&b, value, slot);
  }
}

static void hoist_fixed_allocas(Op *op) {
  FOR_EACH_BLOCK (block, op_region(op, 0)) {
    FOR_EACH_OP (inner, block) {
      int64_t count = 0;
      if (inner->code != OP_LLVM_ALLOCA || !match_int(op_operand(inner, 0), &count))
        continue;
      Builder b = builder_before(op);
      op_set_operand(inner, 0, llvm_i64(&b, count));
      op_move_before(inner, op);
    }
  }
}

// An unstructured acc.loop leaves what its directive says on the op around its blocks.
static void pass_on_directive(const Op *op, Op *first) {
  for (Op *top = first; top != op; top = top->next) {
    Ops loops = loops_in(top);
    Op *loop = top->code == OP_SCF_WHILE ? top : loops.count > 0 ? loops.items[0] : NULL;
    if (loop && loop->code == OP_SCF_WHILE) {
      copy_loop_attributes(op, loop);
      return;
    }
  }
}

void structurize_cfg(Op *op) {
  hoist_fixed_allocas(op);
  FlowGraph graph = flow_graph_of(op);
  Place place = {.b = builder_before(op)};
  place.going_to = llvm_alloca(&place.b, I32, NULL);
  Op *first = place.going_to->op;
  Pending pending = {0};
  place_node(place, graph.entry, &pending);
  place_ready_nodes(place, &pending);

  Values results = {0};
  VEC_FOR_EACH (slot, graph.result_slots) {
    vec_push(&results, llvm_load(&place.b, op_result(op, slot_index)->type, slot));
  }
  Op *last = op->prev;
  pass_on_directive(op, first);
  op_replace(op, results);

  Ops placed = {0};
  for (Op *top = first; top != last->next; top = top->next) {
    Ops nested = ops_preorder(top);
    VEC_FOR_EACH (inner, nested) {
      vec_push(&placed, inner);
    }
  }
  VEC_FOR_EACH (inner, placed) {
    VEC_FOR_EACH (result, inner->results) {
      repair_uses(result, first);
    }
  }
}
