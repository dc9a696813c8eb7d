! Fixed form, openacc_lib.h, labelled loops and continued directives.
      PROGRAM FIXED
      INCLUDE 'openacc_lib.h'
      PARAMETER (N = 20)
      DIMENSION A(N, N), B(N)
      S = 0
C$ACC DATA COPYOUT(A)
C$ACC&     CREATE(B)
      IF (.NOT. ACC_IS_PRESENT(B)) ERROR STOP 1
*$ACC KERNELS
      DO 10 J = 1, N
      DO 10 I = 1, N
        A(I, J) = I - J
        IF (I .GE. J) GO TO 10
        A(I, J) = 0
   10 CONTINUE
*$ACC END KERNELS
!$ACC PARALLEL LOOP
!$ACC+  REDUCTION(+:S)
      DO 20 I = 1, N
        B(I) = A(I, 1)
        S = S + B(I)
   20 CONTINUE
C$ACC END DATA
      IF (S .NE. 190 .OR. A(1, 2) .NE. 0) ERROR STOP 2
      END
