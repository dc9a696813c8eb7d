// Questions about structured loops, and about where a value may be used.
#ifndef GANGWAY_ANALYSIS_LOOPS_H
#define GANGWAY_ANALYSIS_LOOPS_H

#include "ir/op.h"

// On scf.for until gw-parallelize: the user says that the iterations are independent (unit).
#define GW_INDEPENDENT "gw.independent"

// An scf.for or scf.while.
bool is_loop(const Op *op);
bool is_independent(const Op *loop);
// Whether a loop around the op has been marked gw.parallel.
bool is_in_parallel_loop(const Op *op);
// Such a loop's iterations run at once, and talk to each other through memory.
bool is_threads_loop(const Op *op);
bool is_in_threads_loop(const Op *op);
// Whether such a loop is around `op`, but not around `outer`, which may be that loop.
bool is_across_threads(const Op *op, const Op *outer);
// The loops nested in `root`, outermost first.
Ops loops_in(const Op *root);
// Whether the scf.for is known to run its body.
bool runs_at_least_once(const Op *loop);

// The scf.for whose index the value is, or NULL.
Op *loop_of_index(const Value *value);
// Whether the value is the same in all iterations, even if it is computed in the loop.
bool is_loop_invariant(const Value *value, Op *loop);

// Whether `op` may use the value, in a nest of single-block regions.
bool is_visible_at(const Value *value, const Op *op);
bool has_operand_inside(const Op *op, const Op *scope);
// Whether the compute region stands for that construct, such as "acc.kernels".
bool has_origin(const Op *region, const char *construct);

#endif
