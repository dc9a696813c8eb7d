// Directives that real programs hold and Flang refuses, although their meaning is clear.
#ifndef GANGWAY_FRONTEND_FORTRAN_REPAIR_H
#define GANGWAY_FRONTEND_FORTRAN_REPAIR_H

// Mends the parts of `text`, the file at `path`, that Flang's messages are about, where that does
// not change the result, with a warning for each. Returns how many there were.
int repair_directives(char *text, const char *path, const char *messages);

// Prints Flang's messages, with those of its lowering in the usual form and no stack dump.
void print_flang_messages(const char *messages);

#endif
