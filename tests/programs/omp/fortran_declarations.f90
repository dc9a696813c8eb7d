! Mappers, reductions and variants that another file declares; metadirectives; and iterators.
! SOURCES: Inputs/declarations.f90
program uses_declarations
  use declarations
  use omp_lib
  implicit none
  logical :: offloads
  offloads = omp_get_num_devices() > 0
  call mappers()
  call components()
  call iterators()
  call reductions()
  call variants()
  call metadirectives(.true.)
  call objects()
contains
  subroutine mappers()
    type(vector) :: v(3)
    type(pair) :: p
    procedure(exchange), pointer :: action
    integer :: i
    do i = 1, 3
      allocate (v(i)%values(4), source=1)
      v(i)%used = i
      v(i)%spare = 7
    end do
    !$omp target teams distribute
    do i = 1, 3
      v(i)%values(1:v(i)%used) = 10 * i
      v(i)%spare = 0
    end do
    if (any(v(2)%values /= [20, 20, 1, 1]) .or. (offloads .and. v(2)%spare /= 7)) error stop 1
    !$omp target data map(to: v)
    !$omp target
    v(3)%values(1:3) = 5
    !$omp end target
    !$omp target update from(mapper(head): v(3))
    !$omp end target data
    if (any(v(3)%values(:2) /= [5, merge(30, 5, offloads)])) error stop 2
    p = pair(v(1), [0])
    action => exchange
    !$omp target
    call action(p)
    !$omp end target
    if (p%second(1) /= 10 .or. v(1)%values(1) /= 0) error stop 18
  end subroutine

  subroutine components()
    type node
      integer :: key
      type(node), allocatable :: next
      integer, allocatable :: unused(:)
      integer, pointer :: shared(:) => null()
    end type
    type(node), pointer :: list
    integer, target :: table(2)
    allocate (list)
    allocate (list%next)
    allocate (list%next%next)
    table = 1
    list%shared => table
    !$omp target map(from: list)
    list%next%next%key = 3
    !$omp end target
    if (list%next%next%key /= 3 .or. allocated(list%next%unused)) error stop 3
    ! A pointer's target is no part of the record.
    !$omp target enter data map(to: list)
    if (offloads .and. omp_target_is_present(c_loc(table), 0) /= 0) error stop 4
    !$omp target exit data map(delete: list)
    ! Only the named component comes back.
    !$omp target enter data map(to: list%shared)
    list%key = 9
    !$omp target exit data map(from: list%shared)
    if (list%key /= 9) error stop 5
  end subroutine

  subroutine iterators()
    type row
      integer, pointer :: p(:)
    end type
    type(row) :: rows(4)
    integer :: i, a(6)
    do i = 1, 4
      allocate (rows(i)%p(2), source=i)
    end do
    !$omp target teams loop map(iterator(k = 1:4), tofrom: rows(k)%p) map(to: rows)
    do i = 1, 4
      rows(i)%p(2) = -rows(i)%p(1)
    end do
    if (any(rows(3)%p /= [3, -3])) error stop 6
    a = 0
    !$omp target data map(tofrom: a)
    a = 1
    !$omp target update to(iterator(integer :: k = 1:6:5): a(k)) to(a(2:4:2))
    !$omp end target data
    if (offloads .and. any(a /= [1, 1, 0, 1, 0, 1])) error stop 7
  end subroutine

  subroutine reductions()
    type(extreme) :: top
    real(8) :: x(500), wide
    integer :: i, k, count
    x = [(modulo(37 * i, 501), i = 1, 500)]
    wide = 0
    count = 0
    !$omp target teams distribute parallel do reduction(best: top) reduction(widest: wide, count)
    do i = 1, 500
      call keep_best(top, extreme(x(i), i))
      wide = max(wide, x(i))
      count = max(count, i)
    end do
    if (top%place /= maxloc(x, 1)) error stop 19
    top = extreme()
    !$omp target teams distribute reduction(best: top)
    do k = 0, 4
      !$omp parallel do reduction(best: top)
      do i = 100 * k + 1, 100 * k + 100
        call keep_best(top, extreme(x(i), i))
      end do
    end do
    if (top%place /= maxloc(x, 1) .or. wide /= 500 .or. count /= 500) error stop 8
  end subroutine

  subroutine variants()
    integer, target :: seen(2)
    type(c_ptr) :: p
    if (place() /= 1) error stop 9
    !$omp parallel num_threads(1)
    seen(1) = place()
    !$omp end parallel
    !$omp target map(from: seen(2:2))
    seen(2) = place()
    !$omp end target
    if (any(seen /= [2, merge(3, 1, offloads)])) error stop 10
    !$omp target data map(seen)
    !$omp dispatch
    call given(c_loc(seen), p)
    if (.not. c_associated(p, omp_get_mapped_ptr(c_loc(seen), omp_get_default_device()))) error stop 11
    !$omp dispatch novariants(seen(1) == 2)
    call given(c_loc(seen), p)
    if (c_associated(p)) error stop 12
    !$omp end target data
  end subroutine

  subroutine metadirectives(is_large)
    logical :: is_large, was_on_host
    integer :: i, levels(4)
    !$omp target map(from: levels)
    !$omp metadirective when(device={kind(gpu)}: parallel do) otherwise(simd)
    do i = 1, 4
      levels(i) = omp_get_level()
    end do
    !$omp end target
    if (any(levels /= merge(1, 0, offloads))) error stop 13
    !$omp begin metadirective when(user={condition(is_large)}: target map(from: was_on_host))
    was_on_host = omp_is_initial_device()
    !$omp end metadirective
    if (was_on_host .eqv. offloads) error stop 14
  end subroutine

  subroutine objects()
    integer(omp_depend_kind) :: dependence
    integer(omp_interop_kind) :: stream
    integer :: a(2)
    !$omp depobj(dependence) depend(inout: a(1))
    !$omp target nowait map(from: a) depend(depobj: dependence)
    a = 1
    !$omp end target
    !$omp target nowait map(a) depend(iterator(k = 1:2), inout: a(k))
    a = 3 * a
    !$omp end target
    !$omp taskwait depend(in: a(2))
    !$omp depobj(dependence) destroy
    if (any(a /= 3)) error stop 15
    !$omp interop init(targetsync: stream)
    if ((stream /= omp_interop_none) .neqv. offloads) error stop 16
    !$omp interop destroy(stream)
    if (stream /= omp_interop_none) error stop 17
  end subroutine
end program
