// Child processes, and what a fatal signal must undo.
#include "support/process.h"

#include "support/arena.h"
#include "support/diag.h"
#include "support/files.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_CHILDREN = 16 };
static volatile pid_t children[MAX_CHILDREN];
static const char *volatile unfinished_output;
static bool echo_commands;

void remove_if_interrupted(const char *path) {
  unfinished_output = path;
}

void process_set_verbose(bool verbose) {
  echo_commands = verbose;
}

void strings_append(Strings *list, Strings more) {
  VEC_FOR_EACH (string, more)
    vec_push(list, string);
}

static void replace_child(pid_t old, pid_t new) {
  for (int i = 0; i < MAX_CHILDREN; i++) {
    if (children[i] == old) {
      children[i] = new;
      return;
    }
  }
}

// Clang, Flang and the linkers remove their own partial output on SIGTERM.
static void stop_child(pid_t child) {
  if (child && kill(child, SIGTERM) == 0)
    waitpid(child, NULL, 0);
  replace_child(child, 0);
}

static void stop_children(void) {
  for (int i = 0; i < MAX_CHILDREN; i++)
    stop_child(children[i]);
}

static void clean_up_and_die(int number) {
  stop_children();
  temp_remove();
  struct stat status;
  if (unfinished_output && lstat(unfinished_output, &status) == 0 && S_ISREG(status.st_mode))
    unlink(unfinished_output);
  static const char stopped[] = "gangway: error: interrupted\n";
  static const char crashed[] = "gangway: error: the compiler crashed; this is a bug in Gangway\n";
  if (number == SIGSEGV || number == SIGABRT || number == SIGBUS || number == SIGILL)
    (void)!write(STDERR_FILENO, crashed, sizeof crashed - 1);
  else
    (void)!write(STDERR_FILENO, stopped, sizeof stopped - 1);
  raise(number);
}

void process_handle_signals(void) {
  static const int fatal[] = {SIGINT,  SIGTERM, SIGHUP, SIGQUIT, SIGPIPE,
                              SIGSEGV, SIGABRT, SIGBUS, SIGILL};
  for (int i = 0; i < COUNT_OF(fatal); i++) {
    // Leave alone what nohup ignores and what a sanitizer handles.
    struct sigaction action;
    if (sigaction(fatal[i], NULL, &action) != 0 || action.sa_handler != SIG_DFL)
      continue;
    action = (struct sigaction){.sa_handler = clean_up_and_die, .sa_flags = (int)SA_RESETHAND};
    sigfillset(&action.sa_mask);
    sigaction(fatal[i], &action, NULL);
  }
  // A write past `ulimit -f` then fails like one to a full disk.
  signal(SIGXFSZ, SIG_IGN);
}

// Clang's -v quotes in the same way, and CMake reads the link line in that form.
static void echo(const Command *command) {
  VEC_FOR_EACH (argument, command->arguments) {
    bool plain = argument[0] && !strpbrk(argument, " \t\n\"'\\$`*?;&|<>()");
    fputs(plain ? " " : " \"", stderr);
    for (const char *c = argument; *c; c++)
      fprintf(stderr, "%s%c", strchr("\"\\$`", *c) ? "\\" : "", *c);
    fputs(plain ? "" : "\"", stderr);
  }
  fputc('\n', stderr);
}

static void redirect(posix_spawn_file_actions_t *actions, int stream, const char *path) {
  int mode = stream == STDIN_FILENO ? O_RDONLY : O_WRONLY | O_CREAT | O_TRUNC;
  if (path)
    posix_spawn_file_actions_addopen(actions, stream, path, mode, 0666);
}

// Before glibc 2.29, a child can only inherit its folder.
static int spawn_in(const char *directory, pid_t *pid, const posix_spawn_file_actions_t *actions,
                    char **argv) {
  int here = directory ? open(".", O_PATH | O_CLOEXEC) : -1;
  int error = directory && (here < 0 || chdir(directory) != 0)
                  ? errno
                  : posix_spawnp(pid, argv[0], actions, NULL, argv, environ);
  if (here >= 0) {
    error = fchdir(here) == 0 ? error : errno;
    close(here);
  }
  return error;
}

// `input` is a descriptor for standard input, or -1.
static bool spawn(Command *command, int input) {
  if (echo_commands)
    echo(command);
  char **argv = NEW_ARRAY(char *, command->arguments.count + 1);
  memcpy((void *)argv, (const void *)command->arguments.items,
         (size_t)command->arguments.count * sizeof *argv);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (input >= 0)
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
  redirect(&actions, STDIN_FILENO, command->input);
  redirect(&actions, STDOUT_FILENO, command->output);
  redirect(&actions, STDERR_FILENO, command->errors);
  process_handle_signals();
  fflush(NULL);
  int error = spawn_in(command->directory, &command->pid, &actions, argv);
  posix_spawn_file_actions_destroy(&actions);
  if (error == 0) {
    replace_child(0, command->pid);
    return true;
  }
  command->pid = 0;
  diag_error(NO_LOC, "cannot run '%s': %s", argv[0], strerror(error));
  if (error == ENOENT)
    diag_note(NO_LOC, "Gangway needs LLVM 22's clang, flang and MLIR tools; install them, or set "
                      "GANGWAY_LLVM to the folder that holds their bin/");
  return false;
}

bool command_start(Command *command) {
  return spawn(command, -1);
}

// A socket, because writing to one whose reader has died need not raise a signal.
bool command_start_early(Command *command) {
  static bool stops_at_exit;
  if (!stops_at_exit)
    stops_at_exit = atexit(stop_children) == 0;
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
    diag_error(NO_LOC, "cannot run '%s': %s", command->arguments.items[0], strerror(errno));
    return false;
  }
  command->channel = ends[1];
  bool started = spawn(command, ends[0]);
  close(ends[0]);
  return started;
}

// If the program has stopped reading, its exit status will tell.
void command_feed(const Command *command, const void *bytes, size_t size) {
  for (size_t done = 0; command->pid && done < size;) {
    ssize_t sent = send(command->channel, (const char *)bytes + done, size - done, MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR)
      return;
    done += sent > 0 ? (size_t)sent : 0;
  }
}

void command_end_input(Command *command) {
  if (command->channel)
    close(command->channel);
  command->channel = 0;
}

void command_cancel(Command *command) {
  stop_child(command->pid);
  command->pid = 0;
  command_end_input(command);
}

int command_wait(Command *command) {
  command_end_input(command);
  if (!command->pid)
    return -1;
  int status = 0;
  pid_t waited;
  do
    waited = waitpid(command->pid, &status, 0);
  while (waited < 0 && errno == EINTR);
  replace_child(command->pid, 0);
  command->pid = 0;
  if (waited >= 0 && WIFEXITED(status))
    return WEXITSTATUS(status);
  diag_error(NO_LOC, "'%s' stopped: %s", command->arguments.items[0],
             waited < 0 ? strerror(errno) : strsignal(WTERMSIG(status)));
  return -1;
}

int command_run(Command *command) {
  return command_start(command) ? command_wait(command) : -1;
}
