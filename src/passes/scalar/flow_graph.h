// A region's control flow as a reducible graph of one- and two-way branches, with its loops. The
// nodes own the region's code; values that crossed edges as block arguments go through allocas.
#ifndef GANGWAY_PASSES_SCALAR_FLOW_GRAPH_H
#define GANGWAY_PASSES_SCALAR_FLOW_GRAPH_H

#include "ir/builder.h"

typedef struct FlowNode FlowNode;
struct FlowNode {
  int id;
  Loc loc;
  Block *code;      // without a terminator
  Value *condition; // chooses next[0] when true
  FlowNode *next[2];
  int next_count;

  FlowNode *loop; // the header of the innermost loop around it; for a header, the next one out
  bool is_header;
  int exit_count;             // of a header: the edges that leave its loop
  int forward_edge_count;     // edges into it, less those that repeat its loop
  bool is_dead_end;           // every path from it ends in llvm.unreachable
  const Attr *annotation;     // of a header: the `loop_annotation` of a branch to it
  int visit, low_visit, mark; // for searches
};

typedef struct {
  FlowNode *entry, *exit;
  Values result_slots;
} FlowGraph;

// Takes the op's blocks apart. New allocas go before it.
FlowGraph flow_graph_of(Op *execute_region);
bool is_in_loop(const FlowNode *node, const FlowNode *header);

#endif
