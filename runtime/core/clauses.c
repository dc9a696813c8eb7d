// What data clauses do to the present table. All clauses of a directive act together, in phases, so
// their order never matters: one variable may appear twice, or a struct beside its members.
#include "core/directive.h"

#include "core/heap.h"
#include "core/image.h"
#include "core/queue.h"

#include <stdlib.h>

#define FOR_EACH_CLAUSE(clause, directive)                                                         \
  for (Clause *clause = (directive)->clauses.items;                                                \
       clause && clause < (directive)->clauses.items + (directive)->clauses.count; clause++)

enum { UNMAPPED = GW_ATTACH_ONLY | GW_DEVICEPTR | GW_FIRSTPRIVATE | GW_LINK };

static uintptr_t end_of(const Clause *clause) {
  return clause->start + clause->bytes;
}

static bool is_structured(const GwDirective *directive) {
  return directive->kind <= GW_DECLARE_REGION;
}

// Managed memory is the same on both sides, so clauses leave it alone.
static bool needs_mapping(const Clause *clause) {
  return clause->bytes && !(clause->flags & UNMAPPED) && !is_managed((const void *)clause->start);
}

static _Noreturn void fail_absent(const Clause *clause) {
  fail(acc_error_not_present, "%s (%zu bytes at %p) is not present on the device",
       variable_phrase(clause->name).text, clause->bytes, (void *)clause->start);
}

// NULL if no part of the section is present.
static Mapping *find_section(const GwDirective *directive, const Clause *clause) {
  Mapping *mapping = present_overlap(directive->device, clause->start, clause->bytes);
  if (mapping && !mapping_covers(mapping, clause->start, clause->bytes) &&
      !(clause->flags & GW_IMPLICIT))
    fail_partly_present(mapping, clause->name, clause->start, clause->bytes);
  return mapping;
}

// OpenMP counts a mapping once for each directive, OpenACC once for each clause.
static bool counts(const GwDirective *directive, const Clause *clause) {
  bool is_repeat = clause->mapping->last_visitor == directive->serial;
  clause->mapping->last_visitor = directive->serial;
  return !is_repeat || !(clause->flags & GW_OPENMP);
}

static bool same_section(const Clause *a, const Clause *b) {
  return a->start == b->start && a->bytes == b->bytes && a->rank <= 1 && b->rank <= 1;
}

// Whether a recent clause has made that copy. Names repeated far apart just copy twice.
static bool repeats_copy(const GwDirective *directive, const Clause *clause, uint32_t flag) {
  enum { WINDOW = 8 };
  ptrdiff_t index = clause - directive->clauses.items;
  for (ptrdiff_t back = 1; back <= WINDOW && back <= index; back++)
    if (clause[-back].flags & flag && clause[-back].mapping == clause->mapping &&
        same_section(clause - back, clause))
      return true;
  return false;
}

// ---- Copies outside the present table

// Moves a variable that is present only in pieces into, or out of, a whole copy of it.
static void copy_pieces(GwDirective *directive, const Clause *clause, bool is_entry) {
  Queue *queue = directive->queue;
  for (uintptr_t start = clause->start, end; start < end_of(clause); start = end) {
    const Mapping *piece = present_overlap(directive->device, start, end_of(clause) - start);
    bool is_present = piece && piece->host.start <= start;
    end = !piece       ? end_of(clause)
          : is_present ? min_size(range_end(&piece->host), end_of(clause))
                       : piece->host.start;
    char *whole = block_data(clause->copy) + (start - clause->start);
    char *home = is_present ? device_address(piece, (void *)start) : (char *)start;
    if (is_entry)
      queue_copy_bytes(queue, is_present ? WITHIN_DEVICE : TO_DEVICE, whole, home, end - start,
                       clause->name);
    else if (is_present || (clause->flags & GW_FROM && !is_read_only(start, NULL)))
      queue_copy_bytes(queue, is_present ? WITHIN_DEVICE : TO_HOST, home, whole, end - start,
                       clause->name);
  }
}

static void make_copy(GwDirective *directive, Clause *clause) {
  enum { ALIGNMENT = 64 };
  size_t offset = clause->start - (uintptr_t)clause->base;
  clause->copy = pool_take(
      directive->device, directive->queue,
      (Request){.name = clause->name, .bytes = clause->bytes, .skip = offset % ALIGNMENT});
  clause->address = (char *)((uintptr_t)block_data(clause->copy) - offset);
  if (clause->flags & GW_FIRSTPRIVATE)
    queue_copy_bytes(directive->queue, TO_DEVICE, block_data(clause->copy), (void *)clause->start,
                     clause->bytes, clause->name);
  else
    copy_pieces(directive, clause, true);
}

// One address cannot reach several mappings, nor the absent members of a struct.
static bool is_in_pieces(const GwDirective *directive, const Clause *clause) {
  return is_structured(directive) &&
         !mapping_covers(clause->mapping, clause->start, clause->bytes) &&
         (clause->flags & GW_RECORD ||
          present_next(directive->device, clause->mapping, end_of(clause)));
}

