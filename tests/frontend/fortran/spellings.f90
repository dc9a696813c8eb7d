! A file saved with a BOM, CRLF, tabs and capitals, in a folder with a space and an accent; modules
! in another folder; a directive far past column 132; debug information.
! RUN: rm -rf %t; mkdir -p "%t/mes données" %t/mods; cd %t
! RUN: { printf '\xef\xbb\xbf'; sed -n '/^module/,$p' %s | tr a-z A-Z \
! RUN:   | sed "s/^  /\t/; s/ COPY/$(printf '%%200s')COPY/; s/$/\r/"; } > "mes données/a b.f90"
! RUN: gwfc -acc=sim -g -module mods "mes données/a b.f90" -o program && ./program | FileCheck %s
! RUN: test -f mods/sizes.mod
! CHECK: 55
module sizes
  integer, parameter :: n = 10
end module

program spellings
  use sizes
  integer :: i, total, a(n)
  total = 0
  !$acc parallel loop copyout(a) &
  !$acc reduction(+:total)
  do i = 1, n
    a(i) = i
    total = total + a(i)
  end do
  print *, total
end program
