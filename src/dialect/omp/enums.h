// The omp dialect's enumerations; see ir/enum.h.
#ifndef GANGWAY_DIALECT_OMP_ENUMS_H
#define GANGWAY_DIALECT_OMP_ENUMS_H

#include "ir/enum.h"

#define OMP_KERNEL_TYPES(X)                                                                        \
  X(OMP_KERNEL_BARE, "bare", 0)                                                                    \
  X(OMP_KERNEL_GENERIC, "generic", 1)                                                              \
  X(OMP_KERNEL_SPMD, "spmd", 2)                                                                    \
  X(OMP_KERNEL_SPMD_NO_LOOP, "spmd_no_loop", 3)
typedef enum { OMP_KERNEL_TYPES(ENUMERATOR) } OmpKernelType;
extern const EnumDef omp_kernel_types;

#define OMP_MAP_FLAGS(X)                                                                           \
  X(OMP_MAP_NONE, "none", 0)                                                                       \
  X(OMP_MAP_STORAGE, "storage", 1 << 0)                                                            \
  X(OMP_MAP_TO, "to", 1 << 1)                                                                      \
  X(OMP_MAP_FROM, "from", 1 << 2)                                                                  \
  X(OMP_MAP_ALWAYS, "always", 1 << 3)                                                              \
  X(OMP_MAP_DEL, "del", 1 << 4)                                                                    \
  X(OMP_MAP_RETURN_PARAM, "return_param", 1 << 5)                                                  \
  X(OMP_MAP_PRIV, "priv", 1 << 6)                                                                  \
  X(OMP_MAP_LITERAL, "literal", 1 << 7)                                                            \
  X(OMP_MAP_IMPLICIT, "implicit", 1 << 8)                                                          \
  X(OMP_MAP_CLOSE, "close", 1 << 9)                                                                \
  X(OMP_MAP_PRESENT, "present", 1 << 10)                                                           \
  X(OMP_MAP_OMPX_HOLD, "ompx_hold", 1 << 11)                                                       \
  X(OMP_MAP_ATTACH, "attach", 1 << 12)                                                             \
  X(OMP_MAP_ATTACH_ALWAYS, "attach_always", 1 << 13)                                               \
  X(OMP_MAP_ATTACH_NONE, "attach_none", 1 << 14)                                                   \
  X(OMP_MAP_ATTACH_NEVER, "attach_never", 1 << 14) /* its name after LLVM 22 */                    \
  X(OMP_MAP_ATTACH_AUTO, "attach_auto", 1 << 15)                                                   \
  X(OMP_MAP_REF_PTR, "ref_ptr", 1 << 16)                                                           \
  X(OMP_MAP_REF_PTEE, "ref_ptee", 1 << 17)                                                         \
  X(OMP_MAP_REF_PTR_PTEE, "ref_ptr_ptee", 1 << 18)                                                 \
  X(OMP_MAP_IS_DEVICE_PTR, "is_device_ptr", 1 << 19)
typedef enum { OMP_MAP_FLAGS(ENUMERATOR) } OmpMapFlag;
extern const EnumDef omp_map_flags;

#define OMP_CAPTURES(X)                                                                            \
  X(OMP_THIS, "This", 0)                                                                           \
  X(OMP_BY_REF, "ByRef", 1)                                                                        \
  X(OMP_BY_COPY, "ByCopy", 2)                                                                      \
  X(OMP_VLA_TYPE, "VLAType", 3)
typedef enum { OMP_CAPTURES(ENUMERATOR) } OmpCapture;
extern const EnumDef omp_captures;

#define OMP_SHARINGS(X)                                                                            \
  X(OMP_SHARING_PRIVATE, "private", 0)                                                             \
  X(OMP_SHARING_FIRSTPRIVATE, "firstprivate", 1)
typedef enum { OMP_SHARINGS(ENUMERATOR) } OmpSharing;
extern const EnumDef omp_sharings;

