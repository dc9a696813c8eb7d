! At run time, SELECTED_REAL_KIND gives only kinds that can be compiled.
! RUN: gwfc %s -o %t && %t
use iso_fortran_env
do i = 1, 40
  k = selected_real_kind(i + command_argument_count())
  if (k > 0 .and. all(real_kinds /= k) .or. i == 15 .and. k /= 8) error stop i
end do
end
