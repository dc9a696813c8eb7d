// The geometry of array sections. The device holds the whole span from a section's first byte to
// its last, so that subscripts mean the same on both sides; only the section itself is copied.
#include "core/directive.h"

#include <inttypes.h>

static Bound *bounds_of(const GwDirective *directive, const Clause *clause) {
  return clause->rank ? &directive->bounds.items[clause->first_bound] : NULL;
}

// Adds a clause for the row behind each pointer that bounds `level` down to `innermost` select.
static void add_rows(GwDirective *directive, Clause row, char *pointers, int level, int innermost) {
  Bound bound = directive->bounds.items[level];
  for (int64_t i = bound.lower; i < bound.lower + bound.count; i++) {
    char *element = pointers + i * bound.stride;
    if (level > innermost) {
      add_rows(directive, row, element, level - 1, innermost);
      continue;
    }
    row.pointer = (void **)element;
    row.base = row.origin = *row.pointer;
    list_push(&directive->clauses, row);
  }
}

// Leaves the clause with the outermost array of pointers, whose device copy only ever holds what
// attaching writes.
static void split_rows(GwDirective *directive, int index) {
  Clause *clause = &directive->clauses.items[index];
  int level = clause->rank - 1;
  while (level >= 0 && !bounds_of(directive, clause)[level].is_indirect)
    level--;
  if (level < 0 || !clause->base)
    return;

  Clause row = *clause;
  row.rank = level;
  row.flags &= ~(uint32_t)GW_SHARES_ORIGIN;
  row.pointer_bytes = sizeof(void *);
  clause->first_bound += level;
  clause->rank -= level;
  clause->element_bytes = sizeof(void *);
  clause->flags &= ~(uint32_t)(GW_OF_FLOATS | GW_OF_DOUBLES | GW_OF_INTEGERS);
  if (!(clause->flags & GW_FIRSTPRIVATE))
    clause->flags &= ~(uint32_t)(GW_TO | GW_FROM | GW_ALWAYS_TO | GW_ALWAYS_FROM);
  add_rows(directive, row, clause->base, clause->first_bound + clause->rank - 1,
           clause->first_bound);
}

static void measure(const GwDirective *directive, Clause *clause) {
  if (clause->rank > MAX_RANK)
    fail(acc_error_invalid_data_section, "%s has more than %d dimensions",
         variable_phrase(clause->name).text, MAX_RANK);
  int64_t first = 0, bytes = (int64_t)clause->element_bytes;
  bool is_empty = !clause->base, overflows = false;
  for (int i = 0; i < clause->rank; i++) {
    Bound bound = bounds_of(directive, clause)[i];
    int64_t offset, length = 0;
    is_empty |= bound.count <= 0;
    overflows |=
        __builtin_mul_overflow(bound.lower, bound.stride, &offset) ||
        (bound.count > 0 && __builtin_mul_overflow(bound.count - 1, bound.stride, &length));
    overflows |= __builtin_add_overflow(first, offset, &first) ||
                 __builtin_add_overflow(first, length < 0 ? length : 0, &first) ||
                 __builtin_add_overflow(bytes, imaxabs(length), &bytes);
  }
  if (!is_empty && (overflows || bytes < 0))
    fail(acc_error_invalid_data_section, "the section of %s is larger than any memory",
         variable_phrase(clause->name).text);
  clause->start = (uintptr_t)clause->base + (uintptr_t)first;
  clause->bytes = is_empty ? 0 : (size_t)bytes;
}

void sections_measure(GwDirective *directive) {
  for (int i = 0; i < directive->clauses.count; i++) {
    split_rows(directive, i);
    measure(directive, &directive->clauses.items[i]);
  }
}

Shape section_shape(const GwDirective *directive, const Clause *clause) {
  Dimension dimensions[MAX_RANK];
  for (int i = 0; i < clause->rank; i++) {
    Bound bound = bounds_of(directive, clause)[i];
    dimensions[i] = (Dimension){(size_t)bound.count, (size_t)imaxabs(bound.stride)};
  }
  return shape_of(clause->start, clause->element_bytes, dimensions, clause->rank);
}

static void copy_runs(Queue *queue, const Clause *clause, Direction direction, const Shape *shape,
                      uintptr_t start, int rank) {
  Dimension outer = rank ? shape->dimensions[rank - 1] : (Dimension){1, shape->run_bytes};
  if (rank <= 1)
    mapping_copy(queue, clause->mapping, direction, clause->name, start, shape->run_bytes,
                 outer.count, outer.stride);
  else
    for (size_t i = 0; i < outer.count; i++)
      copy_runs(queue, clause, direction, shape, start + i * outer.stride, rank - 1);
}

void section_copy(GwDirective *directive, const Clause *clause, Direction direction) {
  const Mapping *mapping = clause->mapping;
  if (mapping_covers(mapping, clause->start, clause->bytes) && !clause->is_whole_mapping) {
    Shape shape = section_shape(directive, clause);
    copy_runs(directive->queue, clause, direction, &shape, shape.start, shape.rank);
    return;
  }
  FOR_EACH_RUN (run, mapping, clause->start, end_of(clause))
    mapping_copy(directive->queue, mapping, direction, clause->name, run.start, run.end - run.start,
                 1, run.end - run.start);
}
