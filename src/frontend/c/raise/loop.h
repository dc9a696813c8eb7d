// The bounds and indices of loop constructs, for OpenACC and OpenMP.
#ifndef GANGWAY_FRONTEND_C_RAISE_LOOP_H
#define GANGWAY_FRONTEND_C_RAISE_LOOP_H

#include "frontend/c/raise/raise.h"

// The values are i64.
typedef struct {
  Value *first, *limit, *step;
  bool is_inclusive;
  Value *origin;                 // what the index is more than the op's own counter, or NULL
  Value *pointer, *next_pointer; // as in markers.h
  int narrowing;                 // the overflow flags that hold where the index is cut to its type
} LoopBounds;

typedef struct {
  VEC(LoopBounds) loops;
  bool is_unsigned;
  Ops loads; // that gave the bounds, and that the loops as they are written would repeat
} Bounds;

// ---- bounds.c

// Bounds that give each loop of the site's directive the iterations that C gives it.
Bounds raise_bounds(Site *site);
// Gives the op's body an argument for each loop, and makes the indices of those.
void bind_indices(Op *op, const Bounds *nest);
Value *build_inclusive_limit(Builder *b, LoopBounds loop);
Value *build_trip_count(Builder *b, LoopBounds loop);
// The index once the loop has ended.
Value *build_final_index(Builder *b, LoopBounds loop);
// The same in the index's own type; NULL unless that is a pointer or fits in 64 bits.
Value *build_final_value(Builder *b, LoopBounds loop, const Type *type);

// ---- loop.c

// Takes the marks off the site's bounds, and returns the loads between them.
Ops take_watched_loads(const Site *site);
// Has the loop run as it is written if it may, and else reports that it cannot be counted.
void give_up_counting(const Site *site, int depth, const char *problem);
// Gives up if the body, whose own constructs are raised, changes an index or a bound.
void check_counted(const Site *site, Op *op, const Bounds *nest);

bool is_in_counted_loop(const Op *op);
// An acc.loop's index that is declared outside it is private, unless the construct reads it after
// the loop. The second call decides that for a whole function.
void note_outer_indices(const Site *site, Op *op, const Bounds *nest);
void settle_outer_indices(Raiser *raiser);

#endif
