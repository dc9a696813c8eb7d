// GANGWAY_PROFILE and GANGWAY_TRACE. Each launch and copy is waited for before and after, so that
// the host's clock times it alone. Totals are kept by source line and variable.
#include "tools/tools.h"

#include "core/clock.h"
#include "core/queue.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Copies are worth a note when they repeat this often, add up to this much, and move each byte this
// many times.
enum { MANY_REPEATS = 8, MANY_BYTES = MIB, MANY_TIMES = 4, MOST_ADDRESSES = 1 << 16 };

typedef enum { KERNEL, UPLOAD, DOWNLOAD } Activity;
static const char *const activity_names[] = {"kernel", "upload", "download"};

typedef struct {
  Range key; // a hash of what follows
  Activity activity;
  char *file, *name;
  int line;
  uint64_t count, bytes, nanoseconds;
  Ranges addresses; // of the host's, that have been copied
  uint64_t repeats, new_addresses, new_bytes;
} Total;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Ranges index_of_totals;
static LIST(Total *) totals;
static FILE *trace;
static const char *trace_path;
static bool prints_table;
static uint64_t origin;
static _Thread_local uint64_t started_at;

static uint64_t hash_text(uint64_t hash, const char *text) {
  do
    hash = (hash ^ (unsigned char)*text) * 0x100000001b3;
  while (*text++);
  return hash;
}

// The strings are copied, since their library may be unloaded before the report.
static Total *total_for(Activity activity, const char *file, int line, const char *name) {
  uint64_t hash = hash_text(hash_text((uint64_t)line * 4 + activity, file), name) / 2;
  Total *total = (Total *)ranges_overlap(&index_of_totals, hash, 1);
  if (total)
    return total;
  total = allocate(sizeof *total);
  *total = (Total){.key = {.start = hash, .size = 1},
                   .activity = activity,
                   .file = duplicate(file, strlen(file) + 1),
                   .name = duplicate(name, strlen(name) + 1),
                   .line = line};
  ranges_insert(&index_of_totals, &total->key);
  list_push(&totals, total);
  return total;
}

static void write_json_text(const char *text) {
  for (; *text; text++)
    if (*text == '"' || *text == '\\' || (unsigned char)*text < ' ')
      fprintf(trace, "\\u%04x", *text);
    else
      fputc(*text, trace);
}

// In Chrome's trace event format, with a track for each queue.
static void write_event(const Total *total, const acc_callback_info *general, size_t bytes,
                        uint64_t end) {
  fprintf(trace, ",\n{\"ph\":\"X\",\"cat\":\"%s\",\"name\":\"%s ", activity_names[total->activity],
          activity_names[total->activity]);
  write_json_text(total->name);
  fprintf(trace, "\",\"pid\":%d,\"tid\":%td,\"ts\":%.3f,\"dur\":%.3f,\"args\":{\"source\":\"",
          general->device_number + 1, general->async - acc_async_sync + 1,
          (double)(started_at - origin) / 1e3, (double)(end - started_at) / 1e3);
  write_json_text(total->file);
  fprintf(trace, ":%d\",\"bytes\":%zu,\"async\":%td}}", total->line, bytes, general->async);
}

// A line may copy many rows, or two arrays by turns.
static void note_address(Total *total, uintptr_t address, size_t bytes) {
  if (ranges_overlap(&total->addresses, address, 1)) {
    total->repeats++;
    return;
  }
  total->new_bytes += bytes;
  if (total->new_addresses++ >= MOST_ADDRESSES)
    return;
  Range *seen = allocate(sizeof *seen);
  *seen = (Range){.start = address, .size = 1};
  ranges_insert(&total->addresses, seen);
}

// These events come while the thread holds the device's lock.
static void drain(const acc_callback_info *general) {
  if (general->device_type != acc_device_nvidia && general->device_type != acc_device_sim)
    return;
  const DeviceKind *kind = general->device_type == acc_device_sim ? &sim_kind : &nvidia_kind;
  queue_drain(queue_get(device_get(kind, general->device_number), general->async));
}

static void on_start(acc_callback_info *general, acc_event_info *info, acc_api_info *api) {
  (void)info, (void)api;
  drain(general);
  started_at = clock_nanoseconds();
}

