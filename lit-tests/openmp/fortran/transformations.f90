! RUN: %check-fortran
! Tiled and unrolled loops visit their iterations in the order that the directive asks for.
program transformations
  implicit none
  integer :: i, j, count, visit(5, 7)

  count = 0
  !$omp tile sizes(3, 2)
  do j = 1, 7
    do i = 1, 5
      count = count + 1
      visit(i, j) = count
    end do
  end do
  print '(5i3)', visit

  count = 0
  !$omp unroll
  do i = 10, 1, -3
    count = count * 20 + i
  end do
  print *, count
end program
