// Fatal errors, checked allocation and settings from the environment.
#include "core/base.h"

#include "core/events.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

_Thread_local Site here;
static atomic_bool failed;

Phrase phrase(const char *pattern, ...) {
  Phrase result;
  va_list args;
  va_start(args, pattern);
  vsnprintf(result.text, sizeof result.text, pattern, args);
  va_end(args);
  return result;
}

Phrase site_phrase(Site site) {
  if (site.file)
    return phrase("%s:%d", site.file, site.line);
  return phrase("%s", site.function ? site.function : "gangway");
}

Phrase variable_phrase(const char *name) {
  return name ? phrase("'%s'", name) : phrase("the data");
}

void fail(acc_error_t code, const char *pattern, ...) {
  char message[2048];
  va_list args;
  va_start(args, pattern);
  vsnprintf(message, sizeof message, pattern, args);
  va_end(args);

  fflush(stdout);
  fprintf(stderr, "%s: error: %s\n", site_phrase(here).text, message);
  // An exit handler or another thread may fail as well.
  if (atomic_exchange(&failed, true))
    _exit(1);
  emit_error(code, message);
  exit(1);
}

bool has_failed(void) {
  return failed;
}

void *reallocate(void *memory, size_t bytes) {
  memory = reallocarray(memory, 1, max_size(bytes, 1));
  if (!memory)
    fail(acc_error_out_of_memory, "the host has no memory for %zu more bytes", bytes);
  return memory;
}

void *allocate(size_t bytes) {
  return memset(reallocate(NULL, bytes), 0, bytes);
}

void *duplicate(const void *memory, size_t bytes) {
  void *copy = reallocate(NULL, bytes);
  return bytes ? memcpy(copy, memory, bytes) : copy;
}

const char *setting_text(const char *name) {
  const char *text = getenv(name);
  return text && *text ? text : NULL;
}

long setting_number(const char *name, long fallback, long least, long most) {
  const char *text = setting_text(name);
  if (!text)
    return fallback;
  char *end;
  errno = 0;
  long value = strtol(text, &end, 10);
  if (errno || end == text || end[strspn(end, " \t\r\n")] || value < least || value > most)
    fail(acc_error_invalid_argument, "%s is '%s', but must be a number from %ld to %ld", name, text,
         least, most);
  return value;
}

size_t setting_bytes(const char *name) {
  static const char units[] = "KMG";
  const char *text = setting_text(name);
  if (!text)
    return 0;
  char *end;
  long count = strtol(text, &end, 10);
  const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
  int shift = unit ? 10 * (int)(unit - units + 1) : 0;
  end += unit != NULL;
  end += toupper((unsigned char)*end) == 'B';
  if (count < 1 || count >= LONG_MAX >> shift || end[strspn(end, " \t\r\n")])
    fail(acc_error_invalid_argument, "%s is '%s', but must be a size such as 8192 or 64MB", name,
         text);
  return (size_t)count << shift;
}
