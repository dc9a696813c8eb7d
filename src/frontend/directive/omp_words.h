#ifndef GANGWAY_FRONTEND_DIRECTIVE_OMP_WORDS_H
#define GANGWAY_FRONTEND_DIRECTIVE_OMP_WORDS_H

// As did_you_mean(), for a word of a directive that is not in parentheses.
const char *suggest_openmp_word(const char *word);

#endif
