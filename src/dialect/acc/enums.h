// The acc dialect's enumerations; see ir/enum.h. For example,
// `enum_attr(&acc_device_types, ACC_DEVICE_NVIDIA)` is `#acc.device_type<nvidia>`.
#ifndef GANGWAY_DIALECT_ACC_ENUMS_H
#define GANGWAY_DIALECT_ACC_ENUMS_H

#include "ir/enum.h"

// The clause that a data op comes from.
#define ACC_DATA_CLAUSES(X)                                                                        \
  X(ACC_DATA_COPYIN, "acc_copyin", 1)                                                              \
  X(ACC_DATA_COPYIN_READONLY, "acc_copyin_readonly", 2)                                            \
  X(ACC_DATA_COPY, "acc_copy", 3)                                                                  \
  X(ACC_DATA_COPYOUT, "acc_copyout", 4)                                                            \
  X(ACC_DATA_COPYOUT_ZERO, "acc_copyout_zero", 5)                                                  \
  X(ACC_DATA_PRESENT, "acc_present", 6)                                                            \
  X(ACC_DATA_CREATE, "acc_create", 7)                                                              \
  X(ACC_DATA_CREATE_ZERO, "acc_create_zero", 8)                                                    \
  X(ACC_DATA_DELETE, "acc_delete", 9)                                                              \
  X(ACC_DATA_ATTACH, "acc_attach", 10)                                                             \
  X(ACC_DATA_DETACH, "acc_detach", 11)                                                             \
  X(ACC_DATA_NO_CREATE, "acc_no_create", 12)                                                       \
  X(ACC_DATA_PRIVATE, "acc_private", 13)                                                           \
  X(ACC_DATA_FIRSTPRIVATE, "acc_firstprivate", 14)                                                 \
  X(ACC_DATA_DEVICEPTR, "acc_deviceptr", 15)                                                       \
  X(ACC_DATA_GETDEVICEPTR, "acc_getdeviceptr", 16)                                                 \
  X(ACC_DATA_UPDATE_HOST, "acc_update_host", 17)                                                   \
  X(ACC_DATA_UPDATE_SELF, "acc_update_self", 18)                                                   \
  X(ACC_DATA_UPDATE_DEVICE, "acc_update_device", 19)                                               \
  X(ACC_DATA_USE_DEVICE, "acc_use_device", 20)                                                     \
  X(ACC_DATA_REDUCTION, "acc_reduction", 21)                                                       \
  X(ACC_DATA_DECLARE_DEVICE_RESIDENT, "acc_declare_device_resident", 22)                           \
  X(ACC_DATA_DECLARE_LINK, "acc_declare_link", 23)                                                 \
  X(ACC_DATA_CACHE, "acc_cache", 24)                                                               \
  X(ACC_DATA_CACHE_READONLY, "acc_cache_readonly", 25)
typedef enum { ACC_DATA_UNSET, ACC_DATA_CLAUSES(ENUMERATOR) } AccDataClause;
extern const EnumDef acc_data_clauses;

#define ACC_MODIFIERS(X)                                                                           \
  X(ACC_MODIFIER_NONE, "none", 0)                                                                  \
  X(ACC_MODIFIER_ZERO, "zero", 1)                                                                  \
  X(ACC_MODIFIER_READONLY, "readonly", 2)                                                          \
  X(ACC_MODIFIER_ALWAYSIN, "alwaysin", 4)                                                          \
  X(ACC_MODIFIER_ALWAYSOUT, "alwaysout", 8)                                                        \
  X(ACC_MODIFIER_ALWAYS, "always", 12)                                                             \
  X(ACC_MODIFIER_CAPTURE, "capture", 16)
typedef enum { ACC_MODIFIERS(ENUMERATOR) } AccModifier;
extern const EnumDef acc_modifiers;

// `none` keys the clauses that follow no device_type clause.
#define ACC_DEVICE_TYPES(X)                                                                        \
  X(ACC_DEVICE_NONE, "none", 0)                                                                    \
  X(ACC_DEVICE_STAR, "star", 1)                                                                    \
  X(ACC_DEVICE_DEFAULT, "default", 2)                                                              \
  X(ACC_DEVICE_HOST, "host", 3)                                                                    \
  X(ACC_DEVICE_MULTICORE, "multicore", 4)                                                          \
  X(ACC_DEVICE_NVIDIA, "nvidia", 5)                                                                \
  X(ACC_DEVICE_RADEON, "radeon", 6)
typedef enum { ACC_DEVICE_TYPES(ENUMERATOR) } AccDeviceType;
extern const EnumDef acc_device_types;

#define ACC_OPERATORS(X)                                                                           \
  X(ACC_OPERATOR_NONE, "none", 0)                                                                  \
  X(ACC_OPERATOR_ADD, "add", 1)                                                                    \
  X(ACC_OPERATOR_MUL, "mul", 2)                                                                    \
  X(ACC_OPERATOR_MAX, "max", 3)                                                                    \
  X(ACC_OPERATOR_MIN, "min", 4)                                                                    \
  X(ACC_OPERATOR_IAND, "iand", 5)                                                                  \
  X(ACC_OPERATOR_IOR, "ior", 6)                                                                    \
  X(ACC_OPERATOR_XOR, "xor", 7)                                                                    \
  X(ACC_OPERATOR_EQV, "eqv", 8)                                                                    \
  X(ACC_OPERATOR_NEQV, "neqv", 9)                                                                  \
  X(ACC_OPERATOR_LAND, "land", 10)                                                                 \
  X(ACC_OPERATOR_LOR, "lor", 11)                                                                   \
  X(ACC_OPERATOR_MAXIMUMF, "maximumf", 12)                                                         \
  X(ACC_OPERATOR_MINIMUMF, "minimumf", 13)                                                         \
  X(ACC_OPERATOR_MAXNUMF, "maxnumf", 14)                                                           \
  X(ACC_OPERATOR_MINNUMF, "minnumf", 15)
