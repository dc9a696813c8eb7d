// A view is a copy, for one construct, of a stretch of host memory that no single mapping holds. It
// is put together from the mappings that have parts of it and, where a clause asks, from the host.
// Every address that the construct gets for that stretch leads into the view. Afterwards each part
// goes back to where it came from; if others may have written there, only the bytes that changed.
#include "core/directive.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  Span span;
  const Mapping *mapping; // NULL: from the host
  char *before, *after;   // its contents in the view, if only changes go back
  char *home;             // what the mapping holds by then
} Part;

struct View {
  Span span, filled;
  const Clause *clause; // gives it a name and an alignment
  bool is_written;
  Block *block;
  LIST(Part) parts;
};

static size_t size_of(Span span) {
  return span.end - span.start;
}

static bool meet(Span a, Span b) {
  return a.start < b.end && b.start < a.end;
}

static char *address_in(const View *view, uintptr_t host) {
  return (char *)((uintptr_t)block_data(view->block) + (host - view->span.start));
}

char *views_address(const GwDirective *directive, const void *host) {
  for (int i = 0; i < directive->views.count; i++) {
    const View *view = directive->views.items[i];
    if ((uintptr_t)host - view->span.start < size_of(view->span))
      return address_in(view, (uintptr_t)host);
  }
  return NULL;
}

// ---- Extents

// A section in a clause may stand for all that is present, as `present(p[0:1])` does.
static Span reach_of(const Clause *clause) {
  const Mapping *mapping = clause->mapping;
  if (size_of(clause->viewed) || !mapping)
    return clause->viewed;
  return (Span){mapping->host.start, range_end(&mapping->host)};
}

static bool is_only_read(const Clause *clause) {
  return clause->flags & GW_IMPLICIT && clause->flags & GW_TO && !(clause->flags & GW_FROM);
}

static void join(View *view, Clause *clause) {
  view->span = span_hull(view->span, reach_of(clause));
  if (clause->fills_view)
    view->filled = span_hull(view->filled, clause->viewed);
  view->is_written |= !is_only_read(clause);
  clause->is_in_view = true;
}

// The view takes in each clause that reaches any of it.
static View *plan_view(GwDirective *directive, Clause *first) {
  View *view = allocate(sizeof *view);
  view->clause = first;
  join(view, first);
  for (bool has_grown = true; has_grown;) {
    has_grown = false;
    FOR_EACH_CLAUSE (clause, directive)
      if (!clause->is_in_view && meet(view->span, reach_of(clause))) {
        join(view, clause);
        has_grown = true;
      }
  }
  return view;
}

static int compare_parts(const void *a, const void *b) {
  uintptr_t left = ((const Part *)a)->span.start, right = ((const Part *)b)->span.start;
  return (left > right) - (left < right);
}

static void find_parts(const Device *device, View *view) {
  FOR_EACH_MAPPING (mapping, device, view->span.start, size_of(view->span))
    FOR_EACH_RUN (run, mapping, view->span.start, view->span.end)
      list_push(&view->parts, (Part){.span = run, .mapping = mapping});
  int present = view->parts.count;
  if (present > 1)
    qsort(view->parts.items, (size_t)present, sizeof(Part), compare_parts);
  for (int i = 0; i <= present; i++) {
    Span gap = view->filled;
    if (i > 0)
      gap.start = max_size(gap.start, view->parts.items[i - 1].span.end);
    if (i < present)
      gap.end = min_size(gap.end, view->parts.items[i].span.start);
    if (gap.start < gap.end)
      list_push(&view->parts, (Part){.span = gap});
  }
}

// ---- Entry

static char *download(Queue *queue, const View *view, const Part *part, const char *from) {
  char *bytes = reallocate(NULL, size_of(part->span));
  queue_copy_bytes(queue, TO_HOST, bytes, from, size_of(part->span), view->clause->name);
  return bytes;
}

static char *home_of(const Part *part) {
  return device_address(part->mapping, (const void *)part->span.start);
}

static void gather(Queue *queue, const View *view, Part *part) {
  size_t bytes = size_of(part->span);
  char *to = address_in(view, part->span.start);
  const char *host = (const char *)part->span.start;
  if (part->mapping) {
    queue_copy_bytes(queue, WITHIN_DEVICE, to, home_of(part), bytes, view->clause->name);
    if (view->is_written && part->mapping->is_exposed)
      part->before = download(queue, view, part, to);
    return;
  }
  if (view->is_written) {
    queues_settle_host(queue->device, host, bytes);
    host = part->before = duplicate(host, bytes);
  }
  queue_copy_bytes(queue, TO_DEVICE, to, host, bytes, view->clause->name);
}

static void open_view(GwDirective *directive, View *view) {
  Device *device = directive->device;
  find_parts(device, view);
  // Other queues may be writing what this construct would put back as it was.
  if (view->is_written && present_overlap(device, view->span.start, size_of(view->span)))
    queues_drain(device);
  view->block = pool_take(device, directive->queue,
                          (Request){.name = view->clause->name,
                                    .bytes = size_of(view->span),
                                    .skip = alignment_skip(view->clause->base, view->span.start)});
  for (int i = 0; i < view->parts.count; i++)
    gather(directive->queue, view, &view->parts.items[i]);
  FOR_EACH_CLAUSE (clause, directive)
    if (clause->is_in_view && meet(view->span, reach_of(clause)))
      clause->address = address_in(view, (uintptr_t)clause->base);
}

