// What a compute construct's kernels get for data that the source gives no clause, or several. Each
// address must reach all that is used through it. Usually one mapping serves; otherwise the clause
// asks for a view.
#include "core/directive.h"

#include "core/compare.h"
#include "core/heap.h"

#include <sys/syscall.h>
#include <unistd.h>

static Span span_of(const Mapping *mapping) {
  return (Span){mapping->host.start, range_end(&mapping->host)};
}

static void use_mapping(Clause *clause, Mapping *mapping) {
  clause->mapping = mapping;
  clause->address = device_address(mapping, clause->base);
}

static void fill_view(Clause *clause, Span span) {
  clause->viewed = span_hull(clause->viewed, span);
  clause->fills_view = true;
}

// The mappings that one address must reach.
typedef struct {
  Mapping *first;
  Span span;
  bool is_scattered;
} Parts;

static void add_part(Parts *parts, Mapping *mapping) {
  if (!parts->first)
    parts->first = mapping;
  parts->span = span_hull(parts->span, span_of(mapping));
  parts->is_scattered |= mapping->offset != parts->first->offset;
}

static void use_parts(Clause *clause, Parts parts) {
  use_mapping(clause, parts.first);
  if (parts.is_scattered)
    clause->viewed = parts.span;
}

// ---- Pointers of unknown extent

static bool is_device_memory(Device *device, const void *address) {
  return pool_find(device, address) || is_managed(address);
}

static bool is_foreign(Device *device, const void *address) {
  return device->kind->owns && device->kind->owns(device, address);
}

// An absent array must not pass for the end of its neighbour.
static Mapping *mapping_for_pointer(Device *device, const void *host, bool is_indexed) {
  Mapping *mapping = present_find_pointer(device, host);
  if (!mapping || mapping_covers(mapping, (uintptr_t)host, 1))
    return mapping;
  bool is_end = (uintptr_t)host == range_end(&mapping->host);
  return (is_end && is_indexed) || is_device_memory(device, host) ? NULL : mapping;
}

// The kernel may never follow it; if it does, the report of the fault names it.
static void pass_unchanged(GwDirective *directive, const void *host, const char *name) {
  directive->reaches_host = true;
  if (!is_device_memory(directive->device, host) && directive->stray_count < MAX_STRAYS)
    directive->strays[directive->stray_count++] = (Stray){name, host};
}

void *implicit_pointer(GwDirective *directive, void *host, const char *name, bool is_indexed) {
  if (!host)
    return NULL;
  void *address = views_address(directive, host);
  const Mapping *mapping =
      address ? NULL : mapping_for_pointer(directive->device, host, is_indexed);
  if (is_comparing && mapping)
    compare_input(directive->queue, mapping, name);
  else if (is_comparing && (address || is_device_memory(directive->device, host)))
    compare_give_up();
  if (!mapping && !address)
    pass_unchanged(directive, host, name);
  return mapping ? device_address(mapping, host) : address ? address : host;
}

// `mapping`, and the other sections and members that were mapped through the pointer.
static Parts parts_through(const Device *device, const void *pointer, Mapping *mapping) {
  Parts parts = {0};
  add_part(&parts, mapping);
  for (const Lead *lead = NULL; (lead = present_next_lead(device, pointer, lead));)
    add_part(&parts, lead->mapping);
  Mapping *holder =
      mapping_covers(mapping, (uintptr_t)pointer, 1) ? NULL : present_find(device, pointer, 1);
  // An offset pointer may well point into some other array.
  if (holder && holder->base.key.start == (uintptr_t)pointer)
    add_part(&parts, holder);
  return parts;
}

// A pointer that only routines get may be the end of one of the construct's sections just as well
// as the start of what follows it.
static void add_section_ending_at(const GwDirective *directive, const void *pointer, Parts *parts) {
  FOR_EACH_CLAUSE (clause, directive)
    if (clause->is_counted && !(clause->flags & GW_IMPLICIT) &&
        end_of(clause) == (uintptr_t)pointer)
      add_part(parts, clause->mapping);
}

