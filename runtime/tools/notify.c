// NV_ACC_NOTIFY: a line on standard error for each event that the bits of its value select.
#include "tools/tools.h"

#include "core/base.h"

#include <stdio.h>

enum { LAUNCHES = 1, COPIES = 2, REGIONS = 4, WAITS = 8, ALLOCATIONS = 16 };

static const struct {
  int bit;
  acc_event_t event;
  const char *action;
} notices[] = {
    {LAUNCHES, acc_ev_enqueue_launch_start, "launch kernel"},
    {COPIES, acc_ev_enqueue_upload_start, "upload data"},
    {COPIES, acc_ev_enqueue_download_start, "download data"},
    {REGIONS, acc_ev_compute_construct_start, "enter compute region"},
    {REGIONS, acc_ev_compute_construct_end, "leave compute region"},
    {REGIONS, acc_ev_enter_data_start, "enter data"},
    {REGIONS, acc_ev_exit_data_start, "exit data"},
    {WAITS, acc_ev_wait_start, "wait"},
    {ALLOCATIONS, acc_ev_create, "create data"},
    {ALLOCATIONS, acc_ev_delete, "delete data"},
    {ALLOCATIONS, acc_ev_alloc, "allocate memory"},
    {ALLOCATIONS, acc_ev_free, "free memory"},
};

static Phrase details(int bit, const acc_event_info *info) {
  const acc_launch_event_info *launch = &info->launch_event;
  const acc_data_event_info *data = &info->data_event;
  if (bit == LAUNCHES)
    return phrase(" kernel=%s num_gangs=%zu num_workers=%zu vector_length=%zu", launch->kernel_name,
                  launch->num_gangs, launch->num_workers, launch->vector_length);
  if (bit == COPIES || bit == ALLOCATIONS)
    return phrase(" variable=%s bytes=%zu", data->var_name ? data->var_name : "?", data->bytes);
  return (Phrase){""};
}

static void notify(acc_callback_info *general, acc_event_info *info, acc_api_info *api) {
  (void)api;
  int index = 0;
  while (notices[index].event != general->event_type)
    index++;
  Phrase queue = {""};
  if (general->async != acc_async_sync)
    queue = phrase(" queue=%td", general->async);
  fprintf(stderr, "%s file=%s function=%s line=%d device=%d threadid=%d%s%s\n",
          notices[index].action, general->src_file ? general->src_file : "?",
          general->func_name ? general->func_name : "?", general->line_no, general->device_number,
          general->thread_id, queue.text, details(notices[index].bit, info).text);
}

void notify_start(void) {
  long bits = setting_number("NV_ACC_NOTIFY", 0, 0, INT32_MAX);
  for (int i = 0; i < COUNT_OF(notices); i++)
    if (bits & notices[i].bit)
      acc_callback_register(notices[i].event, notify, acc_reg);
}
