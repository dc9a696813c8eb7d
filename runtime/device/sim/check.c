// GANGWAY_CHECK. Each byte of device memory knows who wrote it last, and each word knows its last
// reader and writer in the running kernel. Two accesses by different threads conflict unless a
// barrier came between them; since every gang runs the code outside gang loops, a write that
// changes nothing conflicts with nothing.
#include "device/sim/sim.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { WORD = 4, MAX_WATCHED = 16 };

typedef enum { NEVER_WRITTEN, SAME_AS_HOST, DEVICES_OWN } Origin;

typedef struct {
  uint32_t time;
  uint32_t thread : 30; // in the whole kernel
  uint32_t byte : 2;    // within the word
  const char *where;
} Access;

typedef struct {
  Access read, write;
} Word;

struct Shadow {
  uint8_t *origins;
  Word *words;
};

bool is_checking;

// Time moves on at each kernel and barrier.
static uint32_t now, kernel_start, block_start, block_barrier;
// In a hand-written kernel, an atomic shows its block what came before the last fence.
static uint32_t last_fence, acquired;
static uint32_t warp_barriers[MAX_BLOCK_THREADS], fences[MAX_BLOCK_THREADS];

// A store that conflicts if it turns out to change the memory.
static struct {
  const Region *region;
  const char *address, *where;
  size_t bytes;
  char before[MAX_WATCHED];
  Access other;
  bool other_wrote;
} watched;

static size_t word_count(const Region *region) {
  return region->range.size / WORD + 1;
}

static size_t shadow_bytes(const Region *region) {
  return word_count(region) * (sizeof(Word) + WORD);
}

// Only the pages that describe memory in use are ever touched.
void check_create(Region *region) {
  Word *words = mmap(NULL, shadow_bytes(region), PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (words == MAP_FAILED)
    fail(acc_error_out_of_memory, "GANGWAY_CHECK has no memory to watch %s",
         region_phrase(region).text);
  region->shadow =
      duplicate(&(Shadow){(uint8_t *)(words + word_count(region)), words}, sizeof(Shadow));
}

void check_destroy(Region *region) {
  if (region->shadow)
    munmap(region->shadow->words, shadow_bytes(region));
  free(region->shadow);
}

static size_t offset_in(const Region *region, const char *address) {
  return (uintptr_t)address - region->range.start;
}

void check_transfer(Region *region, const char *address, size_t bytes, const void *host,
                    bool is_read) {
  if (!region || !region->shadow)
    return;
  size_t offset = offset_in(region, address);
  uint8_t *origins = region->shadow->origins + offset;
  bool is_mirror = region->request.host && host == (const char *)region->request.host + offset;
  if (!is_read)
    memset(origins, is_mirror ? SAME_AS_HOST : DEVICES_OWN, bytes);
  for (size_t i = 0; is_read && is_mirror && i < bytes; i++)
    if (origins[i] != NEVER_WRITTEN)
      origins[i] = SAME_AS_HOST;
}

static _Noreturn void report(const Region *region, const char *address, const char *where,
                             const char *action, const char *problem) {
  if (region == running.checked_shared)
    fail_in_kernel(where, phrase("it %s shared memory, which %s", action, problem).text);
  fail_in_kernel(where, phrase("it %s offset %zu of %s, which %s", action,
                               offset_in(region, address), region_phrase(region).text, problem)
                            .text);
}

static _Noreturn void report_conflict(const Region *region, const char *address, const char *where,
                                      bool writes, Access other, bool other_wrote) {
  bool has_threads = is_hand_written(running.launch);
  report(region, address, where, writes ? "writes" : "reads",
         phrase("another %s %s at %s, %s", has_threads ? "thread" : "iteration",
                other_wrote ? "writes" : "reads", other.where ? other.where : "an unknown line",
                has_threads ? "with no barrier between them" : "so the loop is not independent")
             .text);
}

static void judge_watched(void) {
  if (watched.region && memcmp(watched.before, watched.address, watched.bytes) != 0)
    report_conflict(watched.region, watched.address, watched.where, true, watched.other,
                    watched.other_wrote);
  watched.region = NULL;
}

static bool conflicts(const Region *region, Access earlier, Access access) {
  if (earlier.time < (region == running.checked_shared ? block_start : kernel_start) ||
      earlier.time < acquired || earlier.thread == access.thread || earlier.byte != access.byte ||
      earlier.time < fences[running.thread])
    return false;
  if (earlier.thread / MAX_BLOCK_THREADS != access.thread / MAX_BLOCK_THREADS)
    return true;
  bool same_warp = earlier.thread / running.warp_size == access.thread / running.warp_size;
  return earlier.time >= block_barrier &&
         !(same_warp && earlier.time < warp_barriers[running.thread]);
}

static void check_conflicts(Region *region, const char *address, size_t bytes, bool writes,
                            const char *where) {
  size_t offset = offset_in(region, address);
  Word *word = &region->shadow->words[offset / WORD];
  Access access = {now, (uint32_t)running.block * MAX_BLOCK_THREADS + (uint32_t)running.thread,
                   offset % WORD, where};
  bool after_write = conflicts(region, word->write, access);
  if (!writes && after_write)
    report_conflict(region, address, where, false, word->write, true);
  if (writes && (after_write || conflicts(region, word->read, access))) {
    watched = (__typeof__(watched)){region,     address,
                                    where,      min_size(bytes, MAX_WATCHED),
                                    {0},        after_write ? word->write : word->read,
                                    after_write};
    memcpy(watched.before, address, watched.bytes);
  }
  // Another thread's read is kept in preference, since this one may write next.
  if (writes)
    word->write = access;
  else if (!conflicts(region, word->read, access))
    word->read = access;
}

static void check_value(const Region *region, const char *address, size_t bytes,
                        const char *where) {
  size_t offset = offset_in(region, address), unwritten = 0;
  const uint8_t *origins = region->shadow->origins + offset;
  for (size_t i = 0; i < bytes; i++) {
    unwritten += origins[i] == NEVER_WRITTEN;
    if (origins[i] == SAME_AS_HOST &&
        address[i] != ((const char *)region->request.host)[offset + i])
      report(region, address, where, "reads", "the host has changed since it was last copied");
  }
  // A struct's padding is never written.
  if (bytes && unwritten == bytes)
    report(region, address, where, "reads", "nothing has written on the device");
}

void check_access(Region *region, const char *address, size_t bytes, AccessKind kind,
                  const char *where) {
  judge_watched();
  if (kind == LOAD)
    check_value(region, address, bytes, where);
  else
    memset(region->shadow->origins + offset_in(region, address), DEVICES_OWN, bytes);
  if (kind != ATOMIC)
    check_conflicts(region, address, bytes, kind == STORE, where);
  else if (is_hand_written(running.launch))
    acquired = last_fence;
}

void check_begin_kernel(void) {
  const Region *shared = running.checked_shared;
  kernel_start = ++now;
  if (shared)
    memset(shared->shadow->origins, NEVER_WRITTEN, shared->range.size);
}

void check_begin_block(void) {
  const Region *shared = running.checked_shared;
  if (!shared)
    return;
  judge_watched();
  block_start = ++now;
  acquired = 0;
  memset(shared->shadow->origins + offset_in(shared, (const char *)running.shared.start),
         NEVER_WRITTEN, running.shared.size);
}

void check_end_kernel(void) {
  judge_watched();
}

void check_barrier(void) {
  block_barrier = ++now;
}

void check_warp_barrier(int thread) {
  warp_barriers[thread] = ++now;
}

void check_fence(void) {
  last_fence = fences[running.thread] = ++now;
}
