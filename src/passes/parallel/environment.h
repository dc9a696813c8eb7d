// The host's side of a compute region: its kernel environment, its data clauses, and values that
// the host computes for it.
#ifndef GANGWAY_PASSES_PARALLEL_ENVIRONMENT_H
#define GANGWAY_PASSES_PARALLEL_ENVIRONMENT_H

#include "analysis/ranges.h"
#include "dialect/acc/acc.h"

bool is_kernels_region(const Op *region);
bool is_single_thread_region(const Op *region);
// Whether a directive or `kernels` lets the loop be shared among gangs.
bool has_directive(const Op *loop);
// Withdraws the user's word that the op is an independent loop, so that analysis finds the reason.
void keep_in_order(Op *loop, const char *reason);
// Takes away the region's gang counts, and its loops' right to be shared among gangs.
void confine_to_one_gang(Op *region);
// Gangs meet where `kernels` is split. That suits a region in which they have no memory of their
// own, and do nothing but share loops.
bool can_run_as_kernels(const Op *region);

// The data op whose result is behind a block argument of a compute region, or NULL.
Op *clause_behind(const Value *arg);
// Adds an implicit clause to the region's environment; `exit` is acc.copyout or acc.delete.
Op *add_environment_clause(Op *region, OpCode entry, AccData data, OpCode exit);
// Erases the data op and its exit op if only they and the environment still use it.
void drop_clause_if_unused(Op *clause);
// Replaces a load at a constant offset from a clause's data with a launch.device_value.
void read_device_value_on_host(Op *region, Op *load);

void erase_unused_host_values(Block *block);
// Computes it just before the region, as an i64; NULL if the host cannot. Atoms may be host values.
Value *polynomial_on_host(Op *region, Polynomial p);
// Whether none of them is negative, as an i1.
Value *all_nonnegative_on_host(Op *region, Polynomials polynomials);

#endif
