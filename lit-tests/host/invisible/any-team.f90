! Where the host's flags let floats be fused or regrouped, a result still does not depend on the number of threads.
! RUN: mkdir -p %t.modules && for flags in -O2 "-O3 -ffast-math"; do \
! RUN:   flang $flags -march=native -J %t.modules -fpass-plugin=%plugin -Rpass=skewer %s -o %t 2>&1 | FileCheck %s && \
! RUN:   OMP_NUM_THREADS=1 %t > %t.alone || exit; \
! RUN:   for threads in 2 3 7; do OMP_NUM_THREADS=$threads %t | cmp - %t.alone || exit; done; \
! RUN: done
! CHECK-COUNT-3: remark: {{.*(parallel|shared among threads)}}
module kernels
contains
  subroutine multiply(n, c, a, b)
    integer :: n, i, j, k
    real(8) :: c(n, n), a(n, n), b(n, n), term
    do j = 1, n
      do i = 1, n
        do k = 1, n
          term = a(i, k) * b(k, j)
          c(i, j) = c(i, j) + term
        end do
      end do
    end do
  end subroutine

  subroutine blend(n, c, a, b)
    integer :: n, i, j
    real(8) :: c(n, n), a(n, n), b(n, n), left, right
    do j = 2, n - 1
      do i = 2, n - 1
        left = a(i - 1, j) * b(i, j - 1)
        right = a(i + 1, j) * b(i, j + 1)
        c(i, j) = (left + right) / 3 - c(i, j) * left
      end do
    end do
  end subroutine

  subroutine project(n, y, a, x)
    integer :: n, i, j
    real(8) :: y(n), a(n, n), x(n)
    do j = 1, n
      do i = 1, n
        y(j) = y(j) + a(i, j) * x(i)
      end do
    end do
  end subroutine
end module

program main
  use kernels
  integer :: n
  real(8), allocatable :: a(:, :), b(:, :), c(:, :)
  call random_init(.true., .true.)
  do n = 301 + command_argument_count(), 450, 122
    allocate(a(n, n), b(n, n), c(n, n))
    call random_number(a)
    call random_number(b)
    call random_number(c)
    call multiply(n, c, a, b)
    call blend(n, a, c, b)
    call project(n, b(:, 1), a, c(:, 2))
    print '(z16)', iparity(transfer(c, [0_8])), iparity(transfer(a, [0_8])), iparity(transfer(b, [0_8]))
    deallocate(a, b, c)
  end do
end program
