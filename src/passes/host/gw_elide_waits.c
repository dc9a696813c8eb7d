// gw-elide-waits: a synchronous compute construct need not wait for its kernels if the host does
// nothing that could tell before it reaches the end of another. That one then waits for both. Where
// the host may take another path instead, it waits on entering that path. The runtime still waits
// at once if the kernels may share memory with the host, or data is being copied.
#include "passes/host/host.h"

#include "analysis/effects.h"
#include "dialect/branch.h"
#include "passes/pass.h"

typedef enum { PASSES_THROUGH, REACHES_CONSTRUCT, COULD_TELL } Outcome;

// The calls that keep the order of the device's work by themselves.
static const char ORDERED_CALLS[] =
    "__gw_begin __gw_wait __gw_clause __gw_bound __gw_descriptor __gw_enter __gw_address __gw_end "
    "__gw_launch __gw_device_pointer __gw_device_value __gw_rows_apart __gw_is_target "
    "__gw_runs_gpu_version __gw_runs_cpu_version __gw_resident_threads __gw_temporary "
    "__gw_bytes_from __gw_origin "
    "__gw_omp_select __gw_omp_restore __gw_omp_get_default_device";

// The __gw_begin of the compute construct that the op ends, or NULL.
static const Op *construct_ended_by(const Op *op) {
  if (!llvm_is_call_to(op, "__gw_end __gw_end_early"))
    return NULL;
  const Op *begin = op_operand(op, 0)->op;
  int64_t kind;
  return llvm_is_call_to(begin, "__gw_begin") && match_int(op_operand(begin, 0), &kind) &&
                 kind <= GW_SERIAL_CONSTRUCT
             ? begin
             : NULL;
}

static bool is_quiet(const Op *op) {
  if (op_has_trait(op, TERMINATOR))
    return op->code == OP_LLVM_BR || op->code == OP_LLVM_COND_BR || op->code == OP_LLVM_SWITCH;
  return llvm_is_call_to(op, ORDERED_CALLS) || is_plain_load(op) || is_plain_store(op) ||
         op->code == OP_LLVM_ALLOCA || is_memory_copy(op) || is_annotation(op) ||
         (is_pure(op) && !op->regions.count);
}

static Outcome outcome_from(const Op *op) {
  for (; op; op = op->next) {
    if (construct_ended_by(op))
      return REACHES_CONSTRUCT;
    if (!is_quiet(op))
      return COULD_TELL;
  }
  return PASSES_THROUGH;
}

typedef struct Node {
  Block *block;
  Outcome outcome;
  VEC(struct Node *) predecessors, successors;
  bool is_plain; // it calls no runtime function, and may be part of a loop of such blocks
  bool leads_to_construct, is_entered;
} Node;
typedef VEC(Node *) Nodes;

static bool is_plain_block(const Block *block) {
  FOR_EACH_OP (op, block) {
    if (llvm_is_call_to(op, ORDERED_CALLS))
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

static void wait_on_edge(Op *branch, int successor) {
  Block *edge = block_create();
  block_insert(edge, branch->block->region, branch->block->next);
  Builder b = builder_at_end(edge, branch->loc);
  llvm_call(&b, "__gw_settle", NULL, NO_VALUES);
  build_br(&b, OP_LLVM_BR, branch->successors.items[successor],
           successor_operands(branch, successor));
  set_successor_operands(branch, successor, NO_VALUES);
  branch->successors.items[successor] = edge;
}

static void wait_on_other_paths(Node *start) {
  Nodes work = {0};
  vec_push(&work, start);
  VEC_FOR_EACH (node, work) {
    if (node->is_entered)
      continue;
    node->is_entered = true;
    VEC_FOR_EACH (next, node->successors) {
      if (!next->leads_to_construct)
        wait_on_edge(node->block->last, next_index);
      else if (next->outcome == PASSES_THROUGH)
        vec_push(&work, next);
    }
  }
}

static bool may_skip_wait(const Op *end, Node *node) {
  Outcome outcome = outcome_from(end->next);
  if (outcome != PASSES_THROUGH)
    return outcome == REACHES_CONSTRUCT;
  VEC_FOR_EACH (next, node->successors) {
    if (next->leads_to_construct) {
      wait_on_other_paths(node);
      return true;
    }
  }
  return false;
}

static void elide_waits(Region *region, Ops ends) {
  Map node_of = {0};
  Nodes nodes = make_graph(region, &node_of);
  stop_at_host_loops(nodes);
  mark_leading_blocks(nodes);
  VEC_FOR_EACH (end, ends) {
    if (!may_skip_wait(end, map_get(&node_of, end->block)))
      continue;
    Builder b = builder_before(end);
    llvm_call(&b, "__gw_end_early", NULL, op_operands(end));
    diag_remark(end->loc, "gpu: the host may go on to the next construct without waiting");
    op_erase(end);
  }
}

void pass_gw_elide_waits(Op *root, const PassOptions *options) {
  if (!option_bool(options, "enable"))
    return;
  VEC(Region *) regions = {0};
  Map ends_in = {0};
  Ops all_calls = ops_with_code(root, OP_LLVM_CALL);
  VEC_FOR_EACH (call, all_calls) {
    const Op *begin = construct_ended_by(call);
    if (!begin || !is_int(op_operand(begin, 2), GW_ASYNC_SYNC))
      continue;
    Region *region = call->block->region;
    if (!map_get(&ends_in, region)) {
      map_put(&ends_in, region, NEW(Ops));
      vec_push(&regions, region);
    }
    vec_push((Ops *)map_get(&ends_in, region), call);
  }
  VEC_FOR_EACH (region, regions)
    elide_waits(region, *(Ops *)map_get(&ends_in, region));
}
