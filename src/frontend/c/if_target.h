#ifndef GANGWAY_FRONTEND_C_IF_TARGET_H
#define GANGWAY_FRONTEND_C_IF_TARGET_H

// Preprocessed C++ with plain `if` statements for its `if target` ones; NULL if it has none.
char *rewrite_if_target(const char *text, const char *path);

#endif
