!mod$ v1 sum:3af3983eccd5929f
module tally
integer(4)::level
contains
subroutine raise_level()
!$acc routine seq
end
subroutine add_checked(total,status,x)
real(8)::total
integer(4)::status
real(8)::x
!$acc routine seq
end
end