// ---- Entry

static int compare_starts(const void *a, const void *b) {
  uintptr_t left = (*(const Clause *const *)a)->start, right = (*(const Clause *const *)b)->start;
  return (left > right) - (left < right);
}

// Absent sections that overlap get one mapping between them.
static void create_mappings(GwDirective *directive) {
  LIST(const Clause *) absent = {0};
  FOR_EACH_CLAUSE (clause, directive)
    if (needs_mapping(clause) && !(clause->flags & (GW_PRESENT | GW_NO_CREATE)) &&
        !(clause->mapping = find_section(directive, clause)))
      list_push(&absent, clause);
  if (absent.count > 1)
    qsort((void *)absent.items, (size_t)absent.count, sizeof(Clause *), compare_starts);

  for (int i = 0; i < absent.count;) {
    const Clause *widest = absent.items[i];
    uintptr_t start = widest->start, end = end_of(widest);
    for (i++; i < absent.count && absent.items[i]->start < end; i++) {
      end = max_size(end, end_of(absent.items[i]));
      if (absent.items[i]->bytes > widest->bytes)
        widest = absent.items[i];
    }
    // Programs use what an asynchronous `create` made from other queues, without waiting.
    bool is_ordered = directive->kind <= GW_SERIAL_CONSTRUCT || widest->flags & GW_TO;
    Mapping *mapping = present_create(directive->device, is_ordered ? directive->queue : NULL,
                                      widest->name, widest->base, start, end - start);
    mapping->creator = directive->serial;
    mapping->element = widest->flags & (GW_OF_FLOATS | GW_OF_DOUBLES | GW_OF_INTEGERS);
  }
  free((void *)absent.items);
}

static void hold(const GwDirective *directive, Clause *clause) {
  if (is_structured(directive))
    clause->mapping->structured++;
  else if (directive->kind != GW_ENTER_DATA)
    clause->mapping->declared = 1;
  else if (counts(directive, clause))
    clause->mapping->dynamic++;
  clause->is_counted = true;
}

static void resolve(GwDirective *directive, Clause *clause) {
  if (!needs_mapping(clause)) {
    if (clause->base && !clause->bytes && !(clause->flags & UNMAPPED))
      clause->mapping = present_find_pointer(directive->device, (void *)clause->start);
  } else if (clause->mapping || (clause->mapping = find_section(directive, clause))) {
    hold(directive, clause);
  } else if (clause->flags & GW_PRESENT && !pool_find(directive->device, (void *)clause->start)) {
    fail_absent(clause);
  }
  if (clause->mapping)
    clause->address = device_address(clause->mapping, clause->base);
}

static bool is_new(const GwDirective *directive, const Clause *clause) {
  return clause->is_counted && clause->mapping->creator == directive->serial;
}

// A row of a firstprivate section is reached through the private copy of the pointers.
static void link_private_row(GwDirective *directive, const Clause *row) {
  for (const Clause *rows = directive->clauses.items; rows < row; rows++)
    if (rows->copy && (uintptr_t)row->pointer - rows->start < rows->bytes) {
      queue_copy_bytes(directive->queue, TO_DEVICE,
                       block_data(rows->copy) + ((uintptr_t)row->pointer - rows->start),
                       (const void *)&row->address, sizeof row->address, row->name);
      return;
    }
}

static bool is_in_new_mapping(const GwDirective *directive, const void *address) {
  const Mapping *mapping = present_find(directive->device, address, sizeof(void *));
  return mapping && mapping->creator == directive->serial;
}

static void attach_pointer(GwDirective *directive, Clause *clause) {
  // The program may have set the pointers of an older copy by its own means.
  if (clause->flags & GW_ATTACH_ONLY && clause->flags & GW_IMPLICIT &&
      !is_in_new_mapping(directive, (const void *)clause->pointer))
    return;
  if (clause->flags & GW_FIRSTPRIVATE)
    link_private_row(directive, clause);
  else if (clause->mapping || clause->flags & GW_ATTACH_ONLY || is_managed(clause->base))
    clause->is_attached =
        attach(directive->queue, clause->pointer, clause->pointer_bytes, clause->mapping);
}

// An inferred section that is on the device at all is used as it is.
static void skip_if_on_device(const Device *device, Clause *clause) {
  if (pool_find(device, clause->base) || pool_find(device, (void *)clause->start)) {
    clause->flags = GW_DEVICEPTR;
    return;
  }
  const Mapping *mapping = present_overlap(device, clause->start, clause->bytes);
  if (!mapping && clause->base)
    mapping = present_find_pointer(device, clause->base);
  // Memory that merely ends where this begins is another object.
  if (mapping && (!clause->bytes || range_end(&mapping->host) != (uintptr_t)clause->base)) {
    clause->flags = GW_NO_CREATE;
    clause->start = mapping->host.start;
    clause->bytes = 1;
  }
}

