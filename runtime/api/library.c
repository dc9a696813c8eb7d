// The host's side of the headers that Gangway gives C++: the parallel algorithms, and nvc's
// questions about a thread's place.
#include "core/device.h"
#include "core/heap.h"
#include "core/threads.h"
#include "device/host/host.h"

#pragma GCC visibility push(default)
#include "stdpar/gangway_stdpar/runtime.h"
#pragma GCC visibility pop

#include <stdlib.h>

int __gw_lib_uses_gpu(void) {
  return __gw_is_target(GW_TARGET_GPU);
}

int __gw_lib_cores(void) {
  return running_on || device_selected()->kind == &host_kind ? 1 : team_size();
}

void __gw_lib_run_parts(GwGangFunction *function, long parts, void *arguments) {
  __gw_run_gangs(function, parts, arguments, "<execution>", 0, "a parallel algorithm");
}

void *__gw_lib_allocate(size_t bytes) {
  return __gw_lib_uses_gpu() ? acc_malloc(bytes) : reallocarray(NULL, 1, bytes);
}

void __gw_lib_free(void *memory) {
  if (__gw_lib_uses_gpu())
    acc_free(memory);
  else
    free(memory);
}

void __gw_lib_download(void *host, const void *device, size_t bytes) {
  acc_memcpy_from_device(host, (void *)device, bytes);
}

long __gw_lib_resident_threads(void) {
  return __gw_resident_threads();
}

int __gw_lib_is_out_of_reach(const void *address) {
  return address && __gw_lib_uses_gpu() && !is_managed(address) && __gw_is_absent(address);
}

static char *span_end(const GwSpan *span) {
  return (char *)span->start + span->bytes;
}

static int compare_spans(const void *a, const void *b) {
  uintptr_t left = (uintptr_t)((const GwSpan *)a)->start,
            right = (uintptr_t)((const GwSpan *)b)->start;
  return (left > right) - (left < right);
}

// Ranges of one array must stay one array on the device.
static int join_spans(GwSpan *spans, int count) {
  qsort(spans, (size_t)count, sizeof *spans, compare_spans);
  int joined = 0;
  for (int i = 0; i < count; i++) {
    GwSpan *last = joined ? &spans[joined - 1] : NULL;
    if (last && (char *)spans[i].start < span_end(last)) {
      last->bytes = max_size(last->bytes, (size_t)(span_end(&spans[i]) - (char *)last->start));
      last->is_written |= spans[i].is_written;
    } else {
      spans[joined++] = spans[i];
    }
  }
  return joined;
}

static void require_whole(const GwSpan *span) {
  if (!acc_is_present(span->start, 1) || acc_is_present(span->start, span->bytes))
    return;
  enter_routine("a parallel algorithm");
  fail(acc_error_partly_present, "only some of its range, the %zu bytes at %p, is present",
       span->bytes, span->start);
}

int __gw_lib_stage(GwSpan *spans, int count) {
  int absent = 0;
  for (int i = 0; i < count && __gw_lib_uses_gpu(); i++) {
    if (!spans[i].bytes || is_managed(spans[i].start))
      continue;
    if (__gw_is_absent(spans[i].start))
      spans[absent++] = spans[i];
    else
      require_whole(&spans[i]);
  }
  absent = join_spans(spans, absent);
  for (int i = 0; i < absent; i++)
    acc_copyin(spans[i].start, spans[i].bytes);
  return absent;
}

void __gw_lib_unstage(const GwSpan *spans, int count) {
  for (int i = 0; i < count; i++)
    (spans[i].is_written ? acc_copyout : acc_delete)(spans[i].start, spans[i].bytes);
}

// Each of the host's threads is one lane of its gang. The compiler answers for the lanes of a loop.
EXPORT int __gw_lib_block(void) {
  return (int)running_gang;
}

EXPORT int __gw_lib_row(void) {
  return 0;
}

EXPORT int __gw_lib_lane(void) {
  return 0;
}