// The clause whose section an end pointer is the end of, if that is in a view; else NULL.
static const Clause *viewed_start_of(const GwDirective *directive, const Clause *end) {
  if (!(end->flags & GW_END_POINTER))
    return NULL;
  FOR_EACH_CLAUSE (clause, directive)
    if (clause->is_in_view && (char *)clause->pointer == end->origin)
      return clause;
  return NULL;
}

// NULL if what the clause's pointer leads to is not on the device.
static char *attached_value(const GwDirective *directive, const Clause *clause) {
  char *value = *clause->pointer;
  const Clause *section =
      clause->mapping || clause->is_in_view ? clause : viewed_start_of(directive, clause);
  if (section)
    return section->address + (value - section->base);
  const char *data = clause->flags & GW_END_POINTER ? *(char **)clause->origin : value;
  if (!value || !data || !(clause->flags & GW_ATTACH_ONLY))
    return NULL;
  char *address = views_address(directive, data);
  Mapping *mapping = address ? NULL : present_find_pointer(directive->device, data);
  if (mapping)
    mapping->is_exposed = true;
  return address ? address + (value - data) : mapping ? device_address(mapping, value) : NULL;
}

// Pointers that came from the host are in no mapping, so nothing has attached them.
static void attach_in(const GwDirective *directive, const View *view, const Clause *clause) {
  uintptr_t pointer = (uintptr_t)clause->pointer;
  for (const Part *part = view->parts.items; part < view->parts.items + view->parts.count; part++) {
    if (part->mapping || pointer < part->span.start || pointer + sizeof(void *) > part->span.end)
      continue;
    char *value = attached_value(directive, clause);
    if (!value)
      return;
    queue_copy_bytes(directive->queue, TO_DEVICE, address_in(view, pointer), (const void *)&value,
                     sizeof value, clause->name);
    if (part->before)
      memcpy(part->before + (pointer - part->span.start), (const void *)&value, sizeof value);
  }
}

// A present pointer to data that only a view holds leads there until the construct ends.
static void attach_to_view(const GwDirective *directive, Clause *clause) {
  const Clause *section = clause->is_in_view ? clause : viewed_start_of(directive, clause);
  if (!section || section->mapping)
    return;
  Mapping target = {.offset = (intptr_t)((uintptr_t)section->address - (uintptr_t)section->base)};
  clause->is_attached = attach(directive->queue, clause->pointer, clause->pointer_bytes, &target);
}

void views_enter(GwDirective *directive) {
  FOR_EACH_CLAUSE (clause, directive)
    if (size_of(clause->viewed) && !clause->is_in_view) {
      View *view = plan_view(directive, clause);
      list_push(&directive->views, view);
      open_view(directive, view);
      directive->is_exclusive = true;
    }
  if (!directive->views.count)
    return;
  FOR_EACH_CLAUSE (clause, directive) {
    if (!clause->pointer)
      continue;
    attach_to_view(directive, clause);
    for (int i = 0; i < directive->views.count; i++)
      attach_in(directive, directive->views.items[i], clause);
  }
}

// ---- Exit

static void apply_changes(char *to, const char *before, const char *after, size_t bytes) {
  enum { STEP = 256 };
  for (size_t start = 0; start < bytes; start += STEP) {
    size_t count = min_size(STEP, bytes - start);
    if (!memcmp(before + start, after + start, count))
      continue;
    for (size_t i = start; i < start + count; i++)
      if (before[i] != after[i])
        to[i] = after[i];
  }
}

static void start_return(Queue *queue, const View *view, Part *part) {
  const char *from = address_in(view, part->span.start);
  if (part->before)
    part->after = download(queue, view, part, from);
  else
    queue_copy_bytes(queue, WITHIN_DEVICE, home_of(part), from, size_of(part->span),
                     view->clause->name);
  if (part->before && part->mapping)
    part->home = download(queue, view, part, home_of(part));
}

static void finish_return(Queue *queue, const View *view, const Part *part) {
  if (!part->before)
    return;
  apply_changes(part->home ? part->home : (char *)part->span.start, part->before, part->after,
                size_of(part->span));
  if (part->home)
    queue_copy_bytes(queue, TO_DEVICE, home_of(part), part->home, size_of(part->span),
                     view->clause->name);
  free(part->before);
  free(part->after);
  free(part->home);
}

static void close_view(GwDirective *directive, View *view) {
  Queue *queue = directive->queue;
  if (view->is_written) {
    for (int i = 0; i < view->parts.count; i++)
      start_return(queue, view, &view->parts.items[i]);
    queue_drain(queue);
    for (int i = 0; i < view->parts.count; i++)
      finish_return(queue, view, &view->parts.items[i]);
    directive->must_drain = true;
  }
  pool_give(directive->device, view->block);
  free(view->parts.items);
  free(view);
}

void views_exit(GwDirective *directive) {
  for (int i = 0; i < directive->views.count; i++)
    close_view(directive, directive->views.items[i]);
  directive->views.count = 0;
}
