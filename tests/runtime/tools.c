// The profile, the trace, the log and a program's own callbacks.
// RUN: gwcc -acc=sim -O2 %s -o %t
// RUN: env GANGWAY_PROFILE=1 GANGWAY_TRACE=%t.json %t 2>&1 | FileCheck %s
// RUN: env NV_ACC_TIME=1 %t 2>&1 | FileCheck %s
// RUN: %python -m json.tool %t.json | FileCheck %s --check-prefix=TRACE
// RUN: env NV_ACC_NOTIFY=3 %t 2>&1 | FileCheck %s --check-prefix=LOG
// RUN: not env GANGWAY_TRACE=%t.absent/trace %t 2>&1 | FileCheck %s --check-prefix=NO-TRACE
// RUN: not env ACC_DEVICE_TYPE=multicore %t 2>&1 | FileCheck %s --check-prefix=NOT-BUILT
// RUN: not env ACC_DEVICE_TYPE=gpu0 %t 2>&1 | FileCheck %s --check-prefix=BAD-TYPE
#include <acc_prof.h>

static double field[1 << 14];
static size_t uploaded;

static void count(acc_callback_info *general, acc_event_info *info, acc_api_info *api) {
  uploaded += info->data_event.bytes;
}

void acc_register_library(acc_prof_reg add, acc_prof_reg remove, acc_prof_lookup_func lookup) {
  add(acc_ev_enqueue_upload_end, count, acc_reg);
}

int main(void) {
  for (int step = 0; step < 10; step++) {
#pragma acc parallel loop copy(field)
    for (int i = 0; i < 1 << 14; i++)
      field[i] += 1;
  }
  return uploaded != 10 * sizeof field;
}

// CHECK: Gangway profile
// CHECK-DAG: tools.c:{{2[56]}} kernel 10 {{[0-9.]+}} main
// CHECK-DAG: tools.c:25 upload 10 {{[0-9.]+}} 1310720 field
// CHECK-DAG: tools.c:25 download 10 {{[0-9.]+}} 1310720 field
// CHECK: tools.c:25: note: 'field' is copied to the device again and again (10 times, 1.3 MB)

// TRACE: "name": "upload field"
// TRACE: "source": "{{.*}}tools.c:25"
// TRACE: "cat": "kernel"

// LOG: upload data file={{.*}}tools.c function=main line=25 device=0 threadid=1 variable=field bytes=131072
// LOG-NEXT: launch kernel {{.*}} num_gangs=
// LOG-NEXT: download data

// NO-TRACE: error: cannot write the trace to
// NOT-BUILT: error: device 'multicore' is not available: {{.*}}tools.c was not compiled for it
// BAD-TYPE: error: ACC_DEVICE_TYPE is 'gpu0'
