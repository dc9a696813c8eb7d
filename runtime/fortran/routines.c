// The routines of the openacc module that take descriptors. Interfaces.cmake declares them.
#include "fortran/arguments.h"

#include "core/base.h"
#include "openacc.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static _Noreturn void refuse(const char *routine, const char *cause) {
  fail(acc_error_invalid_data_section, "%s: %s", routine, cause);
}

static size_t whole_size(Argument *data, const char *routine) {
  size_t bytes = data->elem_len;
  int has_gaps = 0;
  for (int k = 0; k < data->rank; k++) {
    if (data->dim[k].extent < 0)
      refuse(routine, "an assumed-size array needs a count of bytes");
    has_gaps |= data->dim[k].extent > 1 && data->dim[k].sm != (CFI_index_t)bytes;
    bytes *= (size_t)data->dim[k].extent;
  }
  if (has_gaps && bytes)
    refuse(routine, "the array is not contiguous");
  return bytes;
}

static size_t count_of(Argument *count, const char *routine) {
  int64_t bytes = -1;
  if (count->rank == 0 && count->type == CFI_type_int32_t)
    bytes = *(const int32_t *)count->base_addr;
  else if (count->rank == 0 && count->type == CFI_type_int64_t)
    bytes = *(const int64_t *)count->base_addr;
  if (bytes < 0)
    refuse(routine, "the count of bytes must be an integer of kind 4 or 8 that is not negative");
  return (size_t)bytes;
}

#define DATA_ROUTINE(name)                                                                         \
  EXPORT void __gw_fortran_##name##_whole(Argument *data) {                                        \
    acc_##name(data->base_addr, whole_size(data, "acc_" #name));                                   \
  }                                                                                                \
  EXPORT void __gw_fortran_##name##_bytes(Argument *data, Argument *bytes) {                       \
    acc_##name(data->base_addr, count_of(bytes, "acc_" #name));                                    \
  }                                                                                                \
  EXPORT void __gw_fortran_##name##_async_whole(Argument *data, int async) {                       \
    acc_##name##_async(data->base_addr, whole_size(data, "acc_" #name "_async"), async);           \
  }                                                                                                \
  EXPORT void __gw_fortran_##name##_async_bytes(Argument *data, Argument *bytes, int async) {      \
    acc_##name##_async(data->base_addr, count_of(bytes, "acc_" #name "_async"), async);            \
  }

DATA_ROUTINE(copyin)
DATA_ROUTINE(create)
DATA_ROUTINE(copyout)
DATA_ROUTINE(copyout_finalize)
DATA_ROUTINE(delete)
DATA_ROUTINE(delete_finalize)
DATA_ROUTINE(update_device)
DATA_ROUTINE(update_self)

EXPORT int __gw_fortran_is_present_whole(Argument *data) {
  return acc_is_present(data->base_addr, whole_size(data, "acc_is_present")) != 0;
}

EXPORT int __gw_fortran_is_present_bytes(Argument *data, Argument *bytes) {
  return acc_is_present(data->base_addr, count_of(bytes, "acc_is_present")) != 0;
}

EXPORT void *__gw_fortran_malloc(Argument *bytes) {
  return acc_malloc(count_of(bytes, "acc_malloc"));
}

EXPORT void __gw_fortran_free_device(Argument *device) {
  acc_free(address_in(device));
}

EXPORT void *__gw_fortran_hostptr(Argument *device) {
  return acc_hostptr(address_in(device));
}

EXPORT void __gw_fortran_assign_address(void **to, void *from) {
  *to = from;
}

// c_devloc
EXPORT void *__gw_fortran_address(Argument *variable) {
  return variable->base_addr;
}

EXPORT void __gw_fortran_map_data(Argument *data, Argument *device, Argument *bytes) {
  acc_map_data(data->base_addr, address_in(device), count_of(bytes, "acc_map_data"));
}

EXPORT void __gw_fortran_unmap_data(Argument *data) {
  acc_unmap_data(data->base_addr);
}

EXPORT void *__gw_fortran_deviceptr(Argument *data) {
  return acc_deviceptr(data->base_addr);
}

