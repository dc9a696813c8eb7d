// See fortran.h.
#include "target/fortran.h"

#include "support/arena.h"
#include "support/text.h"

#include <string.h>

// By the start of the routine's name. The first row that fits counts.
static const struct {
  const char *prefixes, *deed;
} deeds[] = {
    {"ioOutputDerivedType ioOutputNamelist", "write a namelist, or by a type's own procedure"},
    {"ioInput ioBeginExternalListInput ioBeginExternalFormattedInput ioBeginInternalListInput "
     "ioBeginInternalFormattedInput",
     "READ"},
    {"io", "do this input or output: it can only write, to the terminal or a string"},
    {"Random Irand Rand Srand", "use Fortran's random numbers; cuRAND has some for devices"},
    {"SystemClock CpuTime DateAndTime Etime Dsecnds Secnds Time", "read the host's clocks"},
    {"GetCommand ArgumentCount GetEnv GetCwd GetPID Hostnm Execute Pause Sleep Signal",
     "reach the operating system"},
    {"Finalize", "run a FINAL procedure"},
    {"Get Set Support fe", "use the floating-point environment"},
};

static bool starts_with_any(const char *name, const char *prefixes) {
  for (size_t length; *prefixes; prefixes += length + (prefixes[length] == ' ')) {
    length = strcspn(prefixes, " ");
    if (!strncmp(name, prefixes, length))
      return true;
  }
  return false;
}

const char *fortran_problem(const char *routine) {
  const char *name = routine + strnlen(routine, strlen("_FortranA"));
  if (ends_with(name, "10") || ends_with(name, "16"))
    return "device code cannot apply this intrinsic to a kind above 8";
  for (int i = 0; i < COUNT_OF(deeds); i++)
    if (starts_with_any(name, deeds[i].prefixes))
      return format("device code cannot %s", deeds[i].deed);
  return "device code cannot run this statement, which needs the host's Fortran library";
}
