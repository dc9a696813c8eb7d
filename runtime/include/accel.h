/* The name that PGI's compilers had for openacc.h. */
#include "openacc.h"
