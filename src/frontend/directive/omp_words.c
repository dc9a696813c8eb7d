// All the names of OpenMP 5.2's directives and clauses, so that one that only Clang or Flang reads
// is not taken for a misspelling of one of ours.
#include "frontend/directive/omp_words.h"

#include "support/spelling.h"

#include <string.h>

static const char WORDS[] =
    "absent acq_rel acquire adjust_args affinity align aligned allocate allocator allocators "
    "append_args assume assumes at atomic atomic_default_mem_order barrier begin bind cancel "
    "cancellation capture collapse compare contains copyin copyprivate critical data declare "
    "default "
    "defaultmap depend depobj destroy detach device device_type dispatch dist_schedule distribute "
    "do "
    "doacross dynamic_allocators end enter error exclusive exit fail filter final firstprivate "
    "flush "
    "for from full grainsize has_device_addr hint holds if in_reduction inbranch inclusive "
    "indirect "
    "init initializer interop is_device_ptr lastprivate linear link loop map mapper masked master "
    "match mergeable message metadirective no_openmp no_openmp_routines no_parallelism nocontext "
    "nogroup nontemporal nothing notinbranch novariants nowait num_tasks num_teams num_threads "
    "order "
    "ordered otherwise parallel partial point priority private proc_bind read reduction relaxed "
    "release requires reverse_offload safelen scan schedule scope section sections seq_cst "
    "severity "
    "shared simd simdlen single sizes target task task_reduction taskgroup taskloop taskwait "
    "taskyield teams thread_limit threadprivate threads tile to unified_address "
    "unified_shared_memory uniform unroll untied update use use_device_addr use_device_ptr "
    "uses_allocators variant weak when workshare write "
    // Fortran may leave out the blank.
    "enddo endparallel endtarget endteams endtask endsingle endatomic endcritical endmaster "
    "endsimd "
    "endloop endsections endworkshare paralleldo dosimd";

const char *suggest_openmp_word(const char *word) {
  return strlen(word) > 2 ? did_you_mean(word, WORDS) : "";
}
