// Prints what kernels pass through the ring of gangway/abi/output.h. A thread empties it while they
// run, and each wait takes the rest. The ring is our own memory, so it outlives the context.
#include "device/nvidia/nvidia.h"

#include "gangway/abi/output.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <wchar.h>

enum { LEAST_BYTES = MIB, IDLE_MICROSECONDS = 2000, PATIENCE = 64, WORD = sizeof(uint64_t) };

typedef struct {
  _Atomic uint64_t consumed;
  _Alignas(128) _Atomic uint64_t words[];
} Ring;

struct Output {
  pthread_mutex_t lock;
  Ring *ring;
  uint64_t position;
  atomic_int patience; // see gpu_expects_output()
  uint64_t *record;    // a copy in one piece
  GwOutput view;       // the GPU's
  int generation;      // of the device, when that was made
};

// ---- Formatting

typedef struct {
  uint64_t *next;
  const uint64_t *end; // a word of zero
} Reader;

static uint64_t take_word(Reader *reader) {
  return reader->next < reader->end ? *reader->next++ : 0;
}

static void *take_string(Reader *reader, bool is_wide) {
  void *string = reader->next;
  size_t bytes = is_wide ? wcslen(string) * sizeof(wchar_t) : strlen(string);
  reader->next += min_size(bytes / WORD + 1, (size_t)(reader->end - reader->next));
  return string;
}

static void print_conversion(const char *text, GwConversion conversion, Reader *reader) {
  int count = conversion.takes_width + conversion.takes_precision, stars[2] = {0};
  for (int i = 0; i < count; i++)
    stars[i] = (int)take_word(reader);
#define PRINT(value)                                                                               \
  (count == 2   ? printf(text, stars[0], stars[1], value)                                          \
   : count == 1 ? printf(text, stars[0], value)                                                    \
                : printf(text, value))
  union {
    uint64_t bits;
    double real;
  } value;
  if (conversion.printed == GW_PRINTS_NOTHING)
    fputs(strcmp(text, "%%") ? text : "%", stdout);
  else if (conversion.printed >= GW_PRINTS_STRING)
    PRINT(take_string(reader, conversion.printed == GW_PRINTS_WIDE_STRING));
  else if (value.bits = take_word(reader), conversion.printed == GW_PRINTS_DOUBLE)
    PRINT(value.real);
  else if (conversion.printed == GW_PRINTS_INT)
    PRINT((int)value.bits);
  else
    PRINT(value.bits);
#undef PRINT
}

static void print_record(Reader reader) {
  char *format = take_string(&reader, false);
  flockfile(stdout);
  for (char *mark; (mark = strchr(format, '%'));) {
    fwrite(format, 1, (size_t)(mark - format), stdout);
    GwConversion conversion = gw_parse_conversion(mark + 1);
    format = (char *)conversion.end;
    char next = *format;
    *format = 0;
    print_conversion(mark, conversion, &reader);
    *format = next;
  }
  fputs(format, stdout);
  funlockfile(stdout);
}

// ---- The ring

static _Atomic uint64_t *word_at(const Output *output, uint64_t position) {
  return &output->ring->words[position & (output->view.capacity - 1)];
}

// The length of the finished record that starts there, or 0.
static uint32_t record_at(const Output *output, uint64_t position) {
  uint64_t header = *word_at(output, position);
  uint32_t words = (uint32_t)header;
  return header == gw_output_header(position, words) && words <= output->view.capacity ? words : 0;
}

static void consume(Output *output, uint32_t words) {
  for (uint32_t i = 0; i < words; i++) {
    _Atomic uint64_t *word = word_at(output, output->position++);
    output->record[i] = atomic_load_explicit(word, memory_order_relaxed);
    atomic_store_explicit(word, 0, memory_order_relaxed);
  }
  output->record[words] = 0;
  atomic_store_explicit(&output->ring->consumed, output->position, memory_order_release);
  print_record((Reader){output->record + 1, output->record + words});
}

