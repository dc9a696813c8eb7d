// What data clauses do to the present table. All clauses of a directive act together, in phases, so
// their order never matters: one variable may appear twice, or a struct beside its members.
#include "core/directive.h"

#include "core/adjoining.h"
#include "core/heap.h"
#include "core/queue.h"

#include <stdlib.h>

enum {
  UNMAPPED = GW_ATTACH_ONLY | GW_DEVICEPTR | GW_FIRSTPRIVATE | GW_LINK | GW_POINTER | GW_ROOM
};

static bool is_structured(const GwDirective *directive) {
  return directive->kind <= GW_DECLARE_REGION;
}

// Managed memory is the same on both sides, so clauses leave it alone unless it is captured.
static bool is_shared(const GwDirective *directive, const Clause *clause) {
  return is_managed((const void *)clause->start) && !(clause->flags & GW_CAPTURE) &&
         !present_overlap(directive->device, clause->start, max_size(clause->bytes, 1));
}

static bool needs_mapping(const GwDirective *directive, const Clause *clause) {
  return clause->bytes && !(clause->flags & UNMAPPED) && !is_shared(directive, clause);
}

static _Noreturn void fail_absent(const Clause *clause) {
  fail(acc_error_not_present, "%s (%zu bytes at %p) is not present on the device",
       variable_phrase(clause->name).text, clause->bytes, (void *)clause->start);
}

// A clause that would copy into the gaps of a present section would do nothing, unnoticed.
static bool is_wholly_in(const Mapping *mapping, const Clause *clause, const Shape *shape) {
  return mapping_covers(mapping, clause->start, clause->bytes) &&
         (!(clause->flags & (GW_TO | GW_FROM)) || mapping_contains(mapping, shape));
}

// NULL if no part of the section is present.
static Mapping *find_section(const GwDirective *directive, const Clause *clause) {
  if (clause->mapping)
    return clause->mapping;
  FOR_EACH_MAPPING (mapping, directive->device, clause->start, clause->bytes) {
    bool is_covered = mapping_covers(mapping, clause->start, clause->bytes);
    if (is_covered && !mapping->shapes.count)
      return mapping;
    Shape shape = section_shape(directive, clause);
    if (!mapping_meets(mapping, &shape))
      continue;
    if (!(clause->flags & GW_IMPLICIT) &&
        !(directive->kind == GW_UPDATE ? is_covered : is_wholly_in(mapping, clause, &shape)))
      fail_partly_present(mapping, clause->name, clause->start, clause->bytes);
    return mapping;
  }
  return NULL;
}

// Whether mappings that follow one another hold all of the section, and can serve it.
static bool is_spread(const GwDirective *directive, const Clause *clause, const Mapping *first) {
  size_t missing = clause->bytes;
  bool is_scattered = false;
  FOR_EACH_MAPPING (mapping, directive->device, clause->start, clause->bytes) {
    Span run = mapping_next_run(mapping, clause->start, end_of(clause));
    missing -= run.end - run.start;
    is_scattered |= mapping->offset != first->offset;
  }
  // An attached pointer, and the result of acc_copyin, are one address for good.
  bool needs_address =
      directive->kind == GW_ENTER_DATA || (is_structured(directive) && clause->pointer);
  return !missing && !(is_scattered && needs_address) && !section_shape(directive, clause).rank;
}

// Adds a clause for each mapping. What is left of the first only gives their address.
static void split_by_mappings(GwDirective *directive, int index, const Mapping *first) {
  Clause part = directive->clauses.items[index], *whole = &directive->clauses.items[index];
  Span span = {part.start, end_of(&part)};
  whole->flags = GW_ROOM;
  whole->pointer = NULL;
  whole->address = device_address(first, whole->base);
  part.rank = 0;
  FOR_EACH_MAPPING (mapping, directive->device, span.start, span.end - span.start) {
    Span run = mapping_next_run(mapping, span.start, span.end);
    part.start = run.start;
    part.bytes = part.element_bytes = run.end - run.start;
    part.mapping = mapping;
    list_push(&directive->clauses, part);
    part.pointer = NULL;
  }
}

