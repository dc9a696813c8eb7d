// Each start event has no tool_info, and its end has what the callback left there.
#include <acc_prof.h>
#include <assert.h>

static char marks[acc_ev_last];
static int open_count, ends;

static void start(acc_callback_info *general, acc_event_info *info, acc_api_info *api) {
  assert(!info->other_event.tool_info);
  info->other_event.tool_info = &marks[general->event_type];
  open_count++;
}

static void end(acc_callback_info *general, acc_event_info *info, acc_api_info *api) {
  assert(info->other_event.tool_info == &marks[general->event_type - 1]);
  open_count--;
  ends++;
}

static void watch(acc_event_t event) {
  acc_callback_register(event, start, acc_reg);
  acc_callback_register(event + 1, end, acc_reg);
}

int main(void) {
  watch(acc_ev_device_init_start);
  watch(acc_ev_device_shutdown_start);
  for (int event = acc_ev_enter_data_start; event < acc_ev_wait_end; event += 2)
    watch(event);
  int a[8];
  for (int round = 0; round < 2; round++) {
#pragma acc parallel loop copyout(a) async
    for (int i = 0; i < 8; i++)
      a[i] = i;
#pragma acc wait
  }
#pragma acc shutdown
  assert(a[7] == 7 && !open_count && ends >= 6);
}
