# Writes the OpCode enumeration from the dialects' tables. The header changes only when the set of
# ops does, so editing a row does not rebuild everything.
file(GLOB tables "${SOURCE_DIR}/src/dialect/*/ops.def")
set(codes "")
foreach(table IN LISTS tables)
  file(READ "${table}" text)
  string(REGEX MATCHALL "\n[A-Z_]*OP\\([A-Z0-9_]+" rows "${text}")
  foreach(row IN LISTS rows)
    string(REGEX REPLACE ".*\\(" "" code "${row}")
    list(APPEND codes "  OP_${code},\n")
  endforeach()
endforeach()
list(SORT codes)
list(JOIN codes "" codes)
file(CONFIGURE OUTPUT "${OUTPUT}" CONTENT "// Generated from src/dialect/*/ops.def.
#pragma once
typedef enum {
  OP_UNKNOWN,
${codes}  OP_COUNT
} OpCode;
")
