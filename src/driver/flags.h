// The table of flags, from which the command line is parsed and the help and manual are written.
#ifndef GANGWAY_DRIVER_FLAGS_H
#define GANGWAY_DRIVER_FLAGS_H

#include "driver/options.h"

typedef struct Flag Flag;

typedef struct {
  const Flag *flag;
  Strings words;     // as the user wrote them
  const char *value; // what stands for the <placeholder>, or ""
} Match;

typedef void FlagAction(Options *options, const Match *match);

struct Flag {
  // Spellings, separated by "|". "-c" stands alone, "-std=<name>" has its value joined to it, and
  // "-I <dir>" has it joined or in the next word. The longest that fits wins. NULL for a heading.
  const char *usage;
  const char *help;
  FlagAction *action;
  size_t number; // for the action: an offset in Options, a set of bits or a stage
  const char *text;
  bool is_list; // values are separated by commas, and each is looked up as a flag of its own
};

// Ends with a row that has no help.
extern const Flag flags[];

Strings split_at(const char *text, char separator);
// The spellings of a row.
Strings flag_spellings(const Flag *flag);
// Applies flags as if they stood on the command line.
void apply_arguments(Options *options, Strings arguments);

// `style` is "text", "man" or "markdown".
bool print_help(const char *program, const char *style);

#endif
