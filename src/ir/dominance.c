// Dominator trees by Cooper, Harvey and Kennedy's iteration, numbered so that a query takes
// constant time. Nothing here recurses, since a region may have any number of blocks.
#include "ir/dominance.h"

typedef struct Node {
  Block *block;
  struct Node *parent;
  VEC(struct Node *) predecessors;
  int rank;        // in reverse postorder
  int first, size; // its subtree's interval in a preorder of the tree
  int taken;       // how much of that interval is handed out
} Node;

static Blocks successors_of(const Block *block) {
  return block->last ? block->last->successors : (Blocks){0};
}

Blocks reverse_postorder(const Region *region) {
  typedef struct {
    Block *block;
    int next;
  } Visit;
  Blocks order = {0};
  if (!region->first)
    return order;
  Map seen = {0};
  VEC(Visit) stack = {0};
  set_add(&seen, region->first);
  vec_push(&stack, (Visit){region->first, 0});
  while (stack.count) {
    Visit *top = &vec_last(&stack);
    Blocks successors = successors_of(top->block);
    if (top->next == successors.count) {
      vec_push(&order, vec_pop(&stack).block);
      continue;
    }
    Block *next = successors.items[top->next++];
    if (set_add(&seen, next))
      vec_push(&stack, (Visit){next, 0});
  }
  for (int i = 0, j = order.count - 1; i < j; i++, j--) {
    Block *swapped = order.items[i];
    order.items[i] = order.items[j];
    order.items[j] = swapped;
  }
  return order;
}

static Node *common_ancestor(Node *a, Node *b) {
  while (a != b) {
    if (a->rank > b->rank)
      a = a->parent;
    else
      b = b->parent;
  }
  return a;
}

static void find_parents(Node *nodes, int count) {
  for (bool changed = true; changed;) {
    changed = false;
    for (int i = 1; i < count; i++) {
      Node *parent = NULL;
      // Deepest first, so that many exits from one chain of blocks take linear time.
      for (int j = nodes[i].predecessors.count - 1; j >= 0; j--) {
        Node *from = nodes[i].predecessors.items[j];
        if (from->parent || from == nodes)
          parent = parent ? common_ancestor(parent, from) : from;
      }
      changed |= parent != nodes[i].parent;
      nodes[i].parent = parent;
    }
  }
}

static void number_tree(Node *nodes, int count) {
  for (int i = count - 1; i > 0; i--)
    nodes[i].parent->size += nodes[i].size;
  for (int i = 1; i < count; i++) {
    Node *parent = nodes[i].parent;
    nodes[i].first = parent->first + 1 + parent->taken;
    parent->taken += nodes[i].size;
  }
}

// NULL for an unreachable block.
static Node *node_of(Dominance *dominance, const Block *block) {
  if (!map_get(&dominance->nodes, block->region->first)) {
    Blocks order = reverse_postorder(block->region);
    Node *nodes = NEW_ARRAY(Node, order.count);
    for (int i = 0; i < order.count; i++) {
      nodes[i] = (Node){.block = order.items[i], .rank = i, .size = 1};
      map_put(&dominance->nodes, order.items[i], &nodes[i]);
    }
    for (int i = 0; i < order.count; i++) {
      Blocks successors = successors_of(order.items[i]);
      VEC_FOR_EACH (successor, successors) {
        Node *node = map_get(&dominance->nodes, successor);
        vec_push(&node->predecessors, &nodes[i]);
      }
    }
    find_parents(nodes, order.count);
    number_tree(nodes, order.count);
  }
  return map_get(&dominance->nodes, block);
}

bool block_is_reachable(Dominance *dominance, const Block *block) {
  return !block->prev || node_of(dominance, block);
}

Block *immediate_dominator(Dominance *dominance, const Block *block) {
  Node *node = block->prev ? node_of(dominance, block) : NULL;
  return node ? node->parent->block : NULL;
}

bool block_dominates(Dominance *dominance, const Block *a, const Block *b) {
  if (a == b || !a->prev)
    return true;
  const Node *upper = node_of(dominance, a);
  const Node *lower = node_of(dominance, b);
  return !lower ||
         (upper && upper->first <= lower->first && lower->first < upper->first + upper->size);
}

static bool is_graph(const Region *region) {
  return region && region->op && region->first == region->last &&
         (region->op->code == OP_UNKNOWN || op_has_trait(region->op, GRAPH_REGIONS));
}

bool value_dominates(Dominance *dominance, const Value *value, const Op *user) {
  const Block *home = value->op ? value->op->block : value->block;
  if (!home)
    return false;
  while (user && user->block && user->block->region != home->region)
    user = op_parent(user);
  if (!user || !user->block)
    return false;
  if (user->block != home)
    return block_dominates(dominance, home, user->block);
  return !value->op || is_graph(home->region) ||
         (value->op != user && op_comes_before(value->op, user));
}