typedef enum { ACC_OPERATORS(ENUMERATOR) } AccOperator;
extern const EnumDef acc_operators;

#define ACC_DEFAULTS(X)                                                                            \
  X(ACC_DEFAULT_PRESENT, "present", 0)                                                             \
  X(ACC_DEFAULT_NONE, "none", 1)
typedef enum { ACC_DEFAULTS(ENUMERATOR) } AccDefault;
extern const EnumDef acc_defaults;

#define ACC_COMBINED_KINDS(X)                                                                      \
  X(ACC_KERNELS_LOOP, "kernels_loop", 1)                                                           \
  X(ACC_PARALLEL_LOOP, "parallel_loop", 2)                                                         \
  X(ACC_SERIAL_LOOP, "serial_loop", 3)
typedef enum { ACC_COMBINED_KINDS(ENUMERATOR) } AccCombined;
extern const EnumDef acc_combined_kinds;

#define ACC_GANG_ARGS(X)                                                                           \
  X(ACC_GANG_NUM, "Num", 0)                                                                        \
  X(ACC_GANG_DIM, "Dim", 1)                                                                        \
  X(ACC_GANG_STATIC, "Static", 2)
typedef enum { ACC_GANG_ARGS(ENUMERATOR) } AccGangArg;
extern const EnumDef acc_gang_args;

#define ACC_PAR_LEVELS(X)                                                                          \
  X(ACC_LEVEL_SEQ, "seq", 0)                                                                       \
  X(ACC_LEVEL_GANG_DIM1, "gang_dim1", 1)                                                           \
  X(ACC_LEVEL_GANG_DIM2, "gang_dim2", 2)                                                           \
  X(ACC_LEVEL_GANG_DIM3, "gang_dim3", 3)                                                           \
  X(ACC_LEVEL_WORKER, "worker", 4)                                                                 \
  X(ACC_LEVEL_VECTOR, "vector", 5)
typedef enum { ACC_PAR_LEVELS(ENUMERATOR) } AccParLevel;
extern const EnumDef acc_par_levels;

// Launch dimensions, by rank.
#define ACC_PAR_DIMS(X)                                                                            \
  X(ACC_DIM_SEQUENTIAL, "sequential", 0)                                                           \
  X(ACC_DIM_THREAD_X, "thread_x", 1)                                                               \
  X(ACC_DIM_THREAD_Y, "thread_y", 2)                                                               \
  X(ACC_DIM_THREAD_Z, "thread_z", 3)                                                               \
  X(ACC_DIM_BLOCK_X, "block_x", 4)                                                                 \
  X(ACC_DIM_BLOCK_Y, "block_y", 5)                                                                 \
  X(ACC_DIM_BLOCK_Z, "block_z", 6)
typedef enum { ACC_PAR_DIMS(ENUMERATOR) } AccParDim;
extern const EnumDef acc_par_dims;

#define ACC_DESC_KINDS(X)                                                                          \
  X(ACC_DESC_NONE, "none", 0)                                                                      \
  X(ACC_DESC_CFI, "cfi", 1)                                                                        \
  X(ACC_DESC_MEMREF, "memref", 2)                                                                  \
  X(ACC_DESC_OPENACC, "openacc", 1 << 12)
typedef enum { ACC_DESC_KINDS(ENUMERATOR) } AccDescKind;
extern const EnumDef acc_desc_kinds;

#define ACC_MAP_FLAGS(X)                                                                           \
  X(ACC_MAP_NONE, "none", 0)                                                                       \
  X(ACC_MAP_TO, "to", 1 << 0)                                                                      \
  X(ACC_MAP_FROM, "from", 1 << 1)                                                                  \
  X(ACC_MAP_DELETE, "delete", 1 << 3)                                                              \
  X(ACC_MAP_PTR_AND_OBJ, "ptr_and_obj", 1 << 4)                                                    \
  X(ACC_MAP_PRIVATE, "private", 1 << 7)                                                            \
  X(ACC_MAP_LITERAL, "literal", 1 << 8)                                                            \
  X(ACC_MAP_IMPLICIT, "implicit", 1 << 9)                                                          \
  X(ACC_MAP_DEVPTR, "devptr", 1 << 10)                                                             \
  X(ACC_MAP_MANAGED_DEVPTR, "managed_devptr", 1 << 11)                                             \
  X(ACC_MAP_NO_CREATE, "no_create", 1 << 13)                                                       \
  X(ACC_MAP_GANG_PRIVATE, "gang_private", 1 << 14)                                                 \
  X(ACC_MAP_WORKER_PRIVATE, "worker_private", 1 << 15)                                             \
  X(ACC_MAP_VECTOR_PRIVATE, "vector_private", 1 << 16)                                             \
  X(ACC_MAP_INIT_ZERO, "init_zero", 1 << 17)                                                       \
  X(ACC_MAP_DEVICE_RESIDENT, "device_resident", 1 << 18)                                           \
  X(ACC_MAP_IF_PRESENT, "if_present", 1 << 19)                                                     \
  X(ACC_MAP_PRESENT, "present", 1 << 20)                                                           \
  X(ACC_MAP_DESCRIPTOR, "descriptor", 1 << 21)                                                     \
  X(ACC_MAP_REDUCTION, "reduction", 1 << 22)                                                       \
  X(ACC_MAP_ATTACH, "attach", 1 << 23)                                                             \
  X(ACC_MAP_DETACH, "detach", 1 << 24)
typedef enum { ACC_MAP_FLAGS(ENUMERATOR) } AccMapFlag;
extern const EnumDef acc_map_flags;

#endif