#define MEMCPY_ROUTINE(name, to_address, from_address)                                             \
  EXPORT void __gw_fortran_##name(Argument *to, Argument *from, Argument *bytes) {                 \
    acc_##name(to_address, from_address, count_of(bytes, "acc_" #name));                           \
  }                                                                                                \
  EXPORT void __gw_fortran_##name##_async(Argument *to, Argument *from, Argument *bytes,           \
                                          int async) {                                             \
    acc_##name##_async(to_address, from_address, count_of(bytes, "acc_" #name "_async"), async);   \
  }

MEMCPY_ROUTINE(memcpy_to_device, address_in(to), from->base_addr)
MEMCPY_ROUTINE(memcpy_from_device, to->base_addr, address_in(from))
MEMCPY_ROUTINE(memcpy_device, address_in(to), address_in(from))

EXPORT void __gw_fortran_memcpy_d2d(Argument *to, Argument *from, Argument *bytes, int to_number,
                                    int from_number) {
  acc_memcpy_d2d(to->base_addr, from->base_addr, count_of(bytes, "acc_memcpy_d2d"), to_number,
                 from_number);
}

EXPORT void __gw_fortran_memcpy_d2d_async(Argument *to, Argument *from, Argument *bytes,
                                          int to_number, int from_number, int async) {
  acc_memcpy_d2d_async(to->base_addr, from->base_addr, count_of(bytes, "acc_memcpy_d2d_async"),
                       to_number, from_number, async);
}

EXPORT void __gw_fortran_get_property_string(int number, int type, int property, Argument *string) {
  const char *text =
      acc_get_property_string(number, (acc_device_t)type, (acc_device_property_t)property);
  memset(string->base_addr, ' ', string->elem_len);
  if (text)
    memcpy(string->base_addr, text, strnlen(text, string->elem_len));
}

// With a negative `number`, on the current device.
static int wait_for_any(int count, Argument *handles, int number) {
  int *queues = allocate((size_t)(count > 0 ? count : 1) * sizeof *queues);
  for (int i = 0; i < count; i++) // the low bytes of an integer come first
    memcpy(&queues[i], (char *)handles->base_addr + i * (handles->rank ? handles->dim[0].sm : 0),
           sizeof *queues);
  int index = number < 0 ? acc_wait_any(count, queues) : acc_wait_any_device(count, queues, number);
  free(queues);
  return index < 0 ? index : index + 1;
}

EXPORT int __gw_fortran_wait_any(int count, Argument *handles) {
  return wait_for_any(count, handles, -1);
}

EXPORT int __gw_fortran_wait_any_device(int count, Argument *handles, int number) {
  return wait_for_any(count, handles, number);
}

// ---- What compiled code asks around a construct

static void *separate_copy(void *host) {
  void *device = acc_deviceptr(host);
  return device == host ? NULL : device;
}

EXPORT bool __gw_fortran_is_given(Argument *variable) {
  return variable != NULL;
}

// An integer or a logical, as the device would find it.
EXPORT int64_t __gw_fortran_current_value(void *variable, size_t bytes) {
  int64_t value = 0;
  void *device = separate_copy(variable);
  if (device) {
    acc_wait_all();
    acc_memcpy_from_device(&value, device, bytes);
  } else {
    memcpy(&value, variable, bytes);
  }
  return value;
}

// Gives the pointer the descriptor that a construct left, and its copy on the device too. A target
// that the construct found through a descriptor there still has the device's address.
EXPORT void __gw_fortran_associate(CFI_cdesc_t *pointer, CFI_cdesc_t *left, size_t bytes) {
  void *host = acc_hostptr(left->base_addr), *copy = separate_copy(pointer);
  left->base_addr = host ? host : left->base_addr;
  memcpy(pointer, left, bytes);
  if (!copy)
    return;
  void *device = separate_copy(left->base_addr);
  left->base_addr = device ? device : left->base_addr;
  acc_memcpy_to_device(copy, left, bytes);
}

EXPORT void __gw_fortran_require_absent(void *data, const char *need) {
  if (separate_copy(data))
    fail(acc_error_present,
         "%s, but it is on the device; allocate it before it goes there, or name it in 'declare "
         "create'",
         need);
}

// ---- Large automatic arrays

EXPORT void *__gw_fortran_allocate(size_t bytes) {
  void *memory = malloc(bytes);
  if (!memory)
    fail(acc_error_system, "no memory for an automatic array of %zu bytes", bytes);
  return memory;
}

EXPORT void __gw_fortran_free(void *memory) {
  free(memory);
}
