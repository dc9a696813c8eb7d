// OpenMP's device directives. They take the way of OpenACC's, as marker calls and outlined bodies.
// Clang keeps every directive that is neither a target construct nor in code for the device.
//
// A combined directive is a set of leaves. The clauses of its `target` leaf go to the marker of
// PART_CONSTRUCT, and those of all its other leaves to one marker of PART_LOOP.
#ifndef GANGWAY_FRONTEND_DIRECTIVE_OMP_H
#define GANGWAY_FRONTEND_DIRECTIVE_OMP_H

#include "dialect/omp/omp.h"
#include "frontend/directive/directive.h"

// Those that combine come first, from the outermost in.
typedef enum {
  LEAF_TARGET = 1 << 0,
  LEAF_TEAMS = 1 << 1,
  LEAF_PARALLEL = 1 << 2,
  LEAF_DISTRIBUTE = 1 << 3,
  LEAF_FOR = 1 << 4,
  LEAF_SECTIONS = 1 << 5, // raised as a loop over its sections
  LEAF_LOOP = 1 << 6,
  LEAF_SIMD = 1 << 7,
  LEAF_SINGLE = 1 << 8,
  LEAF_MASKED = 1 << 9,
  LEAF_CRITICAL = 1 << 10,
  LEAF_BARRIER = 1 << 11,
  LEAF_FLUSH = 1 << 12,
  LEAF_ATOMIC = 1 << 13,
  LEAF_DATA = 1 << 14,
  LEAF_ENTER_DATA = 1 << 15,
  LEAF_EXIT_DATA = 1 << 16,
  LEAF_UPDATE = 1 << 17,
  LEAF_NOTHING = 1 << 18, // it is only taken out of the source

  LOOP_LEAVES = LEAF_DISTRIBUTE | LEAF_FOR | LEAF_LOOP | LEAF_SIMD,
  WRAPPER_LEAVES = LOOP_LEAVES | LEAF_SECTIONS,
  MOTION_LEAVES = LEAF_ENTER_DATA | LEAF_EXIT_DATA | LEAF_UPDATE,
  HOST_LEAVES = LEAF_TARGET | LEAF_DATA | MOTION_LEAVES,
} Leaf;

// `tokens` follow `#pragma`. Returns NULL after an error.
Directive *parse_openmp(Token *pragma, Tokens tokens);
Directive *empty_openmp(Token *pragma);
bool parse_omp_clauses(Directive *directive, Token *at);
// Gives the `target` leaf of a combined directive the clauses that its other leaves imply.
void add_implied_clauses(Directive *directive);

// The clause of that name that applies to the leaf, or NULL.
const Clause *omp_clause(const Directive *directive, const char *name, Leaf leaf);
// The clause of that kind that names the same variable, or NULL.
Clause *clause_naming(const Directive *directive, ClauseKind kind, const Variable *variable);

#endif
