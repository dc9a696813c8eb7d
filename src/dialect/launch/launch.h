// Reading and building launch ops.
#ifndef GANGWAY_DIALECT_LAUNCH_LAUNCH_H
#define GANGWAY_DIALECT_LAUNCH_LAUNCH_H

#include "gangway/abi.h"
#include "ir/builder.h"

const Type *launch_token_type(void);
const Type *launch_clause_type(void);
const Type *launch_directive_type(void);
bool is_launch_op(const Op *op);

typedef struct {
  Value *lower, *count, *stride;
  bool is_indirect;
} LaunchBound;

// The fields are those of GwClause.
typedef struct {
  uint32_t flags;
  const char *name; // may be NULL
  Value *base, *origin, *pointer;
  int64_t element_bytes, descriptor_bytes;
  VEC(LaunchBound) bounds;
} LaunchClause;
Value *launch_build_clause(Builder *b, LaunchClause clause);
LaunchClause launch_read_clause(const Op *op);
// The clause's flag with that name, or 0.
uint32_t launch_clause_flag(const char *name);

typedef struct {
  GwDirectiveKind kind;
  Value *enabled, *queue;
  Values waits, clauses;
  Strings kernels; // all that it may launch
  Value *after;    // may be NULL
} LaunchBegin;
Value *launch_build_begin(Builder *b, LaunchBegin begin);
LaunchBegin launch_read_begin(const Op *op);
// Of a launch.begin; -1 if its attribute names none.
int launch_kind_of(const Op *op);
void launch_set_after(Op *begin, Value *token);
// Of a launch.address: the place of its clause among the directive's.
int launch_clause_index(const Op *address);
// Ends the directive and waits for it.
void launch_build_end(Builder *b, Value *directive);

typedef struct {
  const char *function;
  uint32_t flags; // GW_LAUNCH_*
  Value *blocks, *lanes, *rows, *shared_bytes, *scratch_bytes;
  Values args;
} LaunchKernel;
LaunchKernel launch_read_kernel(const Op *op);
void launch_mark_self_contained(Op *kernel);
// The llvm.func that a launch.kernel or launch.gangs runs, or NULL.
Op *launch_function_of(const Op *op);

// Whether a kernel follows the result of a launch.device_pointer.
bool launch_is_indexed(const Op *pointer);
void launch_mark_indexed(Op *pointer);

bool launch_takes_directive(const Op *op);
// NULL if it is in none yet.
Value *launch_directive_of(const Op *op);
void launch_set_directive(Op *op, Value *directive);

// LLVM's attribute of a function that only computes, loads and stores.
#define LAUNCH_QUIET_FUNCTION "gw-quiet"
// Calls a function of the runtime that neither needs nor reveals the work of kernels.
Value *launch_call_aside(Builder *b, const char *name, const Type *result, Values args);
bool launch_is_aside(const Op *op);

#endif
