// A directive in progress, and its data clauses. The API's data routines are directives with one
// clause.
#ifndef GANGWAY_CORE_DIRECTIVE_H
#define GANGWAY_CORE_DIRECTIVE_H

#include "core/present.h"

typedef struct {
  int64_t lower, count, stride;
  bool is_indirect;
} Bound;

typedef struct {
  uint32_t flags;
  const char *name;
  char *base;
  size_t element_bytes;
  void **pointer;
  size_t pointer_bytes;
  int first_bound, rank; // among the directive's bounds

  // The span that covers the section.
  uintptr_t start;
  size_t bytes;

  Mapping *mapping;
  Block *copy; // memory outside the present table
  char *address;
  bool is_counted, is_attached, is_in_slot;
} Clause;

struct GwDirective {
  GwDirectiveKind kind;
  Site site;
  uint64_t serial;
  Device *device;
  Queue *queue; // NULL if there is nothing to do
  LIST(Clause) clauses;
  LIST(Bound) bounds;
  bool is_entered, has_launched, must_drain;
  bool reaches_host; // its kernels may print, or touch memory that the host can
  Stray strays[MAX_STRAYS];
  int stray_count;
};

// As __gw_begin() does, for `here`. Needs no lock; `device` is open, or NULL to do nothing.
GwDirective *directive_begin(GwDirectiveKind kind, Device *device, int64_t async);
void directive_free(GwDirective *directive);
// Enters and ends a directive of one clause, and returns the device address.
void *directive_run(GwDirectiveKind kind, Device *device, int64_t async, uint32_t flags,
                    const void *host, size_t bytes);

// Turns each row of a pointer-to-pointer section into a clause, and finds every clause's span.
void sections_measure(GwDirective *directive);
// Copies the clause's section, as far as its mapping holds it.
void section_copy(GwDirective *directive, const Clause *clause, Direction direction);

void clauses_enter(GwDirective *directive);
void clauses_exit(GwDirective *directive);
void clauses_update(GwDirective *directive);
void clauses_use_device(GwDirective *directive);

// Puts the variables of reductions where both sides reach them; and after the wait, takes them
// back.
void results_enter(GwDirective *directive);
void results_exit(GwDirective *directive);

// `declare` directives for globals. These take their own lock.
extern atomic_int declaration_count;
void declarations_add(GwDirective *directive);
void declarations_apply(Device *device);
// Undoes those of the shared library that holds that address.
void declarations_drop(const void *address);

#endif