static void on_end(acc_callback_info *general, acc_event_info *info, acc_api_info *api) {
  (void)api;
  drain(general);
  uint64_t end = clock_nanoseconds();
  Activity activity = general->event_type == acc_ev_enqueue_launch_end   ? KERNEL
                      : general->event_type == acc_ev_enqueue_upload_end ? UPLOAD
                                                                         : DOWNLOAD;
  const char *name =
      activity == KERNEL ? info->launch_event.kernel_name : info->data_event.var_name;
  const char *file = general->src_file ? general->src_file : general->func_name;
  size_t bytes = activity == KERNEL ? 0 : info->data_event.bytes;

  pthread_mutex_lock(&lock);
  Total *total = total_for(activity, file ? file : "", general->line_no, name ? name : "");
  total->count++;
  total->bytes += bytes;
  total->nanoseconds += end - started_at;
  if (activity != KERNEL && info->data_event.parent_construct != acc_construct_update)
    note_address(total, (uintptr_t)info->data_event.host_ptr, bytes);
  if (trace)
    write_event(total, general, bytes, end);
  pthread_mutex_unlock(&lock);
}

static int compare_totals(const void *a, const void *b) {
  const Total *left = *(const Total *const *)a, *right = *(const Total *const *)b;
  int order = strcmp(left->file, right->file);
  if (!order)
    order = left->line != right->line ? left->line - right->line
                                      : (int)left->activity - (int)right->activity;
  return order ? order : strcmp(left->name, right->name);
}

static Phrase place_of(const Total *total) {
  return total->line ? phrase("%s:%d", total->file, total->line) : phrase("%s", total->file);
}

static void print_table(void) {
  int width = (int)strlen("source");
  if (totals.count)
    qsort((void *)totals.items, (size_t)totals.count, sizeof(Total *), compare_totals);
  for (int i = 0; i < totals.count; i++)
    width = (int)max_size((size_t)width, strlen(place_of(totals.items[i]).text));
  fflush(stdout);
  fprintf(stderr, "Gangway profile\n%-*s  %-8s %10s %12s %14s  %s\n", width, "source", "what",
          "count", "time (ms)", "bytes", "name");
  for (int i = 0; i < totals.count; i++) {
    const Total *total = totals.items[i];
    fprintf(stderr, "%-*s  %-8s %10" PRIu64 " %12.3f %14s  %s\n", width, place_of(total).text,
            activity_names[total->activity], total->count, (double)total->nanoseconds / 1e6,
            total->activity == KERNEL ? "" : phrase("%" PRIu64, total->bytes).text, total->name);
  }
  for (int i = 0; i < totals.count; i++) {
    const Total *total = totals.items[i];
    if (total->repeats >= MANY_REPEATS && total->bytes >= MANY_BYTES &&
        total->bytes >= MANY_TIMES * total->new_bytes)
      fprintf(
          stderr,
          "%s: note: %s is copied to the %s again and again (%" PRIu64 " times, %.1f MB); a data "
          "region around the loop would keep it on the device\n",
          place_of(total).text, variable_phrase(*total->name ? total->name : NULL).text,
          total->activity == UPLOAD ? "device" : "host", total->count, (double)total->bytes / 1e6);
  }
}

static void on_exit_event(acc_callback_info *general, acc_event_info *info, acc_api_info *api) {
  (void)general, (void)info, (void)api;
  pthread_mutex_lock(&lock);
  if (prints_table)
    print_table();
  if (trace) {
    bool has_error = fputs("\n]\n", trace) < 0 || ferror(trace);
    if (fclose(trace) || has_error)
      fprintf(stderr, "gangway: error: cannot write the trace to %s\n", trace_path);
    trace = NULL;
  }
  pthread_mutex_unlock(&lock);
}

// "%p" in the name stands for the process, so that the ranks of a job do not share a file.
static void open_trace(const char *name) {
  const char *mark = strstr(name, "%p");
  char *path = NULL;
  if ((mark ? asprintf(&path, "%.*s%d%s", (int)(mark - name), name, getpid(), mark + 2)
            : asprintf(&path, "%s", name)) < 0 ||
      !(trace = fopen(path, "we")))
    fail(acc_error_system, "cannot write the trace to %s: %s", name, strerror(errno));
  trace_path = path;
  fputs("[{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":1,\"args\":{\"name\":\"device 0\"}}",
        trace);
}

void profile_start(void) {
  const char *trace_name = setting_text("GANGWAY_TRACE");
  prints_table =
      setting_number("GANGWAY_PROFILE", 0, 0, 1) || setting_number("NV_ACC_TIME", 0, 0, 1);
  if (!prints_table && !trace_name)
    return;
  if (trace_name)
    open_trace(trace_name);
  origin = clock_nanoseconds();
  for (acc_event_t event = acc_ev_enqueue_launch_start; event < acc_ev_wait_start; event += 2) {
    acc_callback_register(event, on_start, acc_reg);
    acc_callback_register(event + 1, on_end, acc_reg);
  }
  acc_callback_register(acc_ev_runtime_shutdown, on_exit_event, acc_reg);
}
