// Neighbouring nests over the same iterations become one, so that an element is read once and what
// passes between them stays in a register. The originals remain, for when a test on the host fails.
#ifndef GANGWAY_PASSES_FUSE_FUSE_H
#define GANGWAY_PASSES_FUSE_FUSE_H

#include "passes/schedule/versions.h"

enum { MAX_FUSED = 8 };

// nests.c
// Whether the compute region is a nest of the kind that can be fused.
bool is_fusible(Op *region);
// Whether they seem to have an array in common, without which fusing gains too little.
bool share_an_array(const Op *first, const Op *second);

typedef struct {
  Op *region;   // NULL if there is no proof
  Value *holds; // the host's test that it may run
} Fusion;
// Builds a region that does the work of them all. If `stand_ins` is not NULL, the regions belong to
// different constructs, and it gives each of their operands a value of which nothing is known.
Fusion fuse_regions(Builder *b, Ops regions, Map *stand_ins);
void report_fusion(Ops regions);

// constructs.c
// Fuses the neighbours among the block's constructs, given their environments for the gpu in order.
void fuse_constructs(Block *block, Ops environments);

// host_effects.c
// A construct, and the ops of its block that exist only for it.
typedef struct {
  Op *environment;
  Op *choice;           // between its versions; NULL if it has only the gpu's
  Op *select, *restore; // of OpenMP's device; NULL for OpenACC
  Op *first, *last;     // of its own ops
  Map own;              //
  Ops regions, clauses; // the regions that normally run
  Values tests;         // on which those depend
} Construct;
typedef VEC(Construct *) Constructs;

// NULL unless its regions are fusible, and the host does nothing else for it but compute and map.
Construct *match_construct(Block *block, Op *environment);
// The other ops from the first construct's start to the last one's end, if they can all come before
// the first. What each construct reads on the host must not depend on those before it either.
bool find_ops_to_hoist(Constructs constructs, Ops *hoisted);

#endif