static void resolve_pointer(GwDirective *directive, Clause *clause, bool is_indexed) {
  Mapping *mapping = mapping_for_pointer(directive->device, clause->base, is_indexed);
  if (!mapping) {
    pass_unchanged(directive, clause->base, clause->name);
    return;
  }
  Parts parts = parts_through(directive->device, clause->base, mapping);
  if (!is_indexed)
    add_section_ending_at(directive, clause->base, &parts);
  use_parts(clause, parts);
}

// ---- Inferred sections

EXPORT int32_t __gw_is_absent(const void *address) {
  enum { NULL_PAGE = 4 * KIB };
  Device *device = device_current();
  if (!device->sync_queue || (uintptr_t)address < NULL_PAGE)
    return false;
  device_lock(device);
  bool is_absent = !present_overlap(device, (uintptr_t)address, 1) &&
                   !is_device_memory(device, address) && !is_foreign(device, address);
  if (is_absent)
    queues_settle_host(device, NULL, SIZE_MAX);
  device_unlock(device);
  return is_absent;
}

EXPORT void *__gw_present_address(void *base, int64_t offset, int64_t bytes) {
  Device *device = device_current();
  if (!device->sync_queue || !base || bytes < 1 || comparison_is_wanted())
    return NULL;
  uintptr_t start = (uintptr_t)base + (uintptr_t)offset;
  device_lock(device);
  const Mapping *mapping = present_overlap(device, start, (size_t)bytes);
  void *address = NULL;
  if (mapping && mapping_holds(mapping, start, (size_t)bytes))
    address = device_address(mapping, base);
  else if (!mapping && is_device_memory(device, (void *)start))
    address = base;
  device_unlock(device);
  return address;
}

// Where the array surely is, if the section has any of it.
static uintptr_t anchor_of(const Clause *clause) {
  return min_size(max_size((uintptr_t)clause->base, clause->start), end_of(clause) - 1);
}

// The loops touch both ends of a section that is certain, but perhaps not all that lies between.
static Parts parts_of_certain(const Device *device, const Clause *clause) {
  Parts parts = {0};
  bool has_first = false, has_last = false;
  FOR_EACH_MAPPING (mapping, device, clause->start, clause->bytes) {
    add_part(&parts, mapping);
    has_first |= mapping_touches(mapping, clause->start, 1);
    has_last |= mapping_touches(mapping, end_of(clause) - 1, 1);
  }
  return has_first && has_last && !parts.is_scattered ? parts : (Parts){0};
}

// What the program put on the device of an array is taken to be all that it uses.
static Parts parts_of_uncertain(const GwDirective *directive, const Clause *clause) {
  Parts parts = {0};
  uintptr_t base = (uintptr_t)clause->base;
  FOR_EACH_MAPPING (mapping, directive->device, clause->start, clause->bytes)
    if (mapping_covers(mapping, clause->start, clause->bytes) ||
        (mapping->creator != directive->serial &&
         (mapping->base.key.start == base || mapping->origin.key.start == base ||
          mapping_covers(mapping, anchor_of(clause), 1))))
      add_part(&parts, mapping);
  return parts;
}

// OpenMP lets a region use only the members that are mapped. OpenACC's may use any.
static Parts parts_of_record(const Device *device, const Clause *clause) {
  Parts parts = {0};
  size_t missing = clause->bytes;
  FOR_EACH_MAPPING (mapping, device, clause->start, clause->bytes) {
    add_part(&parts, mapping);
    FOR_EACH_RUN (run, mapping, clause->start, end_of(clause))
      missing -= run.end - run.start;
  }
  return parts.first && (!missing || parts.first->is_openmp) ? parts : (Parts){0};
}

