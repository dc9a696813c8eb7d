module omp_lib
  implicit none
  include 'omp_lib.inc'
end module

module omp_lib_kinds
  use omp_lib
end module
