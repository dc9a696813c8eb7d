// Which pointers in structured llvm code can reach the same memory.
#ifndef GANGWAY_ANALYSIS_ALIAS_H
#define GANGWAY_ANALYSIS_ALIAS_H

#include "analysis/effects.h"

// On a host getelementptr that a compute region takes: a test at run time has shown that what the
// region writes through it, it touches through no other pointer so marked (unit).
#define GW_DISJOINT "gw.disjoint"

// The same for the rows that the pointers in this table lead to, which are also apart from one
// another (unit).
#define GW_DISJOINT_ROWS "gw.disjoint_rows"

// The pointer that address arithmetic starts from: an alloca, a block argument, a load...
Value *pointer_base(Value *pointer);
// The same through constant offsets only, which are added to `*offset`.
Value *strip_constant_offsets(Value *pointer, int64_t *offset);
// The variable's name for messages, or NULL.
const char *pointer_name(Value *pointer);

// Whether a load or store lies within a variable, or within the whole object of a data clause,
// which may be an absent optional argument.
typedef enum { MAYBE_UNMAPPED, MAPPED_UNLESS_ABSENT, ALWAYS_MAPPED } Readability;
Readability readability_of(const Op *access);

// Whether any offsets from the two can overlap. Looks through a compute region's arguments.
bool may_alias(Value *a, Value *b);
// Also uses the accessed types and sizes. Both addresses are taken from one iteration of any loop.
bool accesses_may_alias(MemoryAccess a, MemoryAccess b);
// The same for any iterations, and so without comparing offsets.
bool objects_may_alias(MemoryAccess a, MemoryAccess b);
bool is_same_address(Value *a, Value *b);
Location location_of(MemoryAccess access);
// Whether `a` lies a constant number of bytes past `b`.
bool constant_distance(MemoryAccess a, MemoryAccess b, int64_t *distance);
bool is_in_disjoint_row(MemoryAccess access);
// Whether something in the list may write what `access` touches.
bool is_clobbered(MemoryAccess access, MemoryAccesses others);

// Between these calls, what is found out about the host's variables is kept, so that a function
// with many regions is not searched for each. The caller must not let those variables escape
// meanwhile.
void remember_host_variables(void);
void forget_host_variables(void);

// Adds the ops that use `pointer` or an address derived from it, on the host or the device, to
// `users`, which may be NULL. Fails if the address is let out of sight.
bool find_pointer_users(Value *pointer, Ops *users);
// The same without giving up on a pointer that has very many uses.
bool find_all_pointer_users(Value *pointer, Ops *users);

#endif
