// Fibers: stacks that one thread switches between by hand. swapcontext() would make a system call
// on every switch, and a kernel switches at every barrier.
#ifndef GANGWAY_DEVICE_SIM_FIBER_H
#define GANGWAY_DEVICE_SIM_FIBER_H

// Returns a context that calls `function`, which must never return, on the stack below `top`.
void *fiber_create(char *top, void (*function)(void));
// Stores the running context in `from`, and resumes `to`.
void fiber_switch(void **from, void *to);

#endif
