// What an acc.loop's clauses ask for, and turning it into scf loops.
#ifndef GANGWAY_PASSES_ACC_LOOPS_H
#define GANGWAY_PASSES_ACC_LOOPS_H

#include "dialect/acc/acc.h"

typedef enum { LOOP_SEQ, LOOP_AUTO, LOOP_INDEPENDENT } LoopMode;

// Whether the construct runs on one thread: `serial`, or all three sizes 1.
bool is_serial_construct(const Op *construct);
// LOOP_SEQ for any loop in such a construct, in a seq routine or in host code.
LoopMode loop_mode(const Op *loop, AccDeviceType device);
// A set of Level.
int loop_levels(const Op *loop, AccDeviceType device);

// For a loop of host code: plain scf.for loops.
void lower_host_loop(Op *loop);
void lower_device_loop(Op *loop, AccDeviceType device);

#endif
