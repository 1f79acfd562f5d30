! RUN: %check-fortran
! Worksharing loops: every schedule, collapse, ordered, nowait, last values, linear and simd.
program loops
  use omp_lib
  implicit none
  integer, parameter :: n = 103
  integer :: i, j, k, last, step, total, owner(n), seen(n), grid(7, 9), order(n), filled
  integer(8) :: wide, big
  real(8) :: x(n)

  !$omp parallel do schedule(static, 4) num_threads(3)
  do i = 1, n
    owner(i) = omp_get_thread_num()
  end do
  print '(30i2)', owner(1:30)

  seen = 0
  !$omp parallel num_threads(4)
  !$omp do schedule(static)
  do i = 1, n
    seen(i) = seen(i) + i
  end do
  !$omp do schedule(dynamic, 3)
  do i = n, 1, -1
    seen(i) = seen(i) * 2
  end do
  !$omp do schedule(guided, 2)
  do i = 2, n, 5
    seen(i) = seen(i) + 1000
  end do
  !$omp do schedule(runtime)
  do i = n, 1, -7
    seen(i) = -seen(i)
  end do
  !$omp do schedule(monotonic: dynamic)
  do i = 5, 4
    seen(i) = 0
  end do
  !$omp do schedule(auto)
  do i = 1, n
    seen(i) = seen(i) + 1
  end do
  !$omp end do nowait
  !$omp end parallel
  print '(10i7)', seen

  !$omp parallel do collapse(2) schedule(dynamic, 5) lastprivate(last) num_threads(3)
  do j = 9, 1, -1
    do i = 1, 7
      grid(i, j) = 10 * j + i
      last = i * 100 + j
    end do
  end do
  print '(7i4)', grid, last

  filled = 0
  !$omp parallel do ordered schedule(dynamic, 2) num_threads(3)
  do i = 1, n
    !$omp ordered
    filled = filled + 1
    order(filled) = i
    !$omp end ordered
  end do
  print *, all(order == [(i, i = 1, n)])

  k = 5
  !$omp parallel num_threads(3)
  !$omp do firstprivate(k) lastprivate(k)
  do i = 1, n
    seen(i) = k
    if (i == n) k = 77
  end do
  !$omp end parallel
  print *, sum(seen), k

  step = 10
  !$omp parallel num_threads(3)
  !$omp do linear(step: 2)
  do i = 1, n
    seen(i) = step
    step = step + 2
  end do
  !$omp end parallel
  print *, seen(1), seen(50), seen(n), step

  total = 0
  !$omp simd reduction(+: total) safelen(8)
  do i = 1, n
    x(i) = i * 0.5d0
    total = total + i
  end do
  print *, total, sum(x), i

  !$omp parallel do simd reduction(+: total) num_threads(3)
  do i = 1, n
    total = total + 2 * i
  end do
  print *, total

  wide = 0
  !$omp parallel do reduction(+: wide) schedule(guided) num_threads(2)
  do big = 4000000000_8, 9000000000_8, 1000000001_8
    wide = wide + big
  end do
  print *, wide

  total = 0
  !$omp parallel num_threads(3)
  call orphaned(total)
  !$omp loop reduction(+: total)
  do i = 1, n
    total = total + 1
  end do
  !$omp end parallel
  print *, total
contains
  subroutine orphaned(total)
    integer :: total, i
    !$omp do reduction(+: total)
    do i = 1, 10
      total = total + i
    end do
  end subroutine
end program