// Whether the pointers in the section that kernels load are present.
static bool has_its_pointers(const GwDirective *directive, const Clause *section) {
  FOR_EACH_CLAUSE (clause, directive)
    if ((uintptr_t)clause->pointer - section->start < section->bytes &&
        !present_find(directive->device, (void *)clause->pointer, sizeof(void *)))
      return false;
  return true;
}

static void resolve_inferred(GwDirective *directive, Clause *clause) {
  Parts parts = clause->flags & GW_RECORD      ? parts_of_record(directive->device, clause)
                : clause->flags & GW_UNCERTAIN ? parts_of_uncertain(directive, clause)
                                               : parts_of_certain(directive->device, clause);
  if (parts.first && (mapping_covers(parts.first, clause->start, clause->bytes) ||
                      has_its_pointers(directive, clause))) {
    use_parts(clause, parts);
    return;
  }
  Span span = readable_part((Span){clause->start, end_of(clause)}, anchor_of(clause));
  if (span.start < span.end)
    fill_view(clause, span);
  else
    resolve_pointer(directive, clause, true);
}

// A section that only says what the loops touch of an array which has a clause of its own.
static bool is_check(const Clause *clause) {
  return clause->flags & GW_INFERRED && clause->flags & GW_NO_CREATE;
}

static void check_touched(GwDirective *directive, const Clause *check) {
  if (parts_of_certain(directive->device, check).first)
    return;
  Span touched = readable_part((Span){check->start, end_of(check)}, anchor_of(check));
  FOR_EACH_CLAUSE (clause, directive)
    if (clause->base == check->base && clause->flags & GW_IMPLICIT && clause->is_counted)
      fill_view(clause, span_hull(touched, (Span){clause->start, end_of(clause)}));
}

// ---- Variables

// Once another thread than the first copies data unasked, the threads may be sharing its arrays.
static bool may_race(void) {
  static atomic_bool has_other_threads;
  if (!has_other_threads && syscall(SYS_gettid) != getpid())
    has_other_threads = true;
  return has_other_threads;
}

static bool is_unasked_array(const Clause *clause) {
  return clause->flags & GW_IMPLICIT && clause->flags & GW_TO &&
         (clause->flags & GW_INFERRED || clause->bytes > SLOT_BYTES);
}

// Saves a second search if all of it is present.
static bool is_absent(const GwDirective *directive, Clause *clause) {
  Mapping *mapping = present_overlap(directive->device, clause->start, clause->bytes);
  if (mapping && mapping_holds(mapping, clause->start, clause->bytes))
    clause->mapping = mapping;
  return !mapping && !is_managed((const void *)clause->start);
}

// A mapping is the fastest way, but it is copied back whole, over whatever other threads wrote.
static bool may_map(const Clause *clause) {
  return !(clause->flags & GW_UNCERTAIN) &&
         !(clause->flags & (GW_FROM | GW_INFERRED) && may_race());
}

static void prepare_inferred(GwDirective *directive, Clause *clause) {
  Device *device = directive->device;
  if (!clause->base)
    return;
  Mapping *mapping = present_overlap(device, clause->start, clause->bytes);
  if (mapping && mapping_holds(mapping, clause->start, clause->bytes)) {
    clause->flags |= GW_POINTER;
    use_mapping(clause, mapping);
    return;
  }
  bool needs_copy = clause->bytes && !mapping && !is_check(clause);
  const void *anchor = clause->bytes ? (const void *)anchor_of(clause) : clause->base;
  if (is_device_memory(device, anchor) || (needs_copy && is_foreign(device, anchor)))
    clause->flags = GW_DEVICEPTR;
  else if (needs_copy && may_map(clause))
    directive->is_exclusive = true;
  else
    clause->flags |= GW_POINTER | GW_INDEXED;
}

