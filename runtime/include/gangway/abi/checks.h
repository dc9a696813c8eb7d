// The checks that flags add to a program. Each object file holds its own copy of their code.
#ifndef GANGWAY_ABI_CHECKS_H
#define GANGWAY_ABI_CHECKS_H

#include <stdint.h>

#define SUBSCRIPT_CHECK "__gw_check_subscript"
#define START_TRAPS "__gw_start_traps"

// Stops the program if the triplet selects anything outside the dimension. An `extent` below zero
// has no end.
void __gw_check_subscript(int64_t first, int64_t last, int64_t step, int64_t lower, int64_t extent,
                          const char *file, int32_t line, const char *subject);

// `traps` is a set of <fenv.h>'s exceptions.
void __gw_start_traps(int32_t traps);

#endif
