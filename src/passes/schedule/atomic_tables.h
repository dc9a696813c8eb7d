// Many threads updating a small table queue up at its few addresses. If a region does nothing else
// with the table, each gang collects its updates in a copy and adds them at the end. The copy is a
// window on the table's start: an update outside it goes to the table itself, so the table's size
// need not be known.
#ifndef GANGWAY_PASSES_SCHEDULE_ATOMIC_TABLES_H
#define GANGWAY_PASSES_SCHEDULE_ATOMIC_TABLES_H

#include "passes/schedule/outline.h"
#include "passes/schedule/schedule.h"

enum { WINDOW_BYTES = 16 << 10 };

typedef struct {
  Value *base;
  const Type *type;
  ReductionKind kind;
  Ops updates;
  bool is_scattered; // the first update is not of one fixed element
  // The caller supplies these. The window holds 2^`copy_bits` interleaved copies, of which a thread
  // updates `own_copy`.
  Value *window, *copy_bits, *own_copy;
} AtomicTable;
typedef VEC(AtomicTable *) AtomicTables;

AtomicTables find_atomic_tables(Op *region);
// Sends the updates that fall within the window there, as gw.accumulate.
void redirect_updates(const AtomicTable *table);
// `threads` share the work.
void clear_window(Builder *b, const AtomicTable *table, Share threads);
void flush_window(Builder *b, const AtomicTable *table, Share threads);

#endif
