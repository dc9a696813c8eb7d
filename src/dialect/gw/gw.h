// The attributes that Gangway's passes put on other dialects' ops. docs/architecture.md says at
// which stage each appears.
#ifndef GANGWAY_DIALECT_GW_GW_H
#define GANGWAY_DIALECT_GW_GW_H

#include "ir/builder.h"

// On allocas, globals, loads and data ops: the variable's name in the source (string).
#define GW_NAME "gw.name"
// On the alloca or global of a pointer variable, or on an op that yields a pointer: nothing else
// reaches the memory that the pointer does (unit).
#define GW_RESTRICT "gw.restrict"
// On a data op with a varPtrPtr: the size of the Fortran descriptor that begins there (i64).
#define GW_DESCRIPTOR_BYTES "gw.descriptor_bytes"
// On a data op: its variable is no absent argument or null pointer (unit).
#define GW_NOT_NULL "gw.not_null"
// On a getelementptr: it steps along this dimension of a Fortran array, and stays within it (i32).
#define GW_DIMENSION "gw.dimension"
// On a getelementptr: its result is the address of a variable of its `elem_type`, such as a C++
// reference. On another op, its value is the variable's type.
#define GW_VARIABLE "gw.variable"
// On a variable: a lambda's reference to one that may be on the device under another name, so it is
// never firstprivate by default (unit).
#define GW_ALIASED "gw.aliased"
// On acc.bounds: the dimension's elements are pointers to the next one's (unit).
#define GW_INDIRECT "gw.indirect"
// On compute constructs, kernel environments, compute regions and routines: "gpu" or "cpu".
#define GW_TARGET "gw.target"
// On a data op and its exit op: the section comes from loop bounds, and is copied only if none of
// it is on the device (unit).
#define GW_INFERRED_SECTION "gw.inferred"
// On a data op: whether each kernel does no more with it than add a finished reduction (bool).
#define GW_ONLY_RESULT "gw.only_result"
// On a compute region: it runs only when a test for overlap fails (unit).
#define GW_FALLBACK "gw.fallback"
// On an outlined SIMT kernel (unit).
#define GW_KERNEL "gw.kernel"

// On acc.loop: the bounds are unsigned. The step is always signed (unit).
#define GW_UNSIGNED "gw.unsigned"
// On acc.loop: the source line of each loop of its nest, outermost first (array of i32).
#define GW_LINES "gw.lines"
// On scf.for: the iterations are independent, and each carried value is a reduction (unit).
#define GW_PARALLEL "gw.parallel"
// On a parallel acc.loop or scf.for: its iterations are threads that run at once, and may wait for
// each other. There are at most as many as the region's vector length (unit).
#define GW_THREADS "gw.threads"
// On scf.for: the source leaves it to the analysis whether the iterations are independent (unit).
#define GW_AUTO "gw.auto"
// On a parallel scf.for: no directive lets it be shared among gangs (unit).
#define GW_PROVED "gw.proved"
// On a parallel scf.for: the reduction kind of each carried value (array of strings).
#define GW_REDUCTIONS "gw.reductions"
// On scf.for: the levels that the source names (i32, a set of Level).
#define GW_LEVELS "gw.levels"
// On scf.for: the source says gang(static:) (unit).
#define GW_STATIC "gw.static"
// On a loop: it was inlined from a parallel routine (unit).
#define GW_FROM_ROUTINE "gw.from_routine"
// On scf.for: `collapse` joins it to the loop around it (unit).
#define GW_COLLAPSED "gw.collapsed"
// On a sequential scf.for: only its accesses to memory keep it so (unit).
#define GW_HELD_BY_MEMORY "gw.held_by_memory"
// On a loop that is not parallel: why, in words for -Minfo (string).
#define GW_SEQUENTIAL "gw.sequential"

typedef enum {
  LEVEL_VECTOR = 1 << 0,
  LEVEL_WORKER = 1 << 1,
  LEVEL_GANG = 1 << 2, // gang(dim:1)
  LEVEL_GANG_2 = 1 << 3,
  LEVEL_GANG_3 = 1 << 4,
  LEVEL_ANY_GANG = LEVEL_GANG | LEVEL_GANG_2 | LEVEL_GANG_3,
} Level;

// Whether `op`, or the nearest op around it that has a GW_TARGET, is for that target.
bool is_for_target(const Op *op, const char *target);

#endif
