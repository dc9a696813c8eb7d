// gw-elide-waits: the host need not wait for a directive's token if it does nothing that could tell
// before it reaches another directive, which then takes the token. Where the host may take another
// path instead, it waits on entering that path. The runtime still waits at once if the kernels may
// share memory with the host, or data is being copied.
#include "passes/launch/host.h"

#include "analysis/effects.h"
#include "dialect/branch.h"
#include "passes/launch/chain_calls.h"
#include "passes/pass.h"

typedef enum { PASSES_THROUGH, REACHES_CONSTRUCT, COULD_TELL } Outcome;

// Host code may run in the other regions, and it would not know of the token.
static bool takes_token(const Op *op) {
  if ((op->code != OP_LAUNCH_BEGIN && op->code != OP_LAUNCH_HAND_OVER) || op_value(op, FIELD_after))
    return false;
  if (op->code == OP_LAUNCH_HAND_OVER)
    return true;
  int kind = launch_kind_of(op);
  return kind != GW_DATA_CONSTRUCT && kind != GW_DECLARE_REGION && kind != GW_HOST_DATA;
}

static bool is_runtime_op(const Op *op) {
  return is_launch_op(op) || op->code == OP_GW_IS_TARGET || launch_is_aside(op);
}

static bool calls_quiet_function(const Op *op) {
  const Op *callee = function_called_by(op);
  const Attr *attrs = callee ? op_attr(callee, FIELD_passthrough) : NULL;
  for (int i = 0; attrs && i < attrs->elements.count; i++)
    if (attrs->elements.items[i] == attr_string(LAUNCH_QUIET_FUNCTION))
      return true;
  return false;
}

static bool is_quiet(const Op *op) {
  if (calls_quiet_function(op))
    return true;
  if (op_has_trait(op, TERMINATOR))
    return op->code == OP_LLVM_BR || op->code == OP_LLVM_COND_BR || op->code == OP_LLVM_SWITCH;
  return op->code == OP_LAUNCH_CLAUSE || op->code == OP_LAUNCH_IS_ABSENT ||
         op->code == OP_LAUNCH_RUNS_VERSION || op->code == OP_LAUNCH_RESIDENT_THREADS ||
         op->code == OP_GW_IS_TARGET || launch_is_aside(op) || is_plain_load(op) ||
         is_plain_store(op) || op->code == OP_LLVM_ALLOCA || is_memory_copy(op) ||
         is_annotation(op) || (is_pure(op) && !op->regions.count);
}

// The first op from there on that is not quiet, or NULL.
static Op *first_event(Op *op) {
  while (op && is_quiet(op))
    op = op->next;
  return op;
}

static Outcome outcome_from(Op *op) {
  const Op *event = first_event(op);
  return !event ? PASSES_THROUGH : takes_token(event) ? REACHES_CONSTRUCT : COULD_TELL;
}

typedef struct Node {
  Block *block;
  Outcome outcome;
  VEC(struct Node *) predecessors, successors;
  bool is_plain; // it calls no runtime function, and may be part of a loop of such blocks
  bool leads_to_construct;
  Value *incoming, *outgoing; // the tokens that it is entered and left with, or NULL
} Node;
typedef VEC(Node *) Nodes;

static bool is_plain_block(const Block *block) {
  FOR_EACH_OP (op, block) {
    if (is_runtime_op(op) && op->code != OP_LAUNCH_GANGS && op->code != OP_LAUNCH_END_VERSION)
      return false;
  }
  return true;
}

// The branch of an `if` clause counts with its construct, not with the loops of the host's version.
static bool is_host_code(const Block *block) {
  VEC_FOR_EACH (next, block->last->successors) {
    if (block->last->successors.count > 1 && !is_plain_block(next))
      return false;
  }
  return is_plain_block(block);
}

static Nodes make_graph(Region *region, Map *node_of) {
  Nodes nodes = {0};
  FOR_EACH_BLOCK (block, region) {
    Node *node = NEW(Node);
    *node = (Node){block, outcome_from(block->first), .is_plain = is_host_code(block)};
    map_put(node_of, block, node);
    vec_push(&nodes, node);
  }
  VEC_FOR_EACH (node, nodes) {
    VEC_FOR_EACH (block, node->block->last->successors) {
      if (block_index > 0 && calls_quiet_function(node->block->last))
        break; // it does not throw
      Node *next = map_get(node_of, block);
      vec_push(&node->successors, next);
      vec_push(&next->predecessors, node);
    }
  }
  return nodes;
}

static bool has_plain_neighbours(const Node *node) {
  bool before = false, after = false;
  VEC_FOR_EACH (other, node->predecessors)
    before |= other->is_plain;
  VEC_FOR_EACH (other, node->successors)
    after |= other->is_plain;
  return before && after;
}

