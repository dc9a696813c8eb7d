// A team of host threads, for the multicore device and for large copies.
#ifndef GANGWAY_CORE_THREADS_H
#define GANGWAY_CORE_THREADS_H

#include <stdint.h>

// Each thread gets a copy with the signal to start, and so need not fetch another cache line.
typedef struct {
  uintptr_t words[4];
} TeamContext;

typedef void TeamFunction(int member, int members, const TeamContext *context);

// ACC_NUM_CORES, or else the processors that the process may use.
int team_size(void);
// Calls `function` on up to `members` threads, the caller among them, and waits for all.
void team_run(TeamFunction *function, TeamContext context, int members);
// The same as a parallel region of libomp's, which the program must have.
void team_run_on_libomp(TeamFunction *function, TeamContext context, int members);

#endif
