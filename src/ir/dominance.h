// Dominance among blocks and values. `Dominance dominance = {0};` starts a cache of the regions'
// dominator trees, which holds until blocks or branches change.
#ifndef GANGWAY_IR_DOMINANCE_H
#define GANGWAY_IR_DOMINANCE_H

#include "ir/op.h"

typedef struct {
  Map nodes;
} Dominance;

// From its region's entry.
bool block_is_reachable(Dominance *dominance, const Block *block);
// NULL for an entry block or an unreachable one.
Block *immediate_dominator(Dominance *dominance, const Block *block);
// For blocks of one region. A block dominates itself, and all dominate an unreachable one.
bool block_dominates(Dominance *dominance, const Block *a, const Block *b);
// Whether `user` may use the value, isolation aside.
bool value_dominates(Dominance *dominance, const Value *value, const Op *user);
// The reachable blocks, each before its successors except along back edges.
Blocks reverse_postorder(const Region *region);

#endif
