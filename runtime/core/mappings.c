// Device memory for the absent sections of a directive. Sections that overlap get one mapping
// between them. Mappings of one object get one block, in which they lie as they do on the host, so
// that one address reaches them all.
#include "core/adjoining.h"
#include "core/directive.h"

#include <stdlib.h>

typedef struct {
  Clause **first, **end;
  const Clause *widest;
  Span span;
} Group;

static int compare_starts(const void *a, const void *b) {
  uintptr_t left = (*(const Clause *const *)a)->start, right = (*(const Clause *const *)b)->start;
  return (left > right) - (left < right);
}

static void add_to_group(Group *group) {
  const Clause *clause = *group->end++;
  group->span.end = max_size(group->span.end, end_of(clause));
  if (clause->bytes > group->widest->bytes)
    group->widest = clause;
}

// The clause at `first`, and those that overlap it or one another.
static Group overlapping(Clause **first, Clause **end) {
  Group group = {first, first, *first, {(*first)->start, end_of(*first)}};
  while (group.end < end && (*group.end)->start < group.span.end)
    add_to_group(&group);
  return group;
}

// Members that are far apart are not worth the memory between them until a kernel needs it.
static bool joins_block(const Group *block, const Clause *next) {
  enum { SMALL_GAP = 64 * KIB };
  if (next->start < block->span.end || is_next_row(block->end[-1], next))
    return true;
  size_t gap = next->start - block->span.end;
  return next->origin == block->end[-1]->origin &&
         (next->flags & (GW_SHARES_ORIGIN | GW_OPENMP) ||
          gap <= max_size(SMALL_GAP, block->widest->bytes + next->bytes));
}

static void note_gaps(const GwDirective *directive, Group group, Mapping *model) {
  bool has_gaps = false;
  for (Clause **clause = group.first; clause < group.end; clause++) {
    Shape shape = section_shape(directive, *clause);
    if (!shape.rank && shape.run_bytes == model->host.size)
      return;
    has_gaps |= shape.rank > 0;
  }
  for (Clause **clause = group.first; has_gaps && clause < group.end; clause++)
    list_push(&model->shapes, section_shape(directive, *clause));
}

static void create_mapping(const GwDirective *directive, Group group, Block *block) {
  const Clause *widest = group.widest;
  Mapping model = {.host = {.start = group.span.start, .size = group.span.end - group.span.start},
                   .base.key.start = (uintptr_t)widest->base,
                   .origin.key.start = (uintptr_t)widest->origin,
                   .is_openmp = widest->flags & GW_OPENMP,
                   .is_member =
                       directive->kind == GW_ENTER_DATA && widest->flags & GW_SHARES_ORIGIN,
                   .name = widest->name,
                   .element = widest->flags & (GW_OF_FLOATS | GW_OF_DOUBLES | GW_OF_INTEGERS),
                   .creator = directive->serial};
  note_gaps(directive, group, &model);
  Mapping *mapping = present_create(directive->device, &model, block);
  for (Clause **clause = group.first; clause < group.end; clause++)
    (*clause)->mapping = mapping;
}

// The widest struct around the group whose members keep their places, or NULL.
static const Clause *room_for(const GwDirective *directive, Group group) {
  const Clause *room = NULL;
  if (!directive->has_rooms)
    return NULL;
  FOR_EACH_CLAUSE (clause, directive)
    if (clause->flags & GW_ROOM && clause->start <= group.span.start &&
        group.span.end <= end_of(clause) && (!room || clause->bytes > room->bytes))
      room = clause;
  return room;
}

// The block that an earlier member of the struct brought, or NULL.
static Block *block_of_room(const Device *device, const Clause *room) {
  FOR_EACH_MAPPING (member, device, room->start, room->bytes) {
    const Request *request = member->block ? &member->block->request : NULL;
    if (request && (uintptr_t)request->host <= room->start &&
        end_of(room) <= (uintptr_t)request->host + request->bytes)
      return member->block;
  }
  return NULL;
}

static Block *take_block(const GwDirective *directive, Group group) {
  const Clause *room = room_for(directive, group);
  Block *block = room ? block_of_room(directive->device, room) : NULL;
  if (block)
    return block;
  if (room) {
    group.widest = room;
    group.span = (Span){room->start, end_of(room)};
  }
  // Programs use what an asynchronous `create` made from other queues, without waiting.
  bool is_ordered = true;
  for (Clause **clause = group.first; clause < group.end; clause++)
    is_ordered &= directive->has_kernels || (*clause)->flags & GW_TO;
  return pool_take(directive->device, is_ordered ? directive->queue : NULL,
                   (Request){.name = group.widest->name,
                             .host = (const void *)group.span.start,
                             .bytes = group.span.end - group.span.start,
                             .skip = alignment_skip(group.widest->base, group.span.start)});
}

void mappings_create(GwDirective *directive, Clause **absent, int count) {
  if (count > 1)
    qsort((void *)absent, (size_t)count, sizeof(Clause *), compare_starts);
  for (int done = 0; done < count;) {
    Group all = overlapping(absent + done, absent + count);
    while (all.end < absent + count && joins_block(&all, *all.end))
      add_to_group(&all);
    Block *block = take_block(directive, all);
    for (Clause **next = all.first; next < all.end;) {
      Group group = overlapping(next, all.end);
      create_mapping(directive, group, block);
      next = group.end;
    }
    done = (int)(all.end - absent);
  }
}
