// The host version runs on one thread, in the host's own memory, which is given the device's input
// beforehand and restored afterwards. The program therefore goes on with the device's results.
#include "core/compare.h"

#include "core/heap.h"
#include "core/image.h"
#include "core/queue.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  Range host;
  const char *name;
  uint32_t element; // one of GW_OF_*, or 0
  char *input, *output, *saved;
} Record;

typedef struct {
  Site site;
  Ranges index;
  LIST(Record *) records;
  bool has_given_up;
} Comparison;

_Thread_local bool is_comparing;
static _Thread_local Comparison *comparison;
static bool is_wanted;
static double tolerance; // 0: by the type

static void read_settings(void) {
  is_wanted = setting_number("GANGWAY_COMPARE", 0, 0, 1);
  const char *text = setting_text("GANGWAY_TOLERANCE");
  char *end = NULL;
  tolerance = text ? strtod(text, &end) : 0;
  if (text && (*end || !(tolerance > 0)))
    fail(acc_error_invalid_argument, "GANGWAY_TOLERANCE is '%s', but must be a positive number",
         text);
}

bool comparison_is_wanted(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, read_settings);
  return is_wanted;
}

// ---- Recording

// The device's contents, with the host's value for each attached pointer.
static void download(Queue *queue, const Mapping *mapping, const Record *record, char *to) {
  const char *host = (const char *)record->host.start;
  queues_drain(queue->device);
  queue_note_work(queue);
  queue->device->kind->copy(queue, &(Copy){TO_HOST, to, device_address(mapping, host),
                                           record->host.size, 1, record->host.size});
  queue_drain(queue);
  for (const Range *pointer = ranges_ceiling(&mapping->attachments, record->host.start);
       pointer && range_end(pointer) <= range_end(&record->host);
       pointer = ranges_ceiling(&mapping->attachments, range_end(pointer)))
    memcpy(to + (pointer->start - record->host.start), (const void *)pointer->start, pointer->size);
}

static bool holds_device_pointer(const Device *device, const Record *record) {
  if (record->element)
    return false;
  for (size_t i = -record->host.start % sizeof(void *); i + sizeof(void *) <= record->host.size;
       i += sizeof(void *)) {
    void *word;
    memcpy((void *)&word, record->input + i, sizeof word);
    if (pool_find(device, word) || is_managed(word))
      return true;
  }
  return false;
}

void compare_input(Queue *queue, const Mapping *mapping, const char *name) {
  if (ranges_overlap(&comparison->index, mapping->host.start, mapping->host.size) ||
      is_read_only(mapping->host.start, NULL))
    return;
  Record *record = allocate(sizeof *record);
  *record = (Record){.host = {.start = mapping->host.start, .size = mapping->host.size},
                     .name = name ? name : mapping->name,
                     .element = mapping->element,
                     .input = allocate(mapping->host.size)};
  ranges_insert(&comparison->index, &record->host);
  list_push(&comparison->records, record);
  download(queue, mapping, record, record->input);
  comparison->has_given_up |= holds_device_pointer(queue->device, record);

  for (const Range *pointer = ranges_ceiling(&mapping->attachments, 0); pointer;
       pointer = ranges_ceiling(&mapping->attachments, range_end(pointer))) {
    const Mapping *target = present_find_pointer(queue->device, *(void **)pointer->start);
    if (target)
      compare_input(queue, target, NULL);
    else
      compare_give_up();
  }
}

void compare_give_up(void) {
  comparison->has_given_up = true;
}

// Whether the program could ever see what the device holds there.
static bool is_observable(const GwDirective *directive, const Mapping *mapping) {
  for (int i = 0; i < directive->clauses.count; i++)
    if (directive->clauses.items[i].mapping == mapping &&
        directive->clauses.items[i].flags & GW_FROM)
      return true;
  return mapping->creator != directive->serial;
}

void compare_output(const GwDirective *directive) {
  Queue *queue = directive->queue;
  comparison->site = here;
  for (int i = 0; i < comparison->records.count; i++) {
    Record *record = comparison->records.items[i];
    const Mapping *mapping =
        present_find(queue->device, (void *)record->host.start, record->host.size);
    if (!mapping || !is_observable(directive, mapping))
      continue;
    record->output = reallocate(record->output, record->host.size);
    download(queue, mapping, record, record->output);
  }
}

// ---- Judging

static double number_at(const char *bytes, size_t size) {
  union {
    float single;
    double full;
  } number;
  memcpy(&number, bytes, size);
  return size == sizeof(float) ? number.single : number.full;
}

static double larger(double a, double b) {
  return a > b ? a : b;
}

