module declarations
  use iso_c_binding
  implicit none
  type extreme
    real(8) :: value = -1
    integer :: place = 0
  contains
    procedure :: keep_best
  end type
  type vector
    integer :: used, spare
    integer, pointer :: values(:)
  end type
  type pair
    type(vector) :: first
    integer, allocatable :: second(:)
  end type
  !$omp declare mapper(vector :: v) map(v%used, v%values(1:v%used))
  !$omp declare mapper(head: vector :: v) map(from: v%values(1:1))
  !$omp declare mapper(pair :: p) map(p, p%first)
  !$omp declare reduction(best: extreme: call keep_best(omp_out, omp_in))
  !$omp declare reduction(widest: integer, real(8): &
  !$omp   omp_out = max(abs(omp_out), abs(omp_in))) initializer(omp_priv = 0)
contains
  subroutine keep_best(a, b)
    !$omp declare target
    class(extreme) :: a
    type(extreme) :: b
    if (b%value > a%value) a%place = b%place
    a%value = max(a%value, b%value)
  end subroutine

  subroutine exchange(p)
    !$omp declare target enter(exchange) indirect
    type(pair) :: p
    p%second(1) = p%first%values(1)
    p%first%values(1) = 0
  end subroutine

  integer function in_parallel()
    !$omp declare target
    in_parallel = 2
  end function
  integer function on_gpu()
    !$omp declare target
    on_gpu = 3
  end function
  integer function place()
    !$omp declare variant(in_parallel) match(construct={parallel})
    !$omp declare variant(on_gpu) match(device={arch("nvptx")})
    !$omp declare target
    place = 1
  end function

  subroutine given_device(p, seen)
    type(c_ptr) :: p, seen
    seen = p
  end subroutine
  subroutine given(p, seen)
    type(c_ptr) :: p, seen
    !$omp declare variant(given_device) match(construct={dispatch}) adjust_args(need_device_ptr: p)
    seen = c_null_ptr
  end subroutine
end module
