// The words of a line of preprocessed Fortran.
#ifndef GANGWAY_FRONTEND_FORTRAN_DIRECTIVES_WORDS_H
#define GANGWAY_FRONTEND_FORTRAN_DIRECTIVES_WORDS_H

#include "support/vec.h"

#include <stdbool.h>

// A name or number in lower case, a string with its quotes, `::`, or any other character.
typedef struct {
  const char *text; // interned
  int start, end;   // in the line
  int depth;        // a parenthesis has that of what is around it
} Word;
typedef VEC(Word) Words;

bool is_name_character(char c);
// Reads one statement, and moves `at` to the semicolon that ends it or to the end of the line.
Words read_words(const char *line, int *at);

#endif