// Takes what was in the ring at the start, and no more, since other kernels may go on printing.
// False if there was nothing.
static bool empty_ring(Output *output, bool skips_unfinished) {
  pthread_mutex_lock(&output->lock);
  uint64_t start = output->position;
  for (uint64_t at = start; at < start + output->view.capacity;) {
    uint32_t words = record_at(output, at);
    if (!words && !skips_unfinished)
      break;
    if (words) {
      output->position = at;
      consume(output, words);
    }
    at += words ? words : 1;
  }
  bool has_printed = output->position != start;
  if (has_printed) {
    fflush(stdout);
    output->patience = PATIENCE;
  }
  pthread_mutex_unlock(&output->lock);
  return has_printed;
}

void gpu_print_output(const Gpu *gpu, bool has_stopped) {
  if (gpu->output)
    empty_ring(gpu->output, has_stopped);
}

// Most code that could print does so only to report an error, and should not pay for every launch.
bool gpu_expects_output(const Gpu *gpu) {
  Output *output = gpu->output;
  if (!output || !output->patience)
    return false;
  output->patience--;
  return true;
}

static void *watch(void *output) {
  for (;;)
    if (!empty_ring(output, false))
      usleep(IDLE_MICROSECONDS);
  return NULL;
}

// The thread takes none of the program's signals.
static void start_watching(Output *output) {
  sigset_t all, usual;
  pthread_t thread;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &usual);
  int error = pthread_create(&thread, NULL, watch, output);
  pthread_sigmask(SIG_SETMASK, &usual, NULL);
  if (error)
    fail(acc_error_system, "cannot start a thread for the GPU's printf: %s", strerror(error));
  pthread_detach(thread);
}

static size_t ring_bytes(const Output *output) {
  return sizeof(Ring) + output->view.capacity * WORD;
}

static Output *create_output(void) {
  Output *output = allocate(sizeof *output);
  *output = (Output){.lock = PTHREAD_MUTEX_INITIALIZER, .generation = -1};
  size_t wanted = (size_t)setting_number("GANGWAY_PRINTF_KIB", 0, 1, 4 * MIB) * KIB;
  for (output->view.capacity = LEAST_BYTES / WORD; output->view.capacity * WORD < wanted;)
    output->view.capacity *= 2;
  output->record = reallocate(NULL, (output->view.capacity + 1) * WORD);
  output->ring =
      mmap(NULL, ring_bytes(output), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (output->ring == MAP_FAILED)
    fail(acc_error_out_of_memory, "cannot make the buffer for the GPU's printf: %s",
         strerror(errno));
  start_watching(output);
  return output;
}

static void upload(const Device *device, CUdeviceptr to, const void *from, size_t bytes) {
  CUDA(device, cuMemcpyHtoDAsync, to, from, bytes, NULL);
  CUDA(device, cuStreamSynchronize, NULL);
}

static void show_to_gpu(const Device *device, Output *output) {
  CUdeviceptr ring = 0, reserved = 0;
  empty_ring(output, true);
  CUDA(device, cuMemHostRegister, output->ring, ring_bytes(output), CU_MEMHOSTREGISTER_DEVICEMAP);
  CUDA(device, cuMemHostGetDevicePointer, &ring, output->ring, 0);
  CUDA(device, cuMemAlloc, &reserved, WORD);
  upload(device, reserved, &output->position, WORD);
  output->view.reserved = (uint64_t *)reserved;
  output->view.consumed = (uint64_t *)(ring + offsetof(Ring, consumed));
  output->view.words = (uint64_t *)(ring + offsetof(Ring, words));
  output->generation = device->generation;
}

void gpu_connect_output(const Device *device, CUdeviceptr variable) {
  Gpu *gpu = gpu_enter(device);
  if (!gpu->output)
    gpu->output = create_output();
  Output *output = gpu->output;
  if (output->generation != device->generation)
    show_to_gpu(device, output);
  output->patience = PATIENCE;
  upload(device, variable, &output->view, sizeof output->view);
}
