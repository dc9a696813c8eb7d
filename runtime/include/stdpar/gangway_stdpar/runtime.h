// What the parallel algorithms call in the runtime.
#ifndef GANGWAY_STDPAR_RUNTIME_H
#define GANGWAY_STDPAR_RUNTIME_H

#include <stddef.h>

#ifdef __cplusplus
#define GW_LIB_NOTHROW noexcept
extern "C" {
#else
#define GW_LIB_NOTHROW
#endif

typedef struct {
  void *start;
  size_t bytes;
  int is_written;
} GwSpan;

int __gw_lib_uses_gpu(void) GW_LIB_NOTHROW;
int __gw_lib_cores(void) GW_LIB_NOTHROW;
void __gw_lib_run_parts(void (*function)(long part, long parts, void *arguments), long parts,
                        void *arguments) GW_LIB_NOTHROW;
void *__gw_lib_allocate(size_t bytes) GW_LIB_NOTHROW;
void __gw_lib_free(void *memory) GW_LIB_NOTHROW;
void __gw_lib_download(void *host, const void *device, size_t bytes) GW_LIB_NOTHROW;
long __gw_lib_resident_threads(void) GW_LIB_NOTHROW;
int __gw_lib_is_out_of_reach(const void *address) GW_LIB_NOTHROW;
// Copies in the spans that the device cannot reach. Those are left in the list, and counted.
int __gw_lib_stage(GwSpan *spans, int count) GW_LIB_NOTHROW;
void __gw_lib_unstage(const GwSpan *spans, int count) GW_LIB_NOTHROW;

// The compiler removes each call, and prints the text under -Minfo at the user's line.
void __gw_lib_remark(const char *text) GW_LIB_NOTHROW;

#ifdef __cplusplus
}
#endif

#endif
