// The bounds of the loops that a directive applies to, and what follows from them.
#ifndef GANGWAY_FRONTEND_DIRECTIVE_LOOP_BOUNDS_H
#define GANGWAY_FRONTEND_DIRECTIVE_LOOP_BOUNDS_H

#include "ir/builder.h"

// The values are i64.
typedef struct {
  Value *first, *limit, *step;
  bool is_inclusive;
  Value *origin;                 // what the index is more than the op's own counter, or NULL
  Value *pointer, *next_pointer; // of a pointer index: where it points at 0 and at 1
  int narrowing;                 // the overflow flags that hold where the index is cut to its type
} LoopBounds;

typedef struct {
  VEC(LoopBounds) loops;
  bool is_unsigned;
  Ops loads; // that gave the bounds, and that the loops as they are written would repeat
} Bounds;

// The index that goes with a value of the op's own counter.
Value *index_at(Builder *b, LoopBounds loop, Value *counter);
Value *build_inclusive_limit(Builder *b, LoopBounds loop);
Value *build_trip_count(Builder *b, LoopBounds loop);
// The index once the loop has ended.
Value *build_final_index(Builder *b, LoopBounds loop);
// The same in the index's own type; NULL unless that is a pointer or fits in 64 bits.
Value *build_final_value(Builder *b, LoopBounds loop, const Type *type);
// In bytes.
Value *pointer_distance(Builder *b, Value *to, Value *from);

#endif
