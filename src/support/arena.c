#include "support/arena.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_BYTES = 1 << 20, ALIGNMENT = 8 };

typedef struct Chunk {
  struct Chunk *previous;
  char bytes[];
} Chunk;

static Chunk *chunks;
static char *cursor;
static size_t room;

static char *add_chunk(size_t size) {
  Chunk *chunk = calloc(1, sizeof(Chunk) + size);
  if (!chunk) {
    fputs("error: out of memory\n", stderr);
    exit(1);
  }
  chunk->previous = chunks;
  chunks = chunk;
  return chunk->bytes;
}

void *arena_alloc(size_t size) {
#ifdef __SANITIZE_ADDRESS__
  // One allocation an object lets the sanitizer see overruns.
  return add_chunk(size);
#endif
  size = (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
  if (size > CHUNK_BYTES / 8)
    return add_chunk(size);
  if (size >= room) {
    cursor = add_chunk(CHUNK_BYTES);
    room = CHUNK_BYTES;
  }
  cursor += size;
  room -= size;
  return cursor - size;
}

void *arena_copy(const void *bytes, size_t size) {
  void *copy = arena_alloc(size);
  return size ? memcpy(copy, bytes, size) : copy;
}

char *arena_string(const char *text, size_t length) {
  char *copy = arena_alloc(length + 1);
  return length ? memcpy(copy, text, length) : copy;
}

char *vformat(const char *pattern, va_list args) {
  va_list again;
  va_copy(again, args);
  size_t size = (size_t)vsnprintf(NULL, 0, pattern, again) + 1;
  va_end(again);
  char *text = arena_alloc(size);
  vsnprintf(text, size, pattern, args);
  return text;
}

char *format(const char *pattern, ...) {
  va_list args;
  va_start(args, pattern);
  char *text = vformat(pattern, args);
  va_end(args);
  return text;
}

void arena_reset(void) {
  while (chunks) {
    Chunk *previous = chunks->previous;
    free(chunks);
    chunks = previous;
  }
  room = 0;
}
