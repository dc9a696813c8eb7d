!$ACC KERNELSLOOP COPY(A)
do i = 1, n
  a(i) = -i
end do
