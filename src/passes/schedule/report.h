// What -Minfo says about loops.
#ifndef GANGWAY_PASSES_SCHEDULE_REPORT_H
#define GANGWAY_PASSES_SCHEDULE_REPORT_H

#include "ir/op.h"

// Adds a phrase to what will be said of the loop. `notes` maps loops to text.
void add_note(Map *notes, const Op *loop, const char *phrase);
// One remark for each loop of a scheduled region.
void report_schedule(const Op *region, const Map *notes);

#endif
