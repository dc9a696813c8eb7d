#ifndef GANGWAY_SUPPORT_SPELLING_H
#define GANGWAY_SUPPORT_SPELLING_H

// The end of a message about an unknown word: "; did you mean 'X'?" if it is a slip away from one
// of `choices`, which are separated by spaces. Otherwise "".
const char *did_you_mean(const char *word, const char *choices);

#endif
