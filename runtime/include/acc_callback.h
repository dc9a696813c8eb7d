/* The name that acc_prof.h has had since OpenACC 3.2. */
#include "acc_prof.h"
