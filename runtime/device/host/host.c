// The `multicore` and `host` devices. They share the host's memory and finish every construct
// before they return, so they have no present table and no queues.
#include "device/host/host.h"

#include "core/events.h"
#include "core/threads.h"
#include "device/host/openmp.h"

#include <unistd.h>

static int count_one(const char **reason) {
  (void)reason;
  return 1;
}

static void open_host(Device *device) {
  device->resident_threads = device->kind == &multicore_kind ? team_size() : 1;
}

DeviceInfo describe_host(Device *device) {
  size_t page = (size_t)sysconf(_SC_PAGESIZE);
  return (DeviceInfo){device->kind->name, "Gangway", GANGWAY_VERSION,
                      (size_t)sysconf(_SC_PHYS_PAGES) * page,
                      (size_t)sysconf(_SC_AVPHYS_PAGES) * page};
}

const DeviceKind multicore_kind = {.name = "multicore",
                                   .type = acc_device_multicore,
                                   .built_as = GW_FOR_MULTICORE,
                                   .shares_memory = true,
                                   .count = count_one,
                                   .open = open_host,
                                   .describe = describe_host};

const DeviceKind host_kind = {.name = "host",
                              .type = acc_device_host,
                              .built_as = GW_FOR_HOST | GW_FOR_MULTICORE,
                              .shares_memory = true,
                              .count = count_one,
                              .open = open_host,
                              .describe = describe_host};

typedef union {
  struct {
    GwGangFunction *function;
    void *arguments;
    int64_t gangs; // 0: one for each thread
    acc_device_t type;
  };
  TeamContext context;
} Gangs;

_Thread_local int64_t running_gang;

static void run_share(int member, int members, const TeamContext *context) {
  const Gangs *work = &(Gangs){.context = *context};
  int64_t gangs = work->gangs ? work->gangs : members;
  acc_device_t outer = running_on;
  bool was_told = omp_place.is_told;
  running_on = work->type;
  int64_t end = gangs * (member + 1) / members;
  for (int64_t gang = gangs * member / members; gang < end; gang++)
    work->function(running_gang = gang, gangs, work->arguments);
  omp_place.is_told = was_told;
  running_on = outer;
}

EXPORT void __gw_run_gangs(GwGangFunction *function, int64_t gangs, void *arguments,
                           const char *file, int32_t line, const char *caller) {
  Gangs work = {{function, arguments, gangs > 0 ? gangs : 0, running_on}};
  if (running_on) {
    run_share(0, 1, &work.context);
    return;
  }
  Site site = here = (Site){file, caller, line, acc_construct_parallel};
  Device *device = device_current();
  int threads = omp_constructs ? omp_host_threads() : device->kind == &host_kind ? 1 : team_size();
  work.type = device->kind == &host_kind ? acc_device_host : acc_device_multicore;

  acc_event_info info = launch_event(caller, (size_t)(work.gangs ? work.gangs : threads), 1, 1);
  emit(acc_ev_compute_construct_start, device, NULL);
  emit_with(acc_ev_enqueue_launch_start, device, NULL, &info);
  team_run(run_share, work.context, work.gangs && work.gangs < threads ? (int)work.gangs : threads);
  here = site;
  emit_with(acc_ev_enqueue_launch_end, device, NULL, &info);
  emit(acc_ev_compute_construct_end, device, NULL);
}
