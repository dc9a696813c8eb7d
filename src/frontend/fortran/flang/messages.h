// What Flang has said, for the user. Nothing is decided by it.
#ifndef GANGWAY_FRONTEND_FORTRAN_FLANG_MESSAGES_H
#define GANGWAY_FRONTEND_FORTRAN_FLANG_MESSAGES_H

void print_flang_messages(const char *messages);

#endif