void clauses_enter(GwDirective *directive) {
  FOR_EACH_CLAUSE (clause, directive)
    if (clause->flags & GW_INFERRED)
      skip_if_on_device(directive->device, clause);
  results_enter(directive);
  create_mappings(directive);
  FOR_EACH_CLAUSE (clause, directive) {
    resolve(directive, clause);
    if (clause->flags & GW_ZERO && is_new(directive, clause))
      queue_zero(directive->queue, device_address(clause->mapping, (void *)clause->start),
                 clause->bytes);
  }
  FOR_EACH_CLAUSE (clause, directive) {
    if ((clause->is_counted && clause->flags & GW_ALWAYS_TO) ||
        (clause->flags & GW_TO && is_new(directive, clause) &&
         !repeats_copy(directive, clause, GW_TO)))
      section_copy(directive, clause, TO_DEVICE);
    if (clause->flags & GW_FIRSTPRIVATE && clause->bytes)
      make_copy(directive, clause);
  }
  FOR_EACH_CLAUSE (clause, directive)
    if (clause->pointer)
      attach_pointer(directive, clause);
  FOR_EACH_CLAUSE (clause, directive)
    if (clause->is_counted && is_in_pieces(directive, clause))
      make_copy(directive, clause);
}

// ---- Exit

static void let_go(GwDirective *directive, Clause *clause) {
  if (is_structured(directive)) {
    if (clause->is_counted)
      clause->mapping->structured--;
    return;
  }
  clause->is_attached = clause->pointer != NULL;
  if (!needs_mapping(clause) || !(clause->mapping = find_section(directive, clause)))
    return;
  Mapping *mapping = clause->mapping;
  clause->is_counted = true;
  if (directive->kind == GW_DECLARE_EXIT)
    mapping->declared = 0;
  if (directive->kind == GW_DECLARE_EXIT || clause->flags & GW_FINALIZE)
    mapping->dynamic = 0;
  else if (mapping->dynamic && counts(directive, clause))
    mapping->dynamic--;
}

static bool copies_out(const GwDirective *directive, const Clause *clause) {
  if (!clause->is_counted)
    return false;
  return clause->flags & GW_ALWAYS_FROM ||
         (clause->flags & GW_FROM && !mapping_is_held(clause->mapping) &&
          !repeats_copy(directive, clause, GW_FROM));
}

static void remove_unheld(GwDirective *directive) {
  // Each mapping is removed by the last clause that names it.
  FOR_EACH_CLAUSE (clause, directive)
    if (clause->is_counted)
      clause->mapping->structured++;
  FOR_EACH_CLAUSE (clause, directive) {
    if (!clause->is_counted)
      continue;
    clause->mapping->structured--;
    if (!mapping_is_held(clause->mapping))
      present_remove(directive->device, clause->mapping);
  }
}

// An implicit copy may aim at a variable that is gone by the time the program waits, so the
// directive finishes it.
void clauses_exit(GwDirective *directive) {
  FOR_EACH_CLAUSE (clause, directive) {
    if (clause->copy && !(clause->flags & GW_FIRSTPRIVATE)) {
      copy_pieces(directive, clause, false);
      directive->must_drain = true;
    }
    if (clause->copy)
      pool_give(directive->device, clause->copy);
    let_go(directive, clause);
  }
  FOR_EACH_CLAUSE (clause, directive)
    if (clause->is_attached)
      detach(directive->queue, clause->pointer, clause->flags & GW_FINALIZE);
  FOR_EACH_CLAUSE (clause, directive)
    if (copies_out(directive, clause)) {
      section_copy(directive, clause, TO_HOST);
      directive->must_drain |= (clause->flags & GW_IMPLICIT) != 0;
    }
  remove_unheld(directive);
}

// ---- update and host_data

void clauses_update(GwDirective *directive) {
  FOR_EACH_CLAUSE (clause, directive) {
    if (!needs_mapping(clause) || !(clause->flags & (GW_TO | GW_FROM)))
      continue;
    clause->mapping = find_section(directive, clause);
    if (clause->mapping)
      section_copy(directive, clause, clause->flags & GW_TO ? TO_DEVICE : TO_HOST);
    else if (!(clause->flags & GW_IF_PRESENT))
      fail_absent(clause);
  }
}

void clauses_use_device(GwDirective *directive) {
  FOR_EACH_CLAUSE (clause, directive) {
    const void *start = (const void *)clause->start;
    if (!clause->base || is_managed(start))
      continue;
    const Mapping *mapping =
        clause->rank ? present_overlap(directive->device, clause->start, clause->bytes) : NULL;
    if (!mapping)
      mapping = present_find_pointer(directive->device, start);
    if (mapping)
      clause->address = device_address(mapping, clause->base);
    else if (!(clause->flags & GW_IF_PRESENT) && (clause->bytes || !clause->rank) &&
             !pool_find(directive->device, start))
      fail_absent(clause);
  }
}