static bool counts_by_openmp(const GwDirective *directive, const Clause *clause) {
  return clause->flags & GW_OPENMP &&
         (directive->kind == GW_ENTER_DATA || directive->kind == GW_EXIT_DATA);
}

// A struct may be given up as a whole, though only some members are present.
static bool gives_up_members(const GwDirective *directive, const Clause *clause,
                             const Mapping *first) {
  return directive->kind == GW_EXIT_DATA && clause->flags & GW_OPENMP && first->is_member &&
         first->origin.key.start == clause->start && !clause->rank;
}

// A pointer's empty section stands for the mapping that it lies in.
static void find_empty_section(const GwDirective *directive, Clause *clause) {
  if (!clause->bytes && clause->base && clause->flags & GW_INDEXED &&
      counts_by_openmp(directive, clause)) {
    clause->mapping = present_overlap(directive->device, clause->start, 1);
    clause->is_counted = clause->mapping != NULL;
  }
}

// Members that came together stay together, as if a clause that moves nothing named each.
static void add_fellow_members(GwDirective *directive, Mapping *member, uint32_t flags) {
  for (Mapping *other = member->sibling; other != member; other = other->sibling) {
    if (!other->is_member || other->creator != member->creator ||
        other->origin.key.start != member->origin.key.start)
      continue;
    other->last_spreader = directive->serial;
    directive_add_clause(directive, flags & (GW_OPENMP | GW_FINALIZE), other->name,
                         (void *)other->host.start, other->host.size, NULL)
        ->mapping = other;
  }
}

