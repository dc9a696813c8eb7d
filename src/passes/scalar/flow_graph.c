// Builds the graph in three steps: a node for each reachable block, with switches as chains of
// tests; loops as nested strongly connected components, each given a single entry; edge counts.
#include "passes/scalar/flow_graph.h"

#include "analysis/alias.h"
#include "dialect/branch.h"
#include "dialect/llvm/build.h"
#include "ir/parse.h"

typedef VEC(FlowNode *) Nodes;

typedef struct {
  Op *op;
  FlowGraph graph;
  Nodes nodes;
  Blocks blocks; // those reached so far
  Map node_of_block, slot_of_arg;
  int clock;
} GraphBuilder;

static FlowNode *add_node(GraphBuilder *g, Loc loc) {
  FlowNode *node = NEW(FlowNode);
  *node = (FlowNode){.id = g->nodes.count, .loc = loc, .code = block_create()};
  block_insert(node->code, op_region(g->op, 0), NULL);
  vec_push(&g->nodes, node);
  return node;
}

static Builder builder_for(FlowNode *node) {
  return builder_at_end(node->code, node->loc);
}

static void add_edge(FlowNode *from, FlowNode *to) {
  from->next[from->next_count++] = to;
}

static Value *add_slot(GraphBuilder *g, const Type *type) {
  Builder b = builder_before(g->op);
  return llvm_alloca(&b, type, NULL);
}

static FlowNode *node_of(GraphBuilder *g, Block *block) {
  FlowNode *node = map_get(&g->node_of_block, block);
  if (node)
    return node;
  node = add_node(g, block->last->loc);
  map_put(&g->node_of_block, block, node);
  vec_push(&g->blocks, block);
  Builder b = builder_for(node);
  VEC_FOR_EACH (arg, block->args) {
    Value *slot = add_slot(g, arg->type);
    map_put(&g->slot_of_arg, arg, slot);
    value_replace(arg, llvm_load(&b, arg->type, slot));
  }
  return node;
}

// Where the branch goes, by way of a node that passes the block arguments if there are any.
static FlowNode *follow(GraphBuilder *g, Op *branch, int successor) {
  Block *block = branch->successors.items[successor];
  FlowNode *target = node_of(g, block);
  if (op_attr(branch, FIELD_loop_annotation))
    target->annotation = op_attr(branch, FIELD_loop_annotation);
  Values values = successor_operands(branch, successor);
  if (values.count == 0)
    return target;
  FlowNode *edge = add_node(g, branch->loc);
  Builder b = builder_for(edge);
  VEC_FOR_EACH (value, values) {
    llvm_store(&b, value, map_get(&g->slot_of_arg, block_arg(block, value_index)));
  }
  add_edge(edge, target);
  return edge;
}

// Makes `node` go to `target` if the value is `expected`, and returns the node for other values.
static FlowNode *add_case(GraphBuilder *g, FlowNode *node, Value *value, int64_t expected,
                          FlowNode *target) {
  Builder b = builder_for(node);
  node->condition = llvm_icmp(&b, EQ, value, llvm_int(&b, value->type, expected));
  add_edge(node, target);
  add_edge(node, add_node(g, node->loc));
  return node->next[1];
}

// Device code throws no exceptions.
static void replace_invoke(Op *invoke) {
  static const char *const kept[] = {"callee",    "var_callee_type", "arg_attrs",
                                     "res_attrs", "CConv",           "op_bundle_sizes"};
  Builder b = builder_before(invoke);
  Op *call = build(&b, OP_LLVM_CALL, NO_VALUES, value_types(invoke->results));
  op_set_group(call, FIELD_callee_operands, op_group(invoke, FIELD_callee_operands));
  for (int i = 0; i < COUNT_OF(kept); i++)
    op_set_attr(call, kept[i], op_attr(invoke, kept[i]));
  build_br(&b, OP_LLVM_BR, invoke->successors.items[0], successor_operands(invoke, 0));
  op_replace(invoke, call->results);
}

