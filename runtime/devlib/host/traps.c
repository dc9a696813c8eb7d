// -Ktrap. Threads that start later inherit the traps.
#include "gangway/abi/checks.h"

#include <fenv.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static void say(const char *text) {
  (void)!write(STDERR_FILENO, text, strlen(text));
}

// On return the instruction runs again, and ends the program where a debugger or a core shows it.
static void name_cause(int number, siginfo_t *info, void *context) {
  (void)number, (void)context;
  static const char *const causes[] = {[FPE_INTDIV] = "integer division by zero",
                                       [FPE_FLTDIV] = "floating-point division by zero",
                                       [FPE_FLTOVF] = "floating-point overflow",
                                       [FPE_FLTUND] = "floating-point underflow",
                                       [FPE_FLTRES] = "inexact floating-point result",
                                       [FPE_FLTINV] = "invalid floating-point operation"};
  if (info->si_code <= 0 || info->si_code > FPE_FLTINV || !causes[info->si_code]) {
    raise(SIGFPE);
    return;
  }
  say("gangway: error: ");
  say(causes[info->si_code]);
  say("\n");
}

void __gw_start_traps(int32_t traps) {
  feclearexcept(traps);
  if (feenableexcept(traps) == -1)
    say("gangway: warning: this processor cannot trap floating-point exceptions\n");
  struct sigaction action;
  if (sigaction(SIGFPE, NULL, &action) != 0 || action.sa_handler != SIG_DFL)
    return;
  action =
      (struct sigaction){.sa_sigaction = name_cause, .sa_flags = (int)(SA_SIGINFO | SA_RESETHAND)};
  sigaction(SIGFPE, &action, NULL);
}
