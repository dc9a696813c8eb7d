// Finding and moving the parts of directives: what most of this folder's passes do.
#ifndef GANGWAY_PASSES_ACC_REWRITE_H
#define GANGWAY_PASSES_ACC_REWRITE_H

#include "dialect/acc/acc.h"
#include "dialect/gw/gw.h"
#include "passes/pass.h"

// The ops nested in `root` that pass the test, outer ones first.
Ops ops_where(const Op *root, bool (*test)(const Op *));

bool is_function(const Op *op);
Op *enclosing_function(const Op *op);
Op *module_of(Op *op);
// Whether the op is in an llvm.func, as the front ends' code is. Elsewhere the passes build arith
// and memref ops, as upstream's do.
bool is_llvm_code(const Op *op);
// A compute construct or an acc.compute_region.
bool is_offload_region(const Op *op);
// Whether the op is in an offload region, or in a routine's device version.
bool is_device_code(const Op *op);

// The ops of the private, firstprivate and reduction clauses.
Ops private_clauses(const Op *construct);
void clear_private_clauses(Op *construct);
Ops data_clauses(const Op *directive);
Ops all_clauses(const Op *construct);

// A directive in order with the entry and exit ops that serve only it.
Ops directive_with_clauses(Op *directive);
// Moves those ops to the builder's place, which is in an op that stands just before the directive.
void move_directive(Ops ops, Builder b);
// Has the directive run if the condition holds, and else a copy of it, which is returned.
Op *clone_unless(Op *directive, Value *condition, Map *mapping);
// Adds the ops and blocks that control can reach from the block, going no further than `ends`.
void find_reached(const Block *block, const Map *ends, Map *reached);

// The terminators that leave the region.
Ops region_exits(const Region *region);
// Moves the region's code before `anchor` and returns what it yields. Several blocks go into an
// scf.execute_region.
Values inline_region(Region *region, Values args, Op *anchor);
Op *wrap_region(Region *region, Op *anchor);

// Replaces the operands of the ops nested in `scope`, in time that follows the size of `scope`.
void remap_inside(const Op *scope, const Map *mapping);
// Erases the value's op if it is unused and has no effect, and then its operands' likewise.
void erase_if_dead(Value *value);
// Erases the op, and what only it used.
void erase_with_operands(Op *op);
// Clones into the region each live-in that passes the test, and then each of theirs that does.
void sink_live_ins(Op *region, bool (*test)(const Value *));

#endif
