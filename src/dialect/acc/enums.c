// How the acc enumerations are spelled as attributes.
#include "dialect/acc/enums.h"

#include <stddef.h>

#define NAMED_ENUM(variable, TABLE, prefix, suffix, between, name, attr)                           \
  DEFINE_ENUM_WITH(variable, TABLE, prefix, suffix, .separator = (between),                        \
                   .class_name = "::mlir::acc::" name, .attr_name = (attr))

NAMED_ENUM(acc_data_clauses, ACC_DATA_CLAUSES, "#acc<data_clause ", ">", NULL, "DataClause",
           "OpenACC_DataClauseAttr");
NAMED_ENUM(acc_modifiers, ACC_MODIFIERS, "#acc<data_clause_modifier ", ">", ",",
           "DataClauseModifier", "OpenACC_DataClauseModifierAttr");
NAMED_ENUM(acc_device_types, ACC_DEVICE_TYPES, "#acc.device_type<", ">", NULL, "DeviceType",
           "OpenACC_DeviceTypeAttr");
NAMED_ENUM(acc_operators, ACC_OPERATORS, "#acc.reduction_operator<", ">", NULL, "ReductionOperator",
           "OpenACC_ReductionOperatorAttr");
NAMED_ENUM(acc_defaults, ACC_DEFAULTS, "#acc<defaultvalue ", ">", NULL, "ClauseDefaultValue",
           "DefaultValueAttr");
NAMED_ENUM(acc_combined_kinds, ACC_COMBINED_KINDS, "#acc.combined_constructs<", ">", NULL,
           "CombinedConstructsType", "OpenACC_CombinedConstructsAttr");
NAMED_ENUM(acc_gang_args, ACC_GANG_ARGS, "#acc.gang_arg_type<", ">", NULL, "GangArgType",
           "OpenACC_GangArgTypeAttr");
NAMED_ENUM(acc_par_levels, ACC_PAR_LEVELS, "#acc.par_level<", ">", NULL, "ParLevel",
           "OpenACC_ParLevelAttr");
DEFINE_ENUM(acc_par_dims, ACC_PAR_DIMS, "#acc.par_dim<", ">", NULL);
DEFINE_ENUM(acc_desc_kinds, ACC_DESC_KINDS, "#acc<desc_kind ", ">", ",");
DEFINE_ENUM(acc_map_flags, ACC_MAP_FLAGS, "#acc<map_flags ", ">", ",");
