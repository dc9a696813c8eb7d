// Attributes of acc data ops that only say how the runtime is to treat their clauses.
#ifndef GANGWAY_DIALECT_LAUNCH_MARKS_H
#define GANGWAY_DIALECT_LAUNCH_MARKS_H

// The clause follows OpenMP's rules (unit).
#define GW_OPENMP_RULES "gw.openmp"
// An inferred section may exceed its array, since loaded data decides what is touched (unit).
#define GW_UNCERTAIN_SECTION "gw.uncertain"
// An inferred section consists of members of one struct; or any part of an implicit array may be
// used, as a struct's may (unit).
#define GW_INFERRED_RECORD "gw.record"
// An inferred section is for a pointer that the region still gets by launch.device_pointer (unit).
#define GW_FOR_POINTER "gw.for_pointer"
// Only the members of this struct that have clauses of their own are mapped (unit).
#define GW_MEMBERS_ONLY "gw.members_only"
// In OpenMP's `enter data`: the members of a struct that get there together have one count (unit).
#define GW_MEMBER "gw.member"
// In OpenMP's `enter data` or `exit data`: the section is a C pointer's, so even if it is empty it
// counts for the data that it lies in (unit).
#define GW_OF_POINTER "gw.of_pointer"
// On acc.attach: the pointer belongs with the one that lies this many bytes from it (i64).
#define GW_END_OF "gw.end_of"
// On a `declare target` global that the file defines, and on its acc.global_ctor and data op: how
// it gets the value with which devices' copies start. One of the three that follow (string).
#define GW_INITIAL "gw.initial"
#define INITIAL_ZERO "zero"
#define INITIAL_VALUE "value"
#define INITIAL_CONSTRUCTED "constructed" // known only after the file's constructors
// On such a global without its initializer: the offset of each pointer in that, and the name of the
// global that it leads to if that is known (array of arrays of an i64 and a string).
#define GW_INITIAL_POINTERS "gw.initial_pointers"
// In `exit data` or `update`: a pointer without a section, so the present table decides whether the
// pointer or its data is meant. The value is one of the two that follow (string).
#define GW_BARE_POINTER "gw.bare_pointer"
#define BARE_VARIABLE "variable"
#define BARE_MEMBER "member"

#endif