void implicit_prepare(GwDirective *directive) {
  FOR_EACH_CLAUSE (clause, directive) {
    if (clause->flags & GW_INFERRED) {
      prepare_inferred(directive, clause);
    } else if (is_unasked_array(clause) && is_absent(directive, clause)) {
      directive->is_exclusive = true;
      if (may_map(clause))
        continue;
      clause->flags |= GW_POINTER;
      fill_view(clause, (Span){clause->start, end_of(clause)});
    }
  }
}

// An array of which one part is present is used as it is. A struct gets its other members too, and
// so does an array of which the compiler cannot tell what is used.
static void resolve_variable(const GwDirective *directive, Clause *clause) {
  Mapping *own = clause->mapping;
  // This one was taken over from a data construct, and others around may have further sections.
  if (clause->rank && clause->flags & (GW_PRESENT | GW_NO_CREATE))
    use_parts(clause, parts_through(directive->device, clause->base, own));
  if (mapping_holds(own, clause->start, clause->bytes))
    return;
  Shape shape = section_shape(directive, clause);
  bool needs_view = clause->flags & GW_RECORD && !mapping_contains(own, &shape);
  FOR_EACH_MAPPING (other, directive->device, clause->start, clause->bytes)
    needs_view |= other->offset != own->offset && mapping_meets(other, &shape);
  if (needs_view)
    fill_view(clause, (Span){clause->start, end_of(clause)});
}

static void resolve_shared_origin(const GwDirective *directive, Clause *clause) {
  Span span = {0};
  bool is_scattered = false;
  FOR_EACH_CLAUSE (other, directive)
    if (other->flags & GW_SHARES_ORIGIN && other->origin == clause->origin && other->is_counted) {
      span = span_hull(span, (Span){other->start, end_of(other)});
      is_scattered |= other->mapping->offset != clause->mapping->offset;
    }
  if (is_scattered)
    clause->viewed = span_hull(clause->viewed, span);
}

static void resolve_room(const Device *device, Clause *clause) {
  Parts parts = {0};
  FOR_EACH_MAPPING (member, device, clause->start, clause->bytes)
    add_part(&parts, member);
  if (parts.first)
    use_parts(clause, parts);
}

// What the compiler took to be only read may be written under another name.
static void copy_back_aliases(const GwDirective *directive, const Clause *writer) {
  Span written = writer->mapping ? span_of(writer->mapping) : writer->viewed;
  if (writer->mapping && writer->mapping->creator != directive->serial)
    return;
  FOR_EACH_CLAUSE (clause, directive)
    if (clause->is_counted && clause->flags & GW_IMPLICIT && clause->flags & GW_TO &&
        clause->start < written.end && written.start < end_of(clause))
      clause->flags |= GW_FROM;
}

void implicit_resolve(GwDirective *directive) {
  FOR_EACH_CLAUSE (clause, directive) {
    if (clause->is_counted && clause->flags & GW_IMPLICIT)
      resolve_variable(directive, clause);
    if (clause->is_counted && clause->flags & GW_SHARES_ORIGIN && !(clause->flags & GW_INFERRED))
      resolve_shared_origin(directive, clause);
    if (clause->flags & GW_ROOM)
      resolve_room(directive->device, clause);
    if (!(clause->flags & GW_POINTER) || !clause->base || clause->fills_view || clause->mapping)
      continue;
    if (is_check(clause)) {
      if (clause->bytes)
        check_touched(directive, clause);
    } else if (clause->bytes) {
      resolve_inferred(directive, clause);
    } else {
      resolve_pointer(directive, clause, clause->flags & GW_INDEXED);
    }
    if (clause->flags & GW_FROM)
      copy_back_aliases(directive, clause);
  }
}

void implicit_share_addresses(GwDirective *directive) {
  FOR_EACH_CLAUSE (section, directive) {
    if (!(section->flags & GW_INFERRED && section->flags & GW_SHARES_ORIGIN && section->bytes))
      continue;
    FOR_EACH_CLAUSE (pointer, directive)
      if (pointer->flags & GW_POINTER && !pointer->bytes && pointer->base == section->base)
        pointer->address = section->address;
  }
}
