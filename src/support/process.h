// Running other programs, always from an argument vector and never through a shell.
#ifndef GANGWAY_SUPPORT_PROCESS_H
#define GANGWAY_SUPPORT_PROCESS_H

#include "support/vec.h"

#include <stdbool.h>
#include <sys/types.h>

// `Command command = {0};` is an empty one.
typedef struct {
  Strings arguments;     // the first is the program
  const char *input;     // the file for standard input, or NULL to share ours
  const char *output;    // likewise for standard output
  const char *errors;    // likewise for standard error
  const char *directory; // where it runs, or NULL for here
  pid_t pid;
  int channel; // to its standard input, after command_start_early(); else 0
} Command;

#define command_add(command, ...)                                                                  \
  strings_append(&(command)->arguments,                                                            \
                 (Strings){(const char *[]){__VA_ARGS__},                                          \
                           sizeof((const char *[]){__VA_ARGS__}) / sizeof(const char *), 0})
#define command_add_all(command, strings) strings_append(&(command)->arguments, strings)
void strings_append(Strings *list, Strings more);

// Returns the exit status, or -1 after reporting that the program is missing or was killed. A
// status above 0 is not reported: the program has said why, and the caller decides what it means.
int command_run(Command *command);

// The two halves of command_run(), to run several programs at once.
bool command_start(Command *command);
int command_wait(Command *command);

// Starts a program before its standard input is ready, so that it loads while we work. Waiting for
// it ends the input. One that is not waited for must be cancelled, or it is when we exit.
bool command_start_early(Command *command);
void command_feed(const Command *command, const void *bytes, size_t size);
void command_end_input(Command *command);
void command_cancel(Command *command);

// Whether to print each command as it starts (-v).
void process_set_verbose(bool verbose);

// From now on a fatal signal stops the children and removes the temporary files first.
void process_handle_signals(void);
// It also removes this regular file, which is being written; NULL for none.
void remove_if_interrupted(const char *path);

#endif