static void add_block(GraphBuilder *g, Block *block) {
  if (block->last->code == OP_LLVM_INVOKE)
    replace_invoke(block->last);
  Op *last = block->last;
  FlowNode *node = node_of(g, block);
  ops_move(block->first, last, node->code, NULL);
  Builder b = builder_for(node);
  switch (last->code) {
  case OP_LLVM_COND_BR:
    add_edge(node, follow(g, last, 0));
    add_edge(node, follow(g, last, 1));
    node->condition = op_operand(last, 0);
    break;
  case OP_LLVM_SWITCH: {
    Attrs cases = dense_integers(op_attr(last, FIELD_case_values));
    VEC_FOR_EACH (key, cases)
      node = add_case(g, node, op_operand(last, 0), key->integer, follow(g, last, 1 + key_index));
    add_edge(node, follow(g, last, 0));
    break;
  }
  case OP_LLVM_BR:
    add_edge(node, follow(g, last, 0));
    break;
  case OP_SCF_YIELD:
    VEC_FOR_EACH (slot, g->graph.result_slots) {
      llvm_store(&b, op_operand(last, slot_index), slot);
    }
    add_edge(node, g->graph.exit);
    break;
  case OP_LLVM_UNREACHABLE:
    break;
  default:
    diag_error(last->loc, "a compute region cannot use %s",
               last->code == OP_LLVM_INDIRECTBR ? "a computed goto" : last->name);
  }
}

// Tarjan's search over the nodes directly in `loop`.
typedef struct {
  FlowNode *loop;
  Nodes stack;
  VEC(Nodes) cycles;
} Search;

static void find_cycles(GraphBuilder *g, Search *search, FlowNode *node) {
  node->visit = node->low_visit = ++g->clock;
  vec_push(&search->stack, node);
  bool repeats = false;
  for (int i = 0; i < node->next_count; i++) {
    FlowNode *next = node->next[i];
    if (next->loop != search->loop)
      continue;
    repeats |= next == node;
    if (!next->visit)
      find_cycles(g, search, next);
    if (next->low_visit < node->low_visit)
      node->low_visit = next->low_visit;
  }
  if (node->low_visit != node->visit)
    return;
  Nodes component = {0};
  do {
    vec_push(&component, vec_pop(&search->stack));
    vec_last(&component)->low_visit = INT32_MAX;
  } while (vec_last(&component) != node);
  if (component.count > 1 || repeats)
    vec_push(&search->cycles, component);
}

static Nodes entries_of(GraphBuilder *g, int mark) {
  Nodes entries = {0};
  Map seen = {0};
  VEC_FOR_EACH (node, g->nodes) {
    for (int i = 0; node->mark != mark && i < node->next_count; i++) {
      if (node->next[i]->mark == mark && set_add(&seen, node->next[i]))
        vec_push(&entries, node->next[i]);
    }
  }
  return entries;
}

// Sends every edge to one of the entries through a new header, which asks where it was going.
static FlowNode *add_common_header(GraphBuilder *g, Nodes *cycle, Nodes entries) {
  int old_count = g->nodes.count;
  int mark = cycle->items[0]->mark;
  Value *slot = add_slot(g, I32);
  FlowNode *header = add_node(g, entries.items[0]->loc);
  Builder b = builder_for(header);
  Value *wanted = llvm_load(&b, I32, slot);
  FlowNode *test = header;
  vec_push(cycle, header);
  for (int i = 1; i < entries.count; i++) {
    test = add_case(g, test, wanted, entries.items[i]->id, entries.items[i]);
    vec_push(cycle, test);
  }
  add_edge(test, entries.items[0]);
  Map is_entry = {0};
  VEC_FOR_EACH (entry, entries) {
    set_add(&is_entry, entry);
  }
  for (int n = 0; n < old_count; n++) {
    FlowNode *node = g->nodes.items[n];
    for (int i = 0; i < node->next_count; i++) {
      if (!set_has(&is_entry, node->next[i]))
        continue;
      FlowNode *edge = add_node(g, node->loc);
      b = builder_for(edge);
      llvm_store(&b, llvm_i32(&b, node->next[i]->id), slot);
      add_edge(edge, header);
      edge->loop = entries.items[0]->loop;
      node->next[i] = edge;
      if (node->mark == mark)
        vec_push(cycle, edge);
    }
  }
  header->loop = entries.items[0]->loop;
  return header;
}

