// Turning a compute region into a function.
#ifndef GANGWAY_PASSES_SCHEDULE_OUTLINE_H
#define GANGWAY_PASSES_SCHEDULE_OUTLINE_H

#include "ir/builder.h"

// A value at the start of the region that outline_region() will make a parameter.
Value *region_placeholder(Op *region, const Type *type);
// Moves the body to a new function named FUNCTION_LINE_SUFFIX. Its parameters are the placeholders,
// then the inputs that it uses, whose host values are added to `args`.
Op *outline_region(Op *region, const char *suffix, Values placeholders, Values *args);
// Erases an outlined region and its launch widths.
void erase_region(Op *region);
// Puts the body of a routine's region in its place.
void dissolve_region(Op *region);
void add_string_attribute(Op *function, const char *key, const char *value);

// The gang's coordinate along some dimensions of the gangs, and how many there are along them.
typedef struct {
  Value *index, *count;
} Share;
// `all` numbers the gangs. Builds device code, which takes what it needs from the host.
Share gang_share(Builder *b, Op *region, Share all, unsigned levels);
// The product of the num_gangs values, on the host; NULL unless that clause binds.
Value *requested_gangs(Op *region);

#endif
