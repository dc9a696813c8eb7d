// Assignment between arrays of any strides, of which one at least is on a device.
#include "fortran/cuda/core/cuda.h"

#include <stdlib.h>
#include <string.h>

typedef CFI_CDESC_T(CFI_MAX_RANK) AnyRank;

static size_t element_count(Argument *array) {
  size_t count = 1;
  for (int k = 0; k < array->rank; k++) {
    if (array->dim[k].extent < 0)
      fail(acc_error_invalid_data_section, "the host cannot copy all of an assumed-size array");
    count *= (size_t)array->dim[k].extent;
  }
  return count;
}

ptrdiff_t contiguous_bytes(Argument *array) {
  ptrdiff_t bytes = (ptrdiff_t)array->elem_len;
  for (int k = 0; k < array->rank; k++) {
    if (array->dim[k].extent != 1 && array->dim[k].sm != bytes && array->dim[k].extent && bytes)
      return -1;
    bytes = array->dim[k].extent < 0 ? PTRDIFF_MAX : bytes * array->dim[k].extent;
  }
  return bytes;
}

// An array of the model's shape, with no gaps.
static Argument *packed_like(AnyRank *room, Argument *model, void *address) {
  CFI_cdesc_t *packed = memcpy(room, model, sizeof *model + model->rank * sizeof(CFI_dim_t));
  CFI_index_t stride = (CFI_index_t)model->elem_len;
  for (int k = 0; k < model->rank; stride *= model->dim[k++].extent)
    packed->dim[k].sm = stride;
  packed->base_addr = address;
  return packed;
}

// ---- Arrays of one shape

typedef struct {
  size_t count;
  ptrdiff_t to_step, from_step;
} Axis;

static void copy_axes(Rows rows, const Axis *axes, int count) {
  if (!count) {
    copy_rows(rows, NULL);
    return;
  }
  Axis outer = axes[count - 1];
  for (size_t i = 0; i < outer.count; i++, rows.to += outer.to_step, rows.from += outer.from_step)
    copy_axes(rows, axes, count - 1);
}

// Dimensions that follow on in both arrays are one, and the longest that can be is copied as rows.
static void copy_array(Argument *to, Argument *from) {
  Axis axes[CFI_MAX_RANK + 1] = {{to->elem_len, 1, 1}}, *last = axes;
  for (int k = 0; k < to->rank; k++) {
    Axis axis = {(size_t)to->dim[k].extent, to->dim[k].sm, from->dim[k].sm};
    if (axis.count == 1 || (axis.to_step == last->to_step * (ptrdiff_t)last->count &&
                            axis.from_step == last->from_step * (ptrdiff_t)last->count))
      last->count *= axis.count;
    else
      *++last = axis;
  }
  Rows rows = one_row(to->base_addr, from->base_addr, axes[0].count);
  Axis *longest = NULL;
  for (Axis *axis = axes + 1; axis <= last; axis++)
    if (axis->to_step >= (ptrdiff_t)rows.bytes && axis->from_step >= (ptrdiff_t)rows.bytes &&
        (!longest || axis->count > longest->count))
      longest = axis;
  if (longest) {
    rows = (Rows){rows.to,
                  rows.from,
                  rows.bytes,
                  longest->count,
                  (size_t)longest->to_step,
                  (size_t)longest->from_step};
    *longest = *last--;
  }
  copy_axes(rows, axes + 1, (int)(last - axes));
}

static Span span_of(Argument *array) {
  Span span = {(uintptr_t)array->base_addr, (uintptr_t)array->base_addr + array->elem_len};
  for (int k = 0; k < array->rank; k++) {
    ptrdiff_t reach = (array->dim[k].extent - 1) * array->dim[k].sm;
    *(reach < 0 ? &span.start : &span.end) += (uintptr_t)reach;
  }
  return span;
}

static bool may_overlap(Argument *a, Argument *b) {
  return span_of(a).start < span_of(b).end && span_of(b).start < span_of(a).end;
}

