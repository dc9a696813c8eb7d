// What the two parts of acc-implicit-data share: the rules for memrefs (implicit_data.c) and those
// for LLVM variables (implicit_variables.c).
#ifndef GANGWAY_PASSES_ACC_IMPLICIT_DATA_H
#define GANGWAY_PASSES_ACC_IMPLICIT_DATA_H

#include "ir/dominance.h"
#include "passes/acc/rewrite.h"

enum { NO_DEFAULT = -1 };

typedef struct {
  Op *clause;
  Op *directive;
} VisibleClause;
typedef VEC(VisibleClause) VisibleClauses;

typedef struct {
  Op *construct;
  VisibleClauses outer;    // of the data and declare directives around it, innermost first
  int default_clause;      // an AccDefault, or NO_DEFAULT
  bool privatizes_in_loop; // a combined construct's memrefs
  bool copies_reductions;
} DataScope;

// Adds an entry op to the construct's data operands, and its exit op after the construct.
Op *add_implicit_clause(Op *construct, OpCode code, AccData data);

void add_implicit_llvm_data(const DataScope *scope);
Op *add_implicit_copy(Op *construct, AccData data, bool copies_out);
bool may_span_gangs(const Op *loop);

// ---- callee_effects.c

typedef struct {
  Ops globals;                // those that callees name and that have no address on the device
  Map named, read, written;   // sets of them
  bool writes_through_memory; // through a pointer that was loaded, and so may point anywhere
  bool calls_unknown_code;    // which may do that, or write any global
  bool has_calls;
  const Op *leading_call; // one that may reach such code, before any loop or test; or NULL
} CalleeEffects;

CalleeEffects callee_effects(const Op *construct);
// Whether the op may change what that operand points to, or let something else do so.
bool may_write_operand(const Op *op, int operand);
bool may_write_through(const Value *address);

// ---- implicit_results.c

// Each changes the implicit firstprivate clauses whose variable the host must get back.
void copy_results(Op *construct, const CalleeEffects *callees);
void copy_out_pointers(Op *construct, const CalleeEffects *callees);
// A copy whose last value the host gets as an address of its own.
Value *add_pointer_result(Op *construct, AccData data);
// `reason` is for GW_RESULT, and may be NULL.
void copy_instead(Op *construct, Op *clause, const char *reason);
bool is_single_gang(const Op *construct);
// The construct's outermost loop around the op, or NULL. A construct of one gang stands for its
// loops that have no directive.
const Op *outermost_loop(const Op *op);
// Whether the gangs share the loop, or there is no telling how many of them repeat it.
bool runs_once(const Op *loop);
// Sets GW_NO_KNOWN_WRITER.
void mark_unwritten_scalars(const Op *construct, const CalleeEffects *callees);

// ---- outside_changes.c

// Comes last, since it may clone the construct.
void allow_for_other_files(Op *construct);

#endif
