// A program notes each failed expectation, and ends with `return failures != 0;`.
#include <stdio.h>

static int failures;

#define EXPECT(condition)                                                                          \
  ((condition) ? (void)0                                                                           \
               : (void)(failures++, fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition)))

// Checks the condition for each `i` below `count`, and reports the first that fails.
#define EXPECT_ALL(count, condition)                                                               \
  for (int i = 0, before = failures; i < (count) && failures == before; i++)                       \
  EXPECT(condition)