static Argument *temporary_like(AnyRank *room, Argument *model) {
  size_t bytes = element_count(model) * model->elem_len;
  return packed_like(room, model, __gw_cuda_local(NULL, bytes, GW_DEVICE_MEMORY, "a temporary"));
}

static void copy_safely(Argument *to, Argument *from) {
  if (!may_overlap(to, from)) {
    copy_array(to, from);
    return;
  }
  AnyRank room;
  Argument *temporary = temporary_like(&room, from);
  copy_array(temporary, from);
  copy_array(to, temporary);
  __gw_cuda_release(temporary->base_addr);
}

// ---- The other cases

static void spread(Argument *to, Argument *scalar) {
  char *value = reallocate(NULL, scalar->elem_len);
  copy_rows(one_row(value, scalar->base_addr, scalar->elem_len), NULL);
  AnyRank room;
  Argument *packed = contiguous_bytes(to) < 0 ? temporary_like(&room, to) : to;
  fill(packed->base_addr, value, to->elem_len, element_count(to), NULL);
  free(value);
  if (packed == to)
    return;
  copy_array(to, packed);
  __gw_cuda_release(packed->base_addr);
}

static void assign_strings(Argument *to, Argument *from) {
  size_t count = element_count(from), common = min_size(to->elem_len, from->elem_len);
  char *given = reallocate(NULL, count * from->elem_len + 1),
       *fitted = reallocate(NULL, count * to->elem_len);
  AnyRank rooms[2];
  __gw_cuda_assign(packed_like(&rooms[0], from, given), from);
  memset(fitted, ' ', count * to->elem_len);
  for (size_t i = 0; i < count; i++)
    memcpy(fitted + i * to->elem_len, given + i * from->elem_len, common);
  rooms[0].elem_len = to->elem_len;
  __gw_cuda_assign(to, packed_like(&rooms[1], (Argument *)&rooms[0], fitted));
  free(given);
  free(fitted);
}

static bool have_same_shape(Argument *a, Argument *b) {
  for (int k = 0; k < a->rank; k++)
    if (a->dim[k].extent != b->dim[k].extent)
      return false;
  return true;
}

EXPORT void __gw_cuda_assign(const void *target, const void *source) {
  Argument *to = target, *from = source;
  if (!element_count(to) || !to->elem_len)
    return;
  if (!to->base_addr || (!from->base_addr && from->elem_len))
    fail(acc_error_invalid_null_pointer, "the %s side of the assignment is not allocated",
         to->base_addr ? "right" : "left");
  if (to->elem_len != from->elem_len && to->type == CFI_type_char)
    assign_strings(to, from);
  else if (to->elem_len != from->elem_len || (from->rank && !have_same_shape(to, from)))
    fail(acc_error_invalid_data_section, "the two sides of the assignment differ in shape");
  else if (to->rank && !from->rank)
    spread(to, from);
  else
    copy_safely(to, from);
}

// ---- What the host uses in place of a device array

// Makes the descriptor that of a copy on the host.
EXPORT void __gw_cuda_stage(CFI_cdesc_t *array) {
  if (!array->base_addr)
    return;
  AnyRank room;
  void *memory = reallocate(NULL, element_count(array) * array->elem_len + 1);
  Argument *copy = packed_like(&room, array, memory);
  __gw_cuda_assign(copy, array);
  memcpy(array, copy, sizeof *copy + copy->rank * sizeof(CFI_dim_t));
}

EXPORT void __gw_cuda_unstage(Argument *copy, Argument *array, int32_t is_written) {
  if (is_written && copy->base_addr)
    __gw_cuda_assign(array, copy);
  free(copy->base_addr);
}

EXPORT void __gw_cuda_require_contiguous(Argument *array, const char *name) {
  if (array && array->base_addr && contiguous_bytes(array) < 0)
    fail(acc_error_invalid_data_section,
         "the device array %s has gaps, so it can only be passed to an argument of assumed shape",
         variable_phrase(name).text);
}
