// The streams and memory of a libcuda.so.1 without a GPU. Work on pinned memory is put off for as
// long as CUDA allows, and other host memory is handled as the real driver does.
#include "mock_cuda.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

typedef struct Work {
  struct Work *next;
  long number;
  void (*function)(void *);
  void *to;
  const void *from;
  size_t bytes;
  CUstream other;
  long until;
} Work;

struct CUstream_st {
  Work *first, *last;
  CUstream older;
};
struct CUevent_st {
  CUstream stream;
  long number;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct CUstream_st default_stream;
static CUstream newest_stream = &default_stream;
static long last_number;
static struct {
  const char *start, *end;
} pinned[64];
static int pinned_count;

int mock_waits;

static bool is_pinned(const char *host) {
  for (int i = 0; i < pinned_count; i++)
    if (host >= pinned[i].start && host < pinned[i].end)
      return true;
  return false;
}

static CUresult add(CUstream stream, Work work) {
  if (mock_status())
    return mock_status();
  stream = stream ? stream : &default_stream;
  pthread_mutex_lock(&lock);
  work.number = ++last_number;
  Work *added = memcpy(malloc(sizeof work), &work, sizeof work);
  *(stream->first ? &stream->last->next : &stream->first) = added;
  stream->last = added;
  pthread_mutex_unlock(&lock);
  return 0;
}

static void run(CUstream stream, long until) {
  stream = stream ? stream : &default_stream;
  for (Work *work; (work = stream->first) && work->number <= until; free(work)) {
    stream->first = work->next;
    if (work->function)
      work->function(work->to);
    else if (work->bytes)
      memcpy(work->to, work->from, work->bytes);
    else if (work->until)
      run(work->other, work->until);
  }
}

CUresult cuEventSynchronize(CUevent event) {
  pthread_mutex_lock(&lock);
  run(event->stream, event->number);
  pthread_mutex_unlock(&lock);
  return mock_status();
}
CUresult cuStreamSynchronize(CUstream stream) {
  mock_waits++;
  return cuEventSynchronize(&(struct CUevent_st){stream, __LONG_MAX__});
}
CUresult cuStreamQuery(CUstream stream) {
  return (stream ? stream : &default_stream)->first ? CUDA_ERROR_NOT_READY : 0;
}
CUresult cuCtxSynchronize(void) {
  for (CUstream stream = newest_stream; stream; stream = stream->older)
    cuStreamSynchronize(stream);
  return mock_status();
}
CUresult cuLaunchHostFunc(CUstream stream, void (*function)(void *), void *argument) {
  return add(stream, (Work){.function = function, .to = argument});
}
CUresult cuEventRecord(CUevent event, CUstream stream) {
  pthread_mutex_lock(&lock);
  *event = (struct CUevent_st){stream, last_number};
  pthread_mutex_unlock(&lock);
  return 0;
}
CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
  (void)flags;
  return add(stream, (Work){.other = event->stream, .until = event->number});
}
CUresult cuMemcpyDtoDAsync_v2(void *to, void *from, size_t bytes, CUstream stream) {
  return add(stream, (Work){.to = to, .from = from, .bytes = bytes});
}
CUresult cuMemcpyHtoDAsync_v2(void *to, void *from, size_t bytes, CUstream stream) {
  if (is_pinned(from))
    return cuMemcpyDtoDAsync_v2(to, from, bytes, stream);
  void *staged = memcpy(malloc(bytes), from, bytes);
  cuMemcpyDtoDAsync_v2(to, staged, bytes, stream);
  return add(stream, (Work){.function = free, .to = staged});
}
CUresult cuMemcpyDtoHAsync_v2(void *to, void *from, size_t bytes, CUstream stream) {
  cuMemcpyDtoDAsync_v2(to, from, bytes, stream);
  return is_pinned(to) ? 0 : cuStreamSynchronize(stream);
}
CUresult cuMemHostAlloc(char **memory, size_t bytes, unsigned flags) {
  (void)flags;
  pinned[pinned_count].start = *memory = malloc(bytes);
  pinned[pinned_count++].end = *memory + bytes;
  return 0;
}
CUresult cuMemAlloc_v2(void **memory, size_t bytes) {
  *memory = malloc(bytes);
  return mock_status();
}
CUresult cuMemFree_v2(void *memory) {
  free(memory);
  return mock_status();
}
CUresult cuMemHostGetDevicePointer_v2(void **device, void *host, unsigned flags) {
  (void)flags;
  *device = host;
  return 0;
}
CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
  (void)flags;
  *stream = calloc(1, sizeof **stream);
  (*stream)->older = newest_stream;
  newest_stream = *stream;
  return 0;
}
CUresult cuEventCreate(CUevent *event, unsigned flags) {
  (void)flags;
  *event = calloc(1, sizeof **event);
  return 0;
}

// The test links every other function to this one.
CUresult succeed(void) {
  return 0;
}
