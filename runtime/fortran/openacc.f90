! The OpenACC module. It holds only constants and interfaces, so it has no object code.
module openacc
  implicit none
  include "openacc_lib.h"
end module openacc
