C Fixed form, with blanks left out and DO loops that end at labels.
      PROGRAM P
      REAL A(10,10), S
      COMMON /C/ X, Y(3)
      S = 0
      X = 2
C$OMP TARGET DATA MAP(FROM:A)
C$OMP TARGET TEAMS DISTRIBUTE
C$OMP+ REDUCTION(+:S) MAP(TO:/C/)
      DO 20 J=1,10
*$OMP PARALLELDO REDUCTION(+:S) ! note
      DO10I=1,10
      A(I,J) = X
      S = S + 1
   10 CONTINUE
C$OMP END PARALLEL DO
   20 CONTINUE
!$OMP ENDTARGETDATA
      IF (S.NE.100 .OR. A(3,3).NE.2) STOP 1
      END