// A wait inside one of the host's own loops would slow it, so the wait comes before those.
static void stop_at_host_loops(Nodes nodes) {
  Nodes work = {0};
  VEC_FOR_EACH (node, nodes)
    vec_push(&work, node);
  while (work.count) {
    Node *node = vec_pop(&work);
    if (!node->is_plain || has_plain_neighbours(node))
      continue;
    node->is_plain = false;
    VEC_FOR_EACH (other, node->predecessors)
      vec_push(&work, other);
    VEC_FOR_EACH (other, node->successors)
      vec_push(&work, other);
  }
  VEC_FOR_EACH (node, nodes) {
    if (node->is_plain)
      node->outcome = COULD_TELL;
  }
}

static void mark_leading_blocks(Nodes nodes) {
  Nodes work = {0};
  VEC_FOR_EACH (node, nodes) {
    if ((node->leads_to_construct = node->outcome == REACHES_CONSTRUCT))
      vec_push(&work, node);
  }
  VEC_FOR_EACH (node, work) {
    VEC_FOR_EACH (before, node->predecessors) {
      if (before->outcome == PASSES_THROUGH && !before->leads_to_construct) {
        before->leads_to_construct = true;
        vec_push(&work, before);
      }
    }
  }
}

static void wait_on_edge(Op *branch, int successor, Value *token) {
  Builder b = builder_before(split_edge(branch, successor));
  build(&b, OP_LAUNCH_WAIT, VALUES(token), NO_TYPES);
}

// Gives the token a way to each directive that may come next.
static void carry_on(Node *start, Value *token) {
  Nodes work = {0};
  start->outgoing = token;
  vec_push(&work, start);
  VEC_FOR_EACH (node, work) {
    VEC_FOR_EACH (next, node->successors) {
      if (!next->leads_to_construct || next->incoming)
        continue;
      next->incoming = block_add_arg(next->block, launch_token_type());
      if (next->outcome == REACHES_CONSTRUCT) {
        launch_set_after(first_event(next->block->first), next->incoming);
      } else {
        next->outgoing = next->incoming;
        vec_push(&work, next);
      }
    }
  }
}

static void complete_edges(const Node *node) {
  Op *branch = node->block->last;
  Value *token = node->outgoing;
  VEC_FOR_EACH (next, node->successors) {
    Builder b = builder_before(branch);
    if (next->incoming && !token)
      token = op_result(build(&b, OP_LAUNCH_NO_WORK, NO_VALUES, TYPES(launch_token_type())), 0);
    if (next->incoming)
      add_successor_operand(branch, next_index, token);
    else if (node->outgoing)
      wait_on_edge(branch, next_index, token);
  }
}

static bool pass_token_on(const Op *wait, Node *node) {
  Value *token = op_operand(wait, 0);
  Outcome outcome = outcome_from(wait->next);
  if (outcome == REACHES_CONSTRUCT)
    launch_set_after(first_event(wait->next), token);
  if (outcome != PASSES_THROUGH)
    return outcome == REACHES_CONSTRUCT;
  VEC_FOR_EACH (next, node->successors) {
    if (next->leads_to_construct) {
      carry_on(node, token);
      return true;
    }
  }
  return false;
}

static bool awaits_synchronous_construct(const Op *wait) {
  const Op *end = defined_by(op_operand(wait, 0), OP_LAUNCH_END);
  const Op *begin = end ? launch_directive_of(end)->op : NULL;
  return begin && launch_kind_of(begin) <= GW_SERIAL_CONSTRUCT &&
         is_int(launch_read_begin(begin).queue, GW_ASYNC_SYNC);
}

static void elide_waits(Region *region, Ops waits) {
  Map node_of = {0};
  Nodes nodes = make_graph(region, &node_of);
  stop_at_host_loops(nodes);
  mark_leading_blocks(nodes);
  VEC_FOR_EACH (wait, waits) {
    if (!pass_token_on(wait, map_get(&node_of, wait->block)))
      continue;
    if (awaits_synchronous_construct(wait))
      diag_remark(wait->loc, "gpu: the host may go on to the next construct without waiting");
    op_erase(wait);
  }
  VEC_FOR_EACH (node, nodes)
    complete_edges(node);
}

void pass_gw_elide_waits(Op *root, const PassOptions *options) {
  if (!option_bool(options, "enable"))
    return;
  chain_calls(root);
  VEC(Region *) regions = {0};
  Map waits_in = {0};
  Ops waits = ops_with_code(root, OP_LAUNCH_WAIT);
  VEC_FOR_EACH (wait, waits) {
    Region *region = wait->block->region;
    if (!map_get(&waits_in, region)) {
      map_put(&waits_in, region, NEW(Ops));
      vec_push(&regions, region);
    }
    vec_push((Ops *)map_get(&waits_in, region), wait);
  }
  VEC_FOR_EACH (region, regions)
    elide_waits(region, *(Ops *)map_get(&waits_in, region));
}