static void find_loops(GraphBuilder *g, FlowNode *loop, Nodes members) {
  Search search = {.loop = loop};
  VEC_FOR_EACH (node, members) {
    node->visit = 0;
  }
  VEC_FOR_EACH (node, members) {
    if (!node->visit && node != loop)
      find_cycles(g, &search, node);
  }
  VEC_FOR_EACH (cycle, search.cycles) {
    int mark = ++g->clock;
    VEC_FOR_EACH (node, cycle) {
      node->mark = mark;
    }
    Nodes entries = entries_of(g, mark);
    FlowNode *header =
        entries.count == 1 ? entries.items[0] : add_common_header(g, &cycle, entries);
    header->is_header = true;
    VEC_FOR_EACH (node, cycle) {
      if (node != header)
        node->loop = header;
    }
    find_loops(g, header, cycle);
  }
}

static bool is_harmless(const Block *code) {
  FOR_EACH_OP (op, code)
    if (!is_speculatable(op) && !(is_plain_load(op) && readability_of(op) == ALWAYS_MAPPED))
      return false;
  return true;
}

static int count_entries(const GraphBuilder *g, const FlowNode *target) {
  int count = 0;
  VEC_FOR_EACH (node, g->nodes)
    for (int i = 0; i < node->next_count; i++)
      count += node->next[i] == target;
  return count;
}

// Gives `i < end && i < n` to the header as one test, so that the loop has one exit.
static bool join_next_test(const GraphBuilder *g, FlowNode *header) {
  FlowNode *second = header->next[0], *exit = header->next[1];
  if (header->next_count != 2 || second->next_count != 2 || second->next[1] != exit ||
      second->loop != header || second->is_header || is_in_loop(exit, header) ||
      !is_harmless(second->code) || count_entries(g, second) != 1)
    return false;
  if (second->code->first)
    ops_move(second->code->first, NULL, header->code, NULL);
  Builder b = builder_for(header);
  header->condition = llvm_select(&b, header->condition, second->condition, llvm_int(&b, I1, 0));
  header->next[0] = second->next[0];
  second->next_count = 0;
  return true;
}

bool is_in_loop(const FlowNode *node, const FlowNode *header) {
  while (node && node != header)
    node = node->loop;
  return node == header;
}

static void count_edges(GraphBuilder *g, FlowNode *node, int mark) {
  node->mark = mark;
  bool is_dead_end = node != g->graph.exit;
  for (int i = 0; i < node->next_count; i++) {
    FlowNode *next = node->next[i];
    if (next->mark != mark)
      count_edges(g, next, mark);
    is_dead_end &= next->is_dead_end;
    next->forward_edge_count += !(next->is_header && is_in_loop(node, next));
    if (next->is_dead_end && next->forward_edge_count == 1)
      continue;
    for (FlowNode *loop = node->is_header ? node : node->loop; !is_in_loop(next, loop);
         loop = loop->loop)
      loop->exit_count++;
  }
  node->is_dead_end = is_dead_end;
}

FlowGraph flow_graph_of(Op *execute_region) {
  GraphBuilder g = {.op = execute_region};
  VEC_FOR_EACH (result, execute_region->results) {
    vec_push(&g.graph.result_slots, add_slot(&g, result->type));
  }
  g.graph.entry = node_of(&g, op_body(execute_region, 0));
  g.graph.exit = add_node(&g, execute_region->loc);
  VEC_FOR_EACH (block, g.blocks) {
    add_block(&g, block);
  }
  find_loops(&g, NULL, g.nodes);
  VEC_FOR_EACH (node, g.nodes)
    while (node->is_header && join_next_test(&g, node))
      continue;
  count_edges(&g, g.graph.entry, ++g.clock);
  return g.graph;
}
