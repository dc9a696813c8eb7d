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
  char *origin; // the object of which `base` is a member or an element; else `base`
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
  bool is_counted, is_attached, is_in_slot, is_whole_mapping;
  void *initial_value; // for GW_INITIAL_VALUE

  // What kernels must reach from `address`, if no mapping serves; see views.c.
  Span viewed;
  bool fills_view; // with the host's data, where none is present
  bool is_in_view;
} Clause;

#define FOR_EACH_CLAUSE(clause, directive)                                                         \
  for (Clause *clause = (directive)->clauses.items;                                                \
       clause && clause < (directive)->clauses.items + (directive)->clauses.count; clause++)

static inline uintptr_t end_of(const Clause *clause) {
  return clause->start + clause->bytes;
}

typedef struct View View;

struct GwDirective {
  GwDirectiveKind kind;
  Site site;
  uint64_t serial;
  Device *device;
  Queue *queue; // NULL if there is nothing to do
  bool has_kernels, has_rooms, is_entered, has_launched, must_drain;
  bool is_exclusive; // it keeps the device's lock to its end, so other threads never see its data
  bool reaches_host; // its kernels may print, or touch memory that the host can
  int stray_count;

  // From here on, the memory may be an earlier directive's.
  LIST(Clause) clauses;
  LIST(Bound) bounds;
  LIST(View *) views;
  Stray strays[MAX_STRAYS];
};

// Starts a directive `here`. Needs no lock; `device` is open, or NULL to do nothing.
GwDirective *directive_begin(GwDirectiveKind kind, Device *device, int64_t async);
// Its bounds are those that the directive gets next.
Clause *directive_add_clause(GwDirective *directive, uint32_t flags, const char *name, void *base,
                             size_t bytes, void **pointer);
// Carries out the clauses, and those that the kernels need for their globals. Needs no lock.
void directive_enter(GwDirective *directive, GwKernel *const *kernels, int kernel_count);
void directive_free(GwDirective *directive);
// Enters and ends a directive of one clause, and returns the device address.
void *directive_run(GwDirectiveKind kind, Device *device, int64_t async, uint32_t flags,
                    const void *host, size_t bytes);

// Turns each row of a pointer-to-pointer section into a clause, and finds every clause's span.
void sections_measure(GwDirective *directive);
Shape section_shape(const GwDirective *directive, const Clause *clause);
// Copies the clause's section, as far as its mapping holds it.
void section_copy(GwDirective *directive, const Clause *clause, Direction direction);

// Gives memory to clauses whose sections are absent, which it sorts.
void mappings_create(GwDirective *directive, Clause **absent, int count);

// Decide what becomes of the clauses that the compiler added: before and after absent data is made.
void implicit_prepare(GwDirective *directive);
void implicit_resolve(GwDirective *directive);
// Last, gives pointers the addresses of the sections that were inferred for them.
void implicit_share_addresses(GwDirective *directive);
// The device address for a pointer in no clause, which is the pointer itself if none is known.
void *implicit_pointer(GwDirective *directive, void *host, const char *name, bool is_indexed);

// Make the views that clauses ask for, and after the kernels give back what they changed.
void views_enter(GwDirective *directive);
void views_exit(GwDirective *directive);
// Where a view holds that byte of the host's, or NULL.
char *views_address(const GwDirective *directive, const void *host);

// The part of the span around `anchor` that the host can read.
Span readable_part(Span span, uintptr_t anchor);

// Whether the program has CUDA Fortran's variables, whose addresses are the device's already. A
// clause on one then does nothing.
extern atomic_bool has_device_variables;
void pass_device_variables(GwDirective *directive);

void clauses_enter(GwDirective *directive);
void clauses_exit(GwDirective *directive);
void clauses_update(GwDirective *directive);
void clauses_use_device(GwDirective *directive);

// A GwLaunch with the values of its operands. params[0] is for the runtime to set.
typedef struct {
  GwKernel *kernel;
  int line;
  uint32_t flags;
  int64_t blocks, lanes, rows, shared_bytes, scratch_bytes;
  void **params;
  const uint16_t *sizes;
  Extents extents;
} LaunchRequest;
// Needs no lock.
void launch_kernel(GwDirective *directive, const LaunchRequest *request);
// Has the directive copy the globals of the kernel that are not wholly present.
void globals_add_clauses(GwDirective *directive, GwKernel *kernel);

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
