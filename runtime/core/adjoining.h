// A `double **` array has a clause and a pointer for each row. Where rows adjoin, as those cut from
// one allocation do, these join their copies into one.
#ifndef GANGWAY_CORE_ADJOINING_H
#define GANGWAY_CORE_ADJOINING_H

#include "core/directive.h"

// Whether `next` is the row after `row` in one array, and follows it in the host's memory.
bool is_next_row(const Clause *row, const Clause *next);

typedef struct {
  GwDirective *directive;
  Direction direction;
  const Clause *first, *last;
} RowRun;

// Stands for section_copy(). The copy may wait until finish_rows().
void copy_row(RowRun *rows, const Clause *clause, Direction direction);
void finish_rows(RowRun *rows);

// Copies what attaching makes of a pointer to the device. Between the two calls below, which the
// holder of the device's lock makes, it may wait for the next pointers.
void upload_pointer(Queue *queue, const Mapping *parent, void *const *pointer, const void *value,
                    size_t bytes);
void begin_pointers(void);
void finish_pointers(void);

#endif