// Settles the clauses whose sections are wholly present.
static void find_present(GwDirective *directive) {
  for (int i = 0; i < directive->clauses.count; i++) {
    Clause *clause = &directive->clauses.items[i];
    Mapping *first = needs_mapping(directive, clause) && !clause->mapping
                         ? present_overlap(directive->device, clause->start, clause->bytes)
                         : NULL;
    if (first && mapping_holds(first, clause->start, clause->bytes))
      clause->mapping = first;
    else if (first && !first->shapes.count && !(clause->flags & GW_IMPLICIT) &&
             (is_spread(directive, clause, first) || gives_up_members(directive, clause, first)))
      split_by_mappings(directive, i, first);
    else
      find_empty_section(directive, clause);
    clause = &directive->clauses.items[i];
    if (clause->mapping && clause->mapping->is_member && counts_by_openmp(directive, clause) &&
        clause->mapping->last_spreader != directive->serial)
      add_fellow_members(directive, clause->mapping, clause->flags);
  }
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

// Managed memory needs no copy, but the host may count on a copy's wait for the queues.
static void wait_if_managed(const GwDirective *directive, const Clause *clause) {
  if (directive->queue->id == acc_async_sync && clause->bytes && !(clause->flags & UNMAPPED) &&
      is_managed((const void *)clause->start))
    queue_note_work(directive->queue);
}

// ---- Entry

// The value is the one that the host has now, though a queue reads pinned memory when it gets
// there.
static void make_private_copy(GwDirective *directive, Clause *clause) {
  clause->copy = pool_take(directive->device, directive->queue,
                           (Request){.name = clause->name,
                                     .bytes = clause->bytes,
                                     .skip = alignment_skip(clause->base, clause->start)});
  clause->address = block_data(clause->copy) - (clause->start - (uintptr_t)clause->base);
  const void *value = (const void *)clause->start;
  void *staged = NULL;
  if (directive->queue->id != acc_async_sync) {
    queues_settle_host(directive->device, value, clause->bytes);
    value = staged = duplicate(value, clause->bytes);
  }
  queue_copy_bytes(directive->queue, TO_DEVICE, block_data(clause->copy), value, clause->bytes,
                   clause->name);
  free(staged);
}

static void require_present(const GwDirective *directive, const Clause *clause) {
  if (!pool_find(directive->device, (void *)clause->start))
    fail_absent(clause);
}

// OpenMP's `present` is tested before the directive makes anything.
static void create_absent(GwDirective *directive) {
  LIST(Clause *) absent = {0};
  find_present(directive);
  FOR_EACH_CLAUSE (clause, directive) {
    if (!needs_mapping(directive, clause) || clause->mapping ||
        (clause->mapping = find_section(directive, clause)))
      continue;
    if (clause->flags & GW_PRESENT && clause->flags & GW_OPENMP)
      require_present(directive, clause);
    if (!(clause->flags & (GW_PRESENT | GW_NO_CREATE)))
      list_push(&absent, clause);
  }
  mappings_create(directive, absent.items, absent.count);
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
  if (!clause->is_counted && !needs_mapping(directive, clause)) {
    if (clause->base && !clause->bytes && !(clause->flags & UNMAPPED))
      clause->mapping = present_find_pointer(directive->device, (void *)clause->start);
  } else if (clause->mapping || (clause->mapping = find_section(directive, clause))) {
    hold(directive, clause);
  } else if (clause->flags & GW_PRESENT) {
    require_present(directive, clause);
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

// An end pointer goes with the data of the pointer at its clause's origin.
static void attach_pointer(GwDirective *directive, Clause *clause) {
  // The program may have set the pointers of an older copy by its own means.
  if (clause->flags & GW_ATTACH_ONLY && clause->flags & GW_IMPLICIT &&
      !is_in_new_mapping(directive, (const void *)clause->pointer))
    return;
  Mapping *target = clause->mapping;
  if (clause->flags & GW_END_POINTER &&
      !(*clause->pointer &&
        (target = present_find_pointer(directive->device, *(void **)clause->origin))))
    return;
  if (clause->flags & GW_FIRSTPRIVATE)
    link_private_row(directive, clause);
  else if (target || clause->flags & GW_ATTACH_ONLY || is_managed(clause->base))
    clause->is_attached = attach(directive->queue, clause->pointer, clause->pointer_bytes, target);
}

static void copy_in(GwDirective *directive, Clause *clause, RowRun *rows) {
  if (clause->initial_value && is_new(directive, clause))
    queue_copy_bytes(directive->queue, TO_DEVICE, clause->address, clause->initial_value,
                     clause->bytes, clause->name);
  else if ((clause->is_counted && clause->bytes && clause->flags & GW_ALWAYS_TO) ||
           (clause->flags & GW_TO && is_new(directive, clause) &&
            !repeats_copy(directive, clause, GW_TO)))
    copy_row(rows, clause, TO_DEVICE);
  if (clause->flags & GW_FIRSTPRIVATE && clause->bytes)
    make_private_copy(directive, clause);
}

void clauses_enter(GwDirective *directive) {
  if (directive->has_kernels) {
    implicit_prepare(directive);
    results_enter(directive);
  }
  create_absent(directive);
  FOR_EACH_CLAUSE (clause, directive) {
    resolve(directive, clause);
    if (clause->flags & GW_ZERO && is_new(directive, clause))
      queue_zero(directive->queue, device_address(clause->mapping, (void *)clause->start),
                 clause->bytes);
  }
  RowRun rows = {.directive = directive};
  FOR_EACH_CLAUSE (clause, directive)
    copy_in(directive, clause, &rows);
  finish_rows(&rows);
  begin_pointers();
  FOR_EACH_CLAUSE (clause, directive)
    if (clause->pointer)
      attach_pointer(directive, clause);
  finish_pointers();
  if (directive->has_kernels) {
    implicit_resolve(directive);
    views_enter(directive);
    implicit_share_addresses(directive);
  }
}

// ---- Exit

static bool means_pointer_itself(const GwDirective *directive, const Clause *clause,
                                 const Mapping *data) {
  const Mapping *own = present_find(directive->device, (void *)clause->pointer, sizeof(void *));
  if (own && directive->kind == GW_UPDATE)
    return !ranges_overlap(&own->attachments, (uintptr_t)clause->pointer, sizeof(void *));
  if (!own || clause->flags & GW_BARE_VARIABLE)
    return own;
  return !data && own->host.size == sizeof(void *);
}

// A pointer without a section stands for itself if it was put on the device, else for its data.
static void find_bare_section(const GwDirective *directive, Clause *clause) {
  if (!(clause->flags & (GW_BARE_VARIABLE | GW_BARE_MEMBER)))
    return;
  const Mapping *data = clause->base ? present_find_pointer(directive->device, clause->base) : NULL;
  if (data && (uintptr_t)clause->base == range_end(&data->host))
    data = NULL;
  if (means_pointer_itself(directive, clause, data)) {
    clause->base = (char *)clause->pointer;
    clause->start = (uintptr_t)clause->pointer;
    clause->bytes = clause->element_bytes = sizeof(void *);
    clause->pointer = NULL;
  } else if (data) {
    clause->start = data->host.start;
    clause->bytes = clause->element_bytes = data->host.size;
    clause->mapping = (Mapping *)data;
    clause->is_whole_mapping = true;
  }
}

static void find_named_sections(GwDirective *directive) {
  FOR_EACH_CLAUSE (clause, directive)
    find_bare_section(directive, clause);
  find_present(directive);
}

static void let_go(GwDirective *directive, Clause *clause) {
  if (is_structured(directive)) {
    if (clause->is_counted)
      clause->mapping->structured--;
    return;
  }
  clause->is_attached = clause->pointer != NULL;
  if (!clause->is_counted &&
      (!needs_mapping(directive, clause) || !(clause->mapping = find_section(directive, clause))))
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
  if (!clause->is_counted || !clause->bytes)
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
  views_exit(directive);
  if (!is_structured(directive))
    find_named_sections(directive);
  FOR_EACH_CLAUSE (clause, directive) {
    if (clause->flags & GW_FROM && !directive->has_kernels)
      wait_if_managed(directive, clause);
    if (clause->copy)
      pool_give(directive->device, clause->copy);
    let_go(directive, clause);
  }
  FOR_EACH_CLAUSE (clause, directive)
    if (clause->is_attached)
      detach(directive->queue, clause->pointer, clause->flags & GW_FINALIZE);
  RowRun rows = {.directive = directive};
  FOR_EACH_CLAUSE (clause, directive)
    if (copies_out(directive, clause)) {
      copy_row(&rows, clause, TO_HOST);
      directive->must_drain |= (clause->flags & GW_IMPLICIT) != 0;
    }
  finish_rows(&rows);
  remove_unheld(directive);
}

// ---- update and host_data

void clauses_update(GwDirective *directive) {
  find_named_sections(directive);
  RowRun rows = {.directive = directive};
  FOR_EACH_CLAUSE (clause, directive) {
    wait_if_managed(directive, clause);
    if (!needs_mapping(directive, clause) || !(clause->flags & (GW_TO | GW_FROM)))
      continue;
    clause->mapping = find_section(directive, clause);
    if (clause->mapping)
      copy_row(&rows, clause, clause->flags & GW_TO ? TO_DEVICE : TO_HOST);
    else if (!(clause->flags & GW_IF_PRESENT))
      fail_absent(clause);
  }
  finish_rows(&rows);
}

void clauses_use_device(GwDirective *directive) {
  FOR_EACH_CLAUSE (clause, directive) {
    const void *start = (const void *)clause->start;
    if (!clause->base || is_shared(directive, clause))
      continue;
    Mapping *mapping =
        clause->rank ? present_overlap(directive->device, clause->start, clause->bytes) : NULL;
    if (!mapping)
      mapping = present_find_pointer(directive->device, start);
    if (mapping) {
      mapping->is_exposed = true;
      clause->address = device_address(mapping, clause->base);
    } else if (!(clause->flags & GW_IF_PRESENT) && (clause->bytes || !clause->rank)) {
      require_present(directive, clause);
    }
  }
}
