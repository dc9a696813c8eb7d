#include "core/shape.h"

#include <string.h>

static void sort_by_stride(Dimension *dimensions, int rank) {
  for (int i = 1; i < rank; i++) {
    Dimension moved = dimensions[i];
    int place = i;
    for (; place > 0 && dimensions[place - 1].stride > moved.stride; place--)
      dimensions[place] = dimensions[place - 1];
    dimensions[place] = moved;
  }
}

Shape shape_of(uintptr_t start, size_t element_bytes, Dimension *dimensions, int rank) {
  Shape shape = {.start = start, .run_bytes = element_bytes};
  size_t span = element_bytes;
  sort_by_stride(dimensions, rank);
  for (const Dimension *next = dimensions; next < dimensions + rank; next++) {
    if (next->count == 1 || next->stride == 0)
      continue;
    Dimension *last = shape.rank ? &shape.dimensions[shape.rank - 1] : NULL;
    bool leaves_gaps = last ? next->stride >= span : next->stride > span;
    span += (next->count - 1) * next->stride;
    if (!leaves_gaps)
      shape = (Shape){.start = start, .run_bytes = span};
    else if (last && next->stride == last->count * last->stride)
      last->count *= next->count;
    else
      shape.dimensions[shape.rank++] = *next;
  }
  return shape;
}

bool shapes_equal(const Shape *a, const Shape *b) {
  return a->start == b->start && a->run_bytes == b->run_bytes && a->rank == b->rank &&
         !memcmp(a->dimensions, b->dimensions, (size_t)a->rank * sizeof(Dimension));
}

static Span next_run(const Shape *shape, int rank, uintptr_t start, uintptr_t address) {
  Span none = {UINTPTR_MAX, UINTPTR_MAX}, run = none;
  if (rank == 0)
    return address < start + shape->run_bytes ? (Span){start, start + shape->run_bytes} : none;
  Dimension outer = shape->dimensions[rank - 1];
  size_t index = address > start ? (address - start) / outer.stride : 0;
  for (; index < outer.count && run.start == UINTPTR_MAX; index++)
    run = next_run(shape, rank - 1, start + index * outer.stride, address);
  return run;
}

Span shape_next_run(const Shape *shape, uintptr_t address) {
  return next_run(shape, shape->rank, shape->start, address);
}