#define OMP_DEPENDS(X)                                                                             \
  X(OMP_DEPEND_IN, "taskdependin", 0)                                                              \
  X(OMP_DEPEND_OUT, "taskdependout", 1)                                                            \
  X(OMP_DEPEND_INOUT, "taskdependinout", 2)                                                        \
  X(OMP_DEPEND_MUTEXINOUTSET, "taskdependmutexinoutset", 3)                                        \
  X(OMP_DEPEND_INOUTSET, "taskdependinoutset", 4)                                                  \
  X(OMP_DEPEND_OBJECT, "taskdependdepobj", 5) /* ours: of the omp_depend_t at the address */
typedef enum { OMP_DEPENDS(ENUMERATOR) } OmpDepend;
extern const EnumDef omp_depends;

#define OMP_DOACROSS_KINDS(X)                                                                      \
  X(OMP_DOACROSS_SOURCE, "dependsource", 0)                                                        \
  X(OMP_DOACROSS_SINK, "dependsink", 1)
typedef enum { OMP_DOACROSS_KINDS(ENUMERATOR) } OmpDoacross;
extern const EnumDef omp_doacross_kinds;

#define OMP_SCHEDULES(X)                                                                           \
  X(OMP_SCHEDULE_STATIC, "static", 0)                                                              \
  X(OMP_SCHEDULE_DYNAMIC, "dynamic", 1)                                                            \
  X(OMP_SCHEDULE_GUIDED, "guided", 2)                                                              \
  X(OMP_SCHEDULE_AUTO, "auto", 3)                                                                  \
  X(OMP_SCHEDULE_RUNTIME, "runtime", 4)                                                            \
  X(OMP_SCHEDULE_DISTRIBUTE, "distribute", 5)
typedef enum { OMP_SCHEDULES(ENUMERATOR) } OmpSchedule;
extern const EnumDef omp_schedules;

#define OMP_SCHEDULE_MODIFIERS(X)                                                                  \
  X(OMP_MODIFIER_NONE, "none", 0)                                                                  \
  X(OMP_MODIFIER_MONOTONIC, "monotonic", 1)                                                        \
  X(OMP_MODIFIER_NONMONOTONIC, "nonmonotonic", 2)                                                  \
  X(OMP_MODIFIER_SIMD, "simd", 3)
typedef enum { OMP_SCHEDULE_MODIFIERS(ENUMERATOR) } OmpScheduleModifier;
extern const EnumDef omp_schedule_modifiers;

#define OMP_REDUCTION_MODIFIERS(X)                                                                 \
  X(OMP_REDUCTION_DEFAULTMOD, "defaultmod", 0)                                                     \
  X(OMP_REDUCTION_INSCAN, "inscan", 1)                                                             \
  X(OMP_REDUCTION_TASK, "task", 2)
typedef enum { OMP_REDUCTION_MODIFIERS(ENUMERATOR) } OmpReductionModifier;
extern const EnumDef omp_reduction_modifiers;

#define OMP_MEMORY_ORDERS(X)                                                                       \
  X(OMP_ORDER_SEQ_CST, "seq_cst", 0)                                                               \
  X(OMP_ORDER_ACQ_REL, "acq_rel", 1)                                                               \
  X(OMP_ORDER_ACQUIRE, "acquire", 2)                                                               \
  X(OMP_ORDER_RELEASE, "release", 3)                                                               \
  X(OMP_ORDER_RELAXED, "relaxed", 4)
typedef enum { OMP_MEMORY_ORDERS(ENUMERATOR) } OmpMemoryOrder;
extern const EnumDef omp_memory_orders;

#define OMP_LOOP_ORDERS(X) X(OMP_CONCURRENT, "concurrent", 1)
typedef enum { OMP_LOOP_ORDERS(ENUMERATOR) } OmpLoopOrder;
extern const EnumDef omp_loop_orders;

#define OMP_ORDER_MODIFIERS(X)                                                                     \
  X(OMP_REPRODUCIBLE, "reproducible", 0)                                                           \
  X(OMP_UNCONSTRAINED, "unconstrained", 1)
typedef enum { OMP_ORDER_MODIFIERS(ENUMERATOR) } OmpOrderModifier;
extern const EnumDef omp_order_modifiers;

