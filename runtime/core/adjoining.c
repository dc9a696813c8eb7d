// Joins the copies of rows and of their pointers; see adjoining.h.
#include "core/adjoining.h"

#include "core/queue.h"

#include <stdlib.h>

bool is_next_row(const Clause *row, const Clause *next) {
  return row->pointer && next->pointer == row->pointer + 1 && next->start == end_of(row) &&
         next->name == row->name;
}

static bool is_plain(const GwDirective *directive, const Clause *clause) {
  const Mapping *mapping = clause->mapping;
  return mapping->block && !clause->is_whole_mapping &&
         mapping_covers(mapping, clause->start, clause->bytes) &&
         !ranges_overlap(&mapping->attachments, clause->start, clause->bytes) &&
         !section_shape(directive, clause).rank;
}

static bool can_join(const RowRun *rows, const Clause *next) {
  const Clause *last = rows->last;
  return is_next_row(last, next) && next->mapping->block == last->mapping->block &&
         is_plain(rows->directive, last) && is_plain(rows->directive, next);
}

void copy_row(RowRun *rows, const Clause *clause, Direction direction) {
  if (rows->first && (direction != rows->direction || !can_join(rows, clause)))
    finish_rows(rows);
  rows->direction = direction;
  rows->first = rows->first ? rows->first : clause;
  rows->last = clause;
}

void finish_rows(RowRun *rows) {
  const Clause *first = rows->first;
  rows->first = NULL;
  if (first && first == rows->last) {
    section_copy(rows->directive, first, rows->direction);
  } else if (first) {
    size_t bytes = end_of(rows->last) - first->start;
    mapping_copy(rows->directive->queue, first->mapping, rows->direction, first->name, first->start,
                 bytes, 1, bytes);
  }
}

// ---- Pointers

typedef struct {
  Queue *queue;
  const Mapping *parent;
  void **to;
  LIST(void *) values;
  bool is_open;
} Pointers;

static _Thread_local Pointers waiting;

static void flush_pointers(void) {
  if (waiting.values.count)
    queue_copy_bytes(waiting.queue, TO_DEVICE, (void *)waiting.to, (void *)waiting.values.items,
                     (size_t)waiting.values.count * sizeof(void *), waiting.parent->name);
  waiting.values.count = 0;
}

void upload_pointer(Queue *queue, const Mapping *parent, void *const *pointer, const void *value,
                    size_t bytes) {
  void *to = device_address(parent, (const void *)pointer);
  if (parent != waiting.parent || to != waiting.to + waiting.values.count ||
      bytes != sizeof(void *))
    flush_pointers();
  if (!waiting.is_open || bytes != sizeof(void *)) {
    queue_copy_bytes(queue, TO_DEVICE, to, value, bytes, parent->name);
    return;
  }
  if (!waiting.values.count)
    waiting = (Pointers){queue, parent, (void **)to, waiting.values, true};
  list_push(&waiting.values, *(void *const *)value);
}

void begin_pointers(void) {
  waiting.is_open = true;
}

void finish_pointers(void) {
  flush_pointers();
  free((void *)waiting.values.items);
  waiting = (Pointers){0};
}
