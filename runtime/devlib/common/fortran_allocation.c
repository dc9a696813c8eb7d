// ALLOCATE, DEALLOCATE and pointer assignment in device code, where Flang has not inlined them.
#include "fortran_descriptor.h"

BEGIN_SELDOM_RUN

// The values of STAT=, as on the host.
enum { NOT_ALLOCATED = 11, ALREADY_ALLOCATED = 12, NO_MEMORY = 19 };

typedef struct {
  bool has_stat;
  const Descriptor *message;
  const char *file;
  int line;
} Statement;

static int fail(Statement statement, int status, const char *text) {
  if (!statement.has_stat)
    stop_at(statement.file, statement.line, text);
  for (int64_t i = 0; statement.message && i < statement.message->element_bytes; i++)
    statement.message->base[i] = *text ? *text++ : ' ';
  return status;
}

static int give_storage(Descriptor *data, Statement statement) {
  if (data->base && data->attribute == IS_ALLOCATABLE)
    return fail(statement, ALREADY_ALLOCATED, "the variable is allocated already");
  int64_t bytes = data->element_bytes;
  for (int k = 0; k < data->rank; k++) {
    data->dims[k].stride = bytes;
    bytes *= data->dims[k].extent;
  }
  data->base = malloc((size_t)bytes + 1);
  return data->base ? 0 : fail(statement, NO_MEMORY, "the device's heap is full");
}

static int allocate_variable(Descriptor *data, const Descriptor *source, Statement statement) {
  int status = give_storage(data, statement);
  if (status == 0 && !source)
    __gw_initialize_elements(data);
  for (int64_t i = 0; status == 0 && source && i < element_count(data); i++) {
    int64_t size = data->element_bytes;
    int64_t kept = source->element_bytes < size ? source->element_bytes : size;
    __gw_copy_element(element(data, i), element(source, i), kept, type_of(data), true);
    fill_with_blanks(element(data, i) + kept, size - kept, character_kind(data));
  }
  return status;
}

static int deallocate(Descriptor *data, Statement statement) {
  if (!data->base)
    return fail(statement, NOT_ALLOCATED, "the variable is not allocated");
  __gw_check_type(type_of(data), false, statement.file, statement.line);
  __gw_destroy_elements(data);
  free(data->base);
  data->base = NULL;
  return 0;
}

static void set_bounds(Descriptor *data, int k, int64_t lower, int64_t upper) {
  data->dims[k].lower = upper < lower ? 1 : lower;
  data->dims[k].extent = upper < lower ? 0 : upper - lower + 1;
}

static void apply_mold(Descriptor *data, const Descriptor *mold) {
  data->element_bytes = mold->element_bytes;
  data->type = mold->type;
  set_type(data, type_of(mold));
  for (int k = 0; k < mold->rank && k < data->rank; k++)
    data->dims[k] = mold->dims[k];
}

#define STATEMENT_PARAMETERS bool has_stat, const Descriptor *message, const char *file, int line
#define STATEMENT ((Statement){has_stat, message, file, line})

// An allocatable that has storage is left as it is, for the statement to refuse.
#define ALLOCATION_ROUTINES(Sort, may_change)                                                      \
  void _FortranA##Sort##SetBounds(Descriptor *data, int k, int64_t lower, int64_t upper) {         \
    if (may_change)                                                                                \
      set_bounds(data, k, lower, upper);                                                           \
  }                                                                                                \
  void _FortranA##Sort##ApplyMold(Descriptor *data, const Descriptor *mold, int rank) {            \
    (void)rank;                                                                                    \
    if (may_change)                                                                                \
      apply_mold(data, mold);                                                                      \
  }                                                                                                \
  int _FortranA##Sort##AllocateSource(Descriptor *data, const Descriptor *source,                  \
                                      STATEMENT_PARAMETERS) {                                      \
    return allocate_variable(data, source, STATEMENT);                                             \
  }                                                                                                \
  int _FortranA##Sort##Deallocate(Descriptor *data, STATEMENT_PARAMETERS) {                        \
    return deallocate(data, STATEMENT);                                                            \
  }                                                                                                \
  int _FortranA##Sort##DeallocatePolymorphic(Descriptor *data, const DerivedType *declared,        \
                                             STATEMENT_PARAMETERS) {                               \
    int status = deallocate(data, STATEMENT);                                                      \
    set_type(data, declared);                                                                      \
    return status;                                                                                 \
  }