// A result near zero may come from cancelling terms as large as the rest of the array's.
static double noise_floor(const Record *record, size_t size) {
  double largest = 0;
  for (size_t i = 0; i + size <= record->host.size; i += size) {
    double value = __builtin_fabs(number_at(record->output + i, size));
    if (__builtin_isfinite(value) && memcmp(record->output + i, record->input + i, size) != 0)
      largest = larger(largest, value);
  }
  return largest / 1000;
}

static bool is_close(const Record *record, size_t offset, size_t size, double floor) {
  if (offset + size > record->host.size)
    return false;
  double device = number_at(record->output + offset, size);
  double host = number_at((const char *)record->host.start + offset, size);
  double scale = larger(larger(__builtin_fabs(device), __builtin_fabs(host)), floor);
  // In data of unknown type, a small integer looks like a tiny number.
  if (!record->element && !(scale > 1e-30))
    return false;
  double allowed = tolerance ? tolerance : size == sizeof(float) ? 1e-4 : 1e-9;
  return device == host || (__builtin_isnan(device) && __builtin_isnan(host)) ||
         (__builtin_isfinite(scale) && __builtin_fabs(device - host) <= allowed * scale);
}

static _Noreturn void report(const Record *record, size_t offset, size_t size) {
  const char *host = (const char *)record->host.start + offset;
  Phrase values = phrase("at byte %zu", offset);
  if (size > 1)
    values =
        phrase("at element %zu: %.*g on the device, %.*g on the host", offset / size, (int)size * 2,
               number_at(record->output + offset, size), (int)size * 2, number_at(host, size));
  here = comparison->site;
  fail(acc_error_execution, "the device and the host disagree after this construct: %s differs %s",
       variable_phrase(record->name).text, values.text);
}

static void judge(const Record *record) {
  size_t size = record->element == GW_OF_FLOATS ? 4 : record->element == GW_OF_DOUBLES ? 8 : 1;
  double floor = size > 1 ? noise_floor(record, size) : 0;
  for (size_t i = 0; i < record->host.size; i++) {
    if (record->output[i] == ((const char *)record->host.start)[i])
      continue;
    bool agrees = size > 1 ? is_close(record, i - i % size, size, floor)
                           : !record->element && (is_close(record, i - i % 8, 8, 0) ||
                                                  is_close(record, i - i % 4, 4, 0));
    if (!agrees)
      report(record, i - i % size, size);
  }
}

static void discard(void) {
  for (int i = 0; i < comparison->records.count; i++) {
    Record *record = comparison->records.items[i];
    free(record->input);
    free(record->output);
    free(record->saved);
    free(record);
  }
  free((void *)comparison->records.items);
  free(comparison);
  comparison = NULL;
}

// ---- The calls around a construct's two versions

EXPORT int32_t __gw_runs_gpu_version(void) {
  if (!__gw_is_target(GW_TARGET_GPU))
    return false;
  is_comparing = comparison_is_wanted();
  if (is_comparing)
    comparison = allocate(sizeof *comparison);
  return true;
}

static void note_skipped(Site site) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static LIST(Site) noted;
  pthread_mutex_lock(&lock);
  bool is_new = true;
  for (int i = 0; i < noted.count; i++)
    is_new &= noted.items[i].file != site.file || noted.items[i].line != site.line;
  if (is_new) {
    list_push(&noted, site);
    fprintf(stderr,
            "%s: note: not compared, since it uses memory that has no separate copy on the host\n",
            site_phrase(site).text);
  }
  pthread_mutex_unlock(&lock);
}

EXPORT int32_t __gw_runs_cpu_version(void) {
  if (!is_comparing)
    return __gw_is_target(GW_TARGET_CPU);
  is_comparing = false;
  if (comparison->has_given_up) {
    note_skipped(comparison->site);
    discard();
    return false;
  }
  queues_wait(device_current(), GW_ALL_QUEUES, NULL, acc_async_sync);
  for (int i = 0; i < comparison->records.count; i++) {
    Record *record = comparison->records.items[i];
    record->saved = duplicate((void *)record->host.start, record->host.size);
    memcpy((void *)record->host.start, record->input, record->host.size);
  }
  running_on = acc_device_host;
  return true;
}

EXPORT void __gw_end_cpu_version(void) {
  if (!comparison)
    return;
  running_on = acc_device_none;
  for (int i = 0; i < comparison->records.count; i++) {
    const Record *record = comparison->records.items[i];
    if (record->output)
      judge(record);
    memcpy((void *)record->host.start, record->saved, record->host.size);
  }
  discard();
}
