! Each element on its own.
where (a > 0)
  a = a * 2 + b
  b = -a
  where (b < -8) b = 1
elsewhere (abs(a) > 3)
  a = max(b, a)
elsewhere
  b = 0
end where
where (chosen(2:9, 3)) a(2:9, 1) = a(2:9, 1) + b(1:8, 2)
! Elements that depend on others.
where (a(1:, :) > 1) a(1:, :) = a(:n - 2, :)
where (b(n:1:-1, :) > 0) b = b + 1
where (chosen) a = a + a(3, 3)
where (b > 0) b = b - maxval(b)
forall (i = 2:n, j = m:2:-2, chosen(i, j)) b(i, j) = b(i - 1, j - 1)
forall (i = 1:m, j = 1:m) b(i, j) = b(j, i)