ALLOCATION_ROUTINES(Allocatable, !data->base)
ALLOCATION_ROUTINES(Pointer, true)

int _FortranAAllocatableAllocate(Descriptor *data, int64_t *stream, STATEMENT_PARAMETERS,
                                 void *copier) {
  (void)stream, (void)copier;
  return allocate_variable(data, NULL, STATEMENT);
}

int _FortranAPointerAllocate(Descriptor *data, STATEMENT_PARAMETERS, void *copier) {
  (void)copier;
  return allocate_variable(data, NULL, STATEMENT);
}

static void take_target(Descriptor *to, const Descriptor *from) {
  to->base = from->base;
  apply_mold(to, from);
}

int _FortranAMoveAlloc(Descriptor *to, Descriptor *from, const DerivedType *declared,
                       STATEMENT_PARAMETERS) {
  if (to->base && to != from)
    deallocate(to, STATEMENT);
  take_target(to, from);
  from->base = NULL;
  if (declared)
    set_type(from, declared);
  return 0;
}

// ---- Pointers

void _FortranAPointerNullifyDerived(Descriptor *data, const DerivedType *type, int rank,
                                    int corank) {
  data->base = NULL;
  _FortranAAllocatableInitDerivedForAllocate(data, type, rank, corank);
}

void _FortranAPointerNullifyCharacter(Descriptor *data, int64_t length, int kind, int rank,
                                      int corank) {
  data->base = NULL;
  _FortranAAllocatableInitCharacterForAllocate(data, length, kind, rank, corank);
}

void _FortranAPointerNullifyIntrinsic(Descriptor *data, int category, int kind, int rank,
                                      int corank) {
  data->base = NULL;
  _FortranAAllocatableInitIntrinsicForAllocate(data, category, kind, rank, corank);
}

// How a Cray pointee gets its address.
void _FortranAPointerAssociateScalar(Descriptor *pointer, void *target) {
  pointer->base = target;
}

void _FortranAPointerAssociate(Descriptor *pointer, const Descriptor *target) {
  take_target(pointer, target);
}

static int64_t bound_at(const Descriptor *bounds, int64_t position) {
  return integer_at(element(bounds, position), bounds->element_bytes);
}

void _FortranAPointerAssociateLowerBounds(Descriptor *pointer, const Descriptor *target,
                                          const Descriptor *lower_bounds) {
  take_target(pointer, target);
  for (int k = 0; k < pointer->rank; k++)
    pointer->dims[k].lower = pointer->dims[k].extent ? bound_at(lower_bounds, k) : 1;
}

static void remap(Descriptor *pointer, const Descriptor *target, const Descriptor *bounds) {
  int64_t stride = target->rank ? target->dims[0].stride : target->element_bytes;
  pointer->base = target->base;
  for (int k = 0; k < pointer->rank; k++) {
    set_bounds(pointer, k, bound_at(bounds, 2L * k), bound_at(bounds, 2L * k + 1));
    pointer->dims[k].stride = stride;
    stride *= pointer->dims[k].extent;
  }
}

void _FortranAPointerAssociateRemapping(Descriptor *pointer, const Descriptor *target,
                                        const Descriptor *bounds, const char *file, int line) {
  (void)file, (void)line;
  apply_mold(pointer, target);
  remap(pointer, target, bounds);
}

void _FortranAPointerAssociateRemappingMonomorphic(Descriptor *pointer, const Descriptor *target,
                                                   const Descriptor *bounds, const char *file,
                                                   int line) {
  (void)file, (void)line;
  if (pointer->type != TYPE_STRUCT)
    pointer->element_bytes = target->element_bytes;
  remap(pointer, target, bounds);
}

END_SELDOM_RUN
