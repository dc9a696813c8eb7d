// The test for overlap between arrays whose rows are reached through tables of pointers. Sorting
// the rows costs more than many kernels do, so each thread remembers the last layouts that passed.
#include "core/base.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  uintptr_t start, end, is_written;
} Row;
typedef LIST(Row) Rows;

enum { REMEMBERED = 16 };
static _Thread_local uint64_t passed[REMEMBERED];
static _Thread_local unsigned passed_count;

static void add_row(Rows *rows, const GwRows *array, uintptr_t row) {
  list_push(rows, (Row){row + (uintptr_t)array->start, row + (uintptr_t)array->end,
                        array->is_written != 0});
}

static void add_rows(Rows *rows, GwDirective *directive, const GwRows *array) {
  size_t bytes = (size_t)(array->table_end - array->table_start);
  if (bytes == 0) {
    add_row(rows, array, (uintptr_t)array->address);
    return;
  }
  uintptr_t *table = allocate(bytes);
  if (directive)
    __gw_device_value(directive, table, array->address + array->table_start, (int64_t)bytes);
  else
    memcpy(table, array->address + array->table_start, bytes);
  for (size_t i = 0; i < bytes / sizeof *table; i++)
    add_row(rows, array, table[i]);
  free(table);
}

static uint64_t fingerprint(const Rows *rows) {
  uint64_t hash = 1;
  for (int i = 0; i < rows->count; i++) {
    const uint64_t words[] = {rows->items[i].start,
                              2 * rows->items[i].end + rows->items[i].is_written};
    for (int w = 0; w < COUNT_OF(words); w++) {
      hash = (hash ^ words[w]) * 0x9E3779B97F4A7C15U;
      hash ^= hash >> 29;
    }
  }
  return hash | 1;
}

static int by_start(const void *a, const void *b) {
  uintptr_t x = ((const Row *)a)->start, y = ((const Row *)b)->start;
  return (x > y) - (x < y);
}

static bool are_apart(Rows *rows) {
  qsort(rows->items, (size_t)rows->count, sizeof(Row), by_start);
  uintptr_t end_of_any = 0, end_of_written = 0;
  for (const Row *row = rows->items; row < rows->items + rows->count; row++) {
    if (row->start < (row->is_written ? end_of_any : end_of_written))
      return false;
    end_of_any = max_size(end_of_any, row->end);
    if (row->is_written)
      end_of_written = row->end;
  }
  return true;
}

EXPORT int32_t __gw_rows_apart(GwDirective *directive, const GwRows *arrays, int32_t count) {
  Rows rows = {0};
  for (int i = 0; i < count; i++)
    if (arrays[i].start < arrays[i].end)
      add_rows(&rows, directive, &arrays[i]);
  uint64_t layout = fingerprint(&rows);
  bool passes = rows.count == 0;
  for (int i = 0; i < REMEMBERED; i++)
    passes |= passed[i] == layout;
  if (!passes && are_apart(&rows)) {
    passes = true;
    passed[passed_count++ % REMEMBERED] = layout;
  }
  free(rows.items);
  return passes;
}
