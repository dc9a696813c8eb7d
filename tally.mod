!mod$ v1 sum:4bf0c725749f38b6
module tally
integer(4)::level
contains
subroutine raise_level()
!$acc routine seq
end
end
