#define REPORT(...) fprintf(stderr, __VA_ARGS__)
#include "../common/subscripts.h"
