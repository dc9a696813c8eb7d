# Writes a FIELD_* constant for each operand group, attribute and region that the dialects' tables
# name. The header changes only when the set of names does.
file(GLOB tables "${SOURCE_DIR}/src/dialect/*/ops.def")
set(names "")
foreach(table IN LISTS tables)
  execute_process(COMMAND "${C_COMPILER}" -E -P -x c "${table}" OUTPUT_VARIABLE text
                  COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "\\.(operands|results|attributes|regions|successors) = (\"[^\"]*\"[ \n]*)+"
         lists "${text}")
  foreach(list IN LISTS lists)
    string(REGEX REPLACE "\"[ \n]*\"|\"" "" fields "${list}")
    string(REGEX MATCHALL " [A-Za-z_][A-Za-z0-9_]*" found "${fields}")
    list(APPEND names ${found})
  endforeach()
endforeach()
list(REMOVE_DUPLICATES names)
list(SORT names)
list(TRANSFORM names REPLACE " (.+)" "#define FIELD_\\1 \"\\1\"\n")
list(JOIN names "" names)
file(CONFIGURE OUTPUT "${OUTPUT}" CONTENT "// Generated from src/dialect/*/ops.def.
#pragma once
${names}")
