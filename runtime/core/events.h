// Reports what the runtime does to the callbacks of acc_prof.h.
#ifndef GANGWAY_CORE_EVENTS_H
#define GANGWAY_CORE_EVENTS_H

#include "core/device.h"

extern atomic_bool events_wanted;

// Loads the tools that the environment asks for, once.
void events_start(void);

// `queue` may be NULL. The caller fills in what is particular to the event.
void event_dispatch(acc_event_t event, const Device *device, const Queue *queue,
                    acc_event_info *info);
void emit_error(acc_error_t code, const char *message);

static inline void emit(acc_event_t event, const Device *device, const Queue *queue) {
  if (events_wanted)
    event_dispatch(event, device, queue,
                   &(acc_event_info){.other_event.valid_bytes = sizeof(acc_other_event_info)});
}

static inline acc_event_info data_event(const char *name, size_t bytes, const void *host,
                                        const void *device) {
  return (acc_event_info){.data_event = {.valid_bytes = sizeof(acc_data_event_info),
                                         .var_name = name,
                                         .bytes = bytes,
                                         .host_ptr = host,
                                         .device_ptr = device}};
}

static inline acc_event_info launch_event(const char *name, size_t gangs, size_t workers,
                                          size_t lanes) {
  return (acc_event_info){.launch_event = {.valid_bytes = sizeof(acc_launch_event_info),
                                           .kernel_name = name,
                                           .num_gangs = gangs,
                                           .num_workers = workers,
                                           .vector_length = lanes}};
}

static inline void emit_with(acc_event_t event, const Device *device, const Queue *queue,
                             acc_event_info *info) {
  if (events_wanted)
    event_dispatch(event, device, queue, info);
}

#endif
