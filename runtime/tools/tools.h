// The tools that the environment can turn on. They are clients of acc_prof.h, like any other.
#ifndef GANGWAY_TOOLS_TOOLS_H
#define GANGWAY_TOOLS_TOOLS_H

void notify_start(void);
void profile_start(void);

#endif
