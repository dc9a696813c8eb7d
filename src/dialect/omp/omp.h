// Reading and building omp ops, for front ends and passes.
#ifndef GANGWAY_DIALECT_OMP_OMP_H
#define GANGWAY_DIALECT_OMP_OMP_H

#include "dialect/omp/enums.h"
#include "ir/builder.h"

// On every leaf of a combined construct but the innermost (unit).
#define OMP_COMBINED "omp.combined"
// On every leaf of a composite construct, such as `distribute parallel do` (unit).
#define OMP_COMPOSITE "omp.composite"
// On functions and globals that `declare target` names.
#define OMP_DECLARE_TARGET "omp.declare_target"
// On the module: a set of OmpRequirement.
#define OMP_REQUIRES "omp.requires"
// On an omp.private: its operands are values, not the addresses of variables (unit).
#define OMP_BY_VALUE "gw.by_value"
// On an omp.declare_reduction: which ReductionKind its regions spell out.
#define OMP_REDUCTION_KIND "gw.kind"
// On an omp.declare_mapper: the record goes to the device under any map type, since the descriptors
// in it must make sense there and when they come back (unit).
#define OMP_HOLDS_DESCRIPTORS "gw.holds_descriptors"
// On the compute construct and region of a target: it holds `critical` or takes a lock, so what its
// iterations do to shared variables need not be a race (unit).
#define OMP_TAKES_LOCKS "gw.takes_locks"
// On a loop's outermost wrapper: one thread must run all its iterations, in order (unit).
#define OMP_IN_ORDER "gw.in_order"
// On an omp.loop: the loop construct around it collapses both, so any of the threads may run any of
// their iterations (unit).
#define OMP_COLLAPSED "gw.collapsed"
// On a construct: the `align` modifier for each of its `allocate_vars`, or 1.
#define OMP_ALIGNMENTS "gw.alignments"
// On an omp.target: it runs only where no device is selected (unit).
#define OMP_HOST_ONLY "gw.host_only"

const Type *omp_bounds_type(void);

// These take NULL.
bool omp_is_op(const Op *op);
bool omp_is_wrapper(const Op *op);
bool omp_is_composable(const Op *op);

// The composable ops and loop wrappers directly in the op's region.
Ops omp_eligible_children(const Op *op);
// The op that a wrapper holds: another wrapper, or an omp.loop_nest.
Op *omp_wrapped(const Op *wrapper);
// Where the tags lead from `op`: an omp.loop_nest, or the innermost leaf of a combined construct.
Op *omp_captured_op(Op *op);

OmpKernelType omp_kernel_type(const Op *target);
// Whether the bounds of the target's captured loop are for the host to evaluate.
bool omp_has_host_trip_count(Op *target);
// The mode that the nest around a target's captured op allows.
OmpKernelType omp_fitting_kernel_type(Op *target);
// Tags the combined constructs of LLVM 22, which has no tags. The parser does so inside omp.target.
void omp_tag_combined(Op *root);

// Clauses that give the op's region an argument for each operand, by operand group.
Values omp_clause_args(const Op *op, const char *group);
Value *omp_add_clause_operand(Op *op, const char *group, Value *operand);
// Adds to an attribute that is an array, such as `private_syms`.
void omp_append_attr(Op *op, const char *name, const Attr *element);

// A set of OmpMapFlag.
int omp_map_flags_of(const Op *map);
bool omp_is_by_copy(const Op *map);
// Copies what an omp.map.info and an acc data op alike may say of their variable.
void omp_copy_data_marks(Op *to, const Op *from);

#endif
