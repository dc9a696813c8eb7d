// How the omp enumerations are spelled as attributes.
#include "dialect/omp/enums.h"

#include <stddef.h>

DEFINE_ENUM(omp_kernel_types, OMP_KERNEL_TYPES, "#omp<kernel_type(", ")>", NULL);
DEFINE_ENUM(omp_map_flags, OMP_MAP_FLAGS, "#omp<clause_map_flags ", ">", "|");
DEFINE_ENUM(omp_captures, OMP_CAPTURES, "#omp<variable_capture_kind(", ")>", NULL);
DEFINE_ENUM(omp_sharings, OMP_SHARINGS, "#omp<data_sharing_type{type = ", "}>", NULL);
DEFINE_ENUM(omp_depends, OMP_DEPENDS, "#omp<clause_task_depend(", ")>", NULL);
DEFINE_ENUM(omp_doacross_kinds, OMP_DOACROSS_KINDS, "#omp<clause_depend(", ")>", NULL);
DEFINE_ENUM(omp_schedules, OMP_SCHEDULES, "#omp<schedulekind ", ">", NULL);
DEFINE_ENUM(omp_schedule_modifiers, OMP_SCHEDULE_MODIFIERS, "#omp<sched_mod ", ">", NULL);
DEFINE_ENUM(omp_reduction_modifiers, OMP_REDUCTION_MODIFIERS, "#omp<reduction_modifier(", ")>",
            NULL);
DEFINE_ENUM(omp_memory_orders, OMP_MEMORY_ORDERS, "#omp<memoryorderkind ", ">", NULL);
DEFINE_ENUM(omp_loop_orders, OMP_LOOP_ORDERS, "#omp<orderkind ", ">", NULL);
DEFINE_ENUM(omp_order_modifiers, OMP_ORDER_MODIFIERS, "#omp<order_mod ", ">", NULL);
DEFINE_ENUM(omp_bindings, OMP_BINDINGS, "#omp<bindkind ", ">", NULL);
DEFINE_ENUM(omp_affinities, OMP_AFFINITIES, "#omp<procbindkind ", ">", NULL);
DEFINE_ENUM(omp_cancels, OMP_CANCELS, "#omp<cancellationconstructtype ", ">", NULL);
DEFINE_ENUM(omp_grainsize_modifiers, OMP_GRAINSIZE_MODIFIERS, "#omp<grainsizetype ", ">", NULL);
DEFINE_ENUM(omp_num_tasks_modifiers, OMP_NUM_TASKS_MODIFIERS, "#omp<numtaskstype ", ">", NULL);
DEFINE_ENUM(omp_linear_modifiers, OMP_LINEAR_MODIFIERS, "#omp<linear_modifier(", ")>", NULL);
DEFINE_ENUM(omp_device_types, OMP_DEVICE_TYPES, "#omp<device_type(", ")>", NULL);
DEFINE_ENUM(omp_interop_types, OMP_INTEROP_TYPES, "#omp<interop_type(", ")>", NULL);
DEFINE_ENUM(omp_requirements, OMP_REQUIREMENTS, "#omp<clause_requires ", ">", "|");
