// GANGWAY_COMPARE: while a construct runs on the device, records the data that it can reach, so
// that its host version can then be run on the same input. The caller holds the device's lock.
#ifndef GANGWAY_CORE_COMPARE_H
#define GANGWAY_CORE_COMPARE_H

#include "core/directive.h"

// Whether the calling thread is in the device version of a construct that will be compared.
extern _Thread_local bool is_comparing;

bool comparison_is_wanted(void);

// The construct is about to use that mapping, and those that its pointers are attached to.
void compare_input(Queue *queue, const Mapping *mapping, const char *name);
// The host could not repeat the construct, since it uses memory that has no host copy.
void compare_give_up(void);
// The directive's kernels have all been queued.
void compare_output(const GwDirective *directive);

#endif
