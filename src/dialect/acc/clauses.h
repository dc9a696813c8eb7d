// Where each op keeps the clauses that device_type selects among. Private to the dialect.
#ifndef GANGWAY_DIALECT_ACC_CLAUSES_H
#define GANGWAY_DIALECT_ACC_CLAUSES_H

#include "dialect/acc/acc.h"

// Names of an operand group and of attributes; NULL for what the clause does not have.
typedef struct {
  const char *bare;      // the device types that have the keyword alone
  const char *operands;  // the values of all entries
  const char *devices;   // the device type of each entry that has values or a constant
  const char *segments;  // the number of values in each entry; one each if NULL
  const char *devnums;   // whether each entry starts with a device number
  const char *gang_args; // what each value is
  const char *constants;
} AccLayout;

// NULL if the op does not keep that clause by device type.
const AccLayout *acc_layout(const Op *op, AccClause clause);
// The layout that compute constructs have.
const AccLayout *acc_usual_layout(AccClause clause);
AccEntries acc_read_entries(const Op *op, const AccLayout *layout, Values operands);
// Sets the attributes, and returns the operands.
Values acc_write_entries(Op *op, const AccLayout *layout, AccEntries entries);

#endif
