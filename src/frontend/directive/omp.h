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
  LEAF_MASKED = 1 << 3,
  LEAF_DISTRIBUTE = 1 << 4,
  LEAF_FOR = 1 << 5,
  LEAF_SECTIONS = 1 << 6, // raised as a loop over its sections
  LEAF_LOOP = 1 << 7,
  LEAF_TASKLOOP = 1 << 8,
  LEAF_SIMD = 1 << 9,
  LEAF_SINGLE = 1 << 10,
  LEAF_CRITICAL = 1 << 11,
  LEAF_TASK = 1 << 12,
  LEAF_TASKGROUP = 1 << 13,
  LEAF_ORDERED = 1 << 14,
  LEAF_SCOPE = 1 << 15,
  LEAF_BARRIER = 1 << 16,
  LEAF_TASKWAIT = 1 << 17,
  LEAF_DOACROSS = 1 << 18, // `ordered` as a statement
  LEAF_SCAN = 1 << 19,
  LEAF_ALLOCATE = 1 << 20,
  LEAF_FLUSH = 1 << 21,
  LEAF_ATOMIC = 1 << 22,
  LEAF_DATA = 1 << 23,
  LEAF_ENTER_DATA = 1 << 24,
  LEAF_EXIT_DATA = 1 << 25,
  LEAF_UPDATE = 1 << 26,
  LEAF_MAPPER = 1 << 27,
  LEAF_DEFINITION =
      1 << 28, // the code of a mapper or a declared reduction, which never runs where it stands
  LEAF_NOTHING = 1 << 29, // it is only taken out of the source

  LOOP_LEAVES = LEAF_DISTRIBUTE | LEAF_FOR | LEAF_LOOP | LEAF_TASKLOOP | LEAF_SIMD,
  WRAPPER_LEAVES = LOOP_LEAVES | LEAF_SECTIONS,
  TASK_LEAVES = LEAF_TASK | LEAF_TASKLOOP,
  // In device code, and without a statement.
  POINT_LEAVES = LEAF_BARRIER | LEAF_TASKWAIT | LEAF_DOACROSS | LEAF_SCAN | LEAF_ALLOCATE,
  MOTION_LEAVES = LEAF_ENTER_DATA | LEAF_EXIT_DATA | LEAF_UPDATE,
  HOST_LEAVES = LEAF_TARGET | LEAF_DATA | MOTION_LEAVES,
} Leaf;

// A front end makes two constructs of a `target` whose metadirectives depend on the device, and
// tells them apart by these.
#define ON_HOST_CLAUSE "__gw_on_host"
#define ON_GPU_CLAUSE "__gw_on_gpu"
// On a `loop` that has the inner loops of a collapsed nest which is not rectangular.
#define COLLAPSED_CLAUSE "__gw_collapsed"

// `tokens` follow `#pragma`. Returns NULL after an error.
Directive *parse_openmp(Token *pragma, Tokens tokens);
Directive *empty_openmp(Token *pragma);
// One of LEAF_DEFINITION.
Directive *openmp_definition(Token *pragma);
// Whether the words after `omp` name a directive that governs no statement.
bool openmp_stands_alone(Token *name);
bool parse_omp_clauses(Directive *directive, Token *at);
bool is_predefined_allocator(Tokens name);
// Of an `allocate` directive.
bool parse_allocated(Directive *directive, Token *open);
// Gives the `target` leaf of a combined directive the clauses that its other leaves imply.
void add_implied_clauses(Directive *directive);

// The clause of that name that applies to the leaf, or NULL.
const Clause *omp_clause(const Directive *directive, const char *name, Leaf leaf);
// Whether it is `default(none)` or `defaultmap(none)`, as `name` says.
bool is_none_clause(const Clause *clause, const char *name);
void report_unlisted(const Directive *directive, const Clause *none, const char *variable);
// The argument that follows that modifier, or NULL.
const Argument *omp_argument(const Clause *clause, const char *keyword);
// The clause of that kind that names the same variable, or NULL.
Clause *clause_naming(const Directive *directive, ClauseKind kind, const Variable *variable);

#endif
