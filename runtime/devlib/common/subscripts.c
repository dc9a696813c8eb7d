#define REPORT printf
#include "subscripts.h"
