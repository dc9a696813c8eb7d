// The compiler's memory. Everything is allocated from one arena and lives until arena_reset(), so
// no caller frees anything. Running out of memory ends the process with a message.
#ifndef GANGWAY_SUPPORT_ARENA_H
#define GANGWAY_SUPPORT_ARENA_H

#include <stdarg.h>
#include <stddef.h>

// Returns zeroed memory.
void *arena_alloc(size_t size);
void *arena_copy(const void *bytes, size_t size);
char *arena_string(const char *text, size_t length);
char *format(const char *pattern, ...) __attribute__((format(printf, 1, 2)));
char *vformat(const char *pattern, va_list args) __attribute__((format(printf, 1, 0)));
void arena_reset(void);

#define NEW(T) ((T *)arena_alloc(sizeof(T)))
#define NEW_ARRAY(T, count) ((T *)arena_alloc(sizeof(T) * (size_t)(count)))
#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

#endif
