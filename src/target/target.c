// The table of targets. Objects name a target by its place here, so new ones go last.
#include "target/target.h"

static const Target *const table[] = {&nvptx_target, &sim_target, &cpu_target};

Targets targets_for(uint32_t devices) {
  Targets targets = {0};
  for (int i = 0; i < COUNT_OF(table); i++)
    if (table[i]->devices & devices)
      vec_push(&targets, table[i]);
  return targets;
}

Targets all_targets(void) {
  return targets_for(UINT32_MAX);
}

const char *routine_symbol(const Target *target, const char *routine) {
  return format("%s.routine_for_%s", routine, target->link_name);
}