#define OMP_BINDINGS(X)                                                                            \
  X(OMP_BIND_PARALLEL, "parallel", 0)                                                              \
  X(OMP_BIND_TEAMS, "teams", 1)                                                                    \
  X(OMP_BIND_THREAD, "thread", 2)
typedef enum { OMP_BINDINGS(ENUMERATOR) } OmpBinding;
extern const EnumDef omp_bindings;

#define OMP_AFFINITIES(X)                                                                          \
  X(OMP_AFFINITY_PRIMARY, "primary", 0)                                                            \
  X(OMP_AFFINITY_MASTER, "master", 1)                                                              \
  X(OMP_AFFINITY_CLOSE, "close", 2)                                                                \
  X(OMP_AFFINITY_SPREAD, "spread", 3)
typedef enum { OMP_AFFINITIES(ENUMERATOR) } OmpAffinity;
extern const EnumDef omp_affinities;

#define OMP_CANCELS(X)                                                                             \
  X(OMP_CANCEL_PARALLEL, "parallel", 0)                                                            \
  X(OMP_CANCEL_LOOP, "loop", 1)                                                                    \
  X(OMP_CANCEL_SECTIONS, "sections", 2)                                                            \
  X(OMP_CANCEL_TASKGROUP, "taskgroup", 3)
typedef enum { OMP_CANCELS(ENUMERATOR) } OmpCancel;
extern const EnumDef omp_cancels;

#define OMP_GRAINSIZE_MODIFIERS(X) X(OMP_GRAINSIZE_STRICT, "strict", 0)
typedef enum { OMP_GRAINSIZE_MODIFIERS(ENUMERATOR) } OmpGrainsizeModifier;
extern const EnumDef omp_grainsize_modifiers;

#define OMP_NUM_TASKS_MODIFIERS(X) X(OMP_NUM_TASKS_STRICT, "strict", 0)
typedef enum { OMP_NUM_TASKS_MODIFIERS(ENUMERATOR) } OmpNumTasksModifier;
extern const EnumDef omp_num_tasks_modifiers;

#define OMP_LINEAR_MODIFIERS(X)                                                                    \
  X(OMP_LINEAR_VAL, "val", 0)                                                                      \
  X(OMP_LINEAR_REF, "ref", 1)                                                                      \
  X(OMP_LINEAR_UVAL, "uval", 2)
typedef enum { OMP_LINEAR_MODIFIERS(ENUMERATOR) } OmpLinearModifier;
extern const EnumDef omp_linear_modifiers;

#define OMP_DEVICE_TYPES(X)                                                                        \
  X(OMP_DEVICE_TYPE_ANY, "any", 0)                                                                 \
  X(OMP_DEVICE_TYPE_HOST, "host", 1)                                                               \
  X(OMP_DEVICE_TYPE_NOHOST, "nohost", 2)
typedef enum { OMP_DEVICE_TYPES(ENUMERATOR) } OmpDeviceType;
extern const EnumDef omp_device_types;

#define OMP_INTEROP_TYPES(X)                                                                       \
  X(OMP_INTEROP_TARGET, "target", 0)                                                               \
  X(OMP_INTEROP_TARGETSYNC, "targetsync", 1)
typedef enum { OMP_INTEROP_TYPES(ENUMERATOR) } OmpInteropType;
extern const EnumDef omp_interop_types;

#define OMP_REQUIREMENTS(X)                                                                        \
  X(OMP_REQUIRES_NONE, "none", 0)                                                                  \
  X(OMP_REQUIRES_REVERSE_OFFLOAD, "reverse_offload", 1 << 0)                                       \
  X(OMP_REQUIRES_UNIFIED_ADDRESS, "unified_address", 1 << 1)                                       \
  X(OMP_REQUIRES_UNIFIED_SHARED_MEMORY, "unified_shared_memory", 1 << 2)                           \
  X(OMP_REQUIRES_DYNAMIC_ALLOCATORS, "dynamic_allocators", 1 << 3)
typedef enum { OMP_REQUIREMENTS(ENUMERATOR) } OmpRequirement;
extern const EnumDef omp_requirements;

#endif
