! Explicit shapes, descriptors and array syntax, whose sizes are all passed in memory.
! RUN: mkdir -p %t.modules && flang -O1 -ffp-contract=off -J %t.modules %s -o %t && %t > %t.expected
! RUN: env SKEWER_OPTIONS=ignore-cost flang -O1 -ffp-contract=off -J %t.modules -fpass-plugin=%plugin -Rpass=skewer -c %s -o %t.o 2>&1 | FileCheck %s
! RUN: flang %t.o $(gcc -print-file-name=libgomp.so) -o %t && %t | diff - %t.expected
module kernels
contains
  subroutine multiply(n, m, c, a, b)
    integer :: n, m, i, j, k
    real(8) :: c(n, n), a(n, m), b(m, n)
    ! CHECK-DAG: fortran.f90:[[@LINE+1]]:{{.*}}parallel
    do j = 1, n
      do i = 1, n
        do k = 1, m
          c(i, j) = c(i, j) + a(i, k) * b(k, j)
        end do
      end do
    end do
  end subroutine

  subroutine smooth(x, y, weight)
    real(8) :: x(:, :), y(:, :), weight
    integer :: i, j
    ! CHECK-DAG: fortran.f90:[[@LINE+1]]:{{.*}}parallel
    do j = size(x, 2) - 1, 2, -1
      do i = 2, size(x, 1) - 1
        x(i, j) = weight * (y(i - 1, j) + y(i + 1, j) + y(i, j - 1) + y(i, j + 1))
      end do
    end do
  end subroutine

  subroutine blend(x, y)
    real(8) :: x(:, :), y(:, :)
    ! CHECK-DAG: fortran.f90:[[@LINE+1]]:{{.*}}parallel
    x = x / 3 + sqrt(abs(y))
  end subroutine
end module

program main
  use kernels
  real(8) :: a(40, 40), b(40, 40), c(40, 40)
  call random_init(.true., .true.)
  call random_number(a)
  call random_number(b)
  call random_number(c)
  call multiply(40, 30, c, a, b)
  call smooth(a, c, 0.25d0)
  call smooth(b(1:40:2, :), a(40:1:-2, :), 0.5d0)
  call blend(c(3:30, 2:40:2), b(1:28, 1:20))
  print '(z16)', a, b, c
end program
