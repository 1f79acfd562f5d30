! Module arrays, counters and work arrays that are passed to a routine, and a check that only reports an error.
! RUN: mkdir -p %t.modules
! RUN: flang -O2 -ffp-contract=off -module-dir %t.modules %s -o %t.plain && %t.plain > %t.expected
! RUN: %sharing flang -O2 -ffp-contract=off -module-dir %t.modules %shared && %same
module fields
  real(8), allocatable :: grid(:,:)
  complex(8) :: limit(1), front(64), back(64)
contains
  subroutine pass(level, from, to)
    complex(8) :: from(64), to(64)
    do i = 1, 64
      to(i) = from(i) + from(mod(i + 2**level, 64) + 1)
    end do
  end subroutine

  subroutine transform(levels, column)
    integer :: column
    if (levels > int(limit(1))) stop 'too many levels'
    do level = 1, levels
      call pass(level, front, back)
      call pass(level, back, front)
    end do
    front(1) = front(1) + column
  end subroutine

  ! CHECK: in columns: 1 call, {{.*}} shared
  subroutine columns(levels)
    do j = lbound(grid, 2), ubound(grid, 2)
      front = grid(:, j)
      call transform(levels, j)
      grid(:, j) = real(front)
    end do
    print *, j
  end subroutine

  ! CHECK: in greatest: 1 call, {{.*}} shared
  real(8) function greatest(x)
    real(8) :: x(:,:)
    greatest = maxval(x)
  end function
end module

program main
  use fields
  allocate(grid(64, -3:40))
  grid = reshape([(mod(k * 37, 101) / 7d0, k = 1, size(grid))], shape(grid))
  limit = 5
  call columns(3)
  print *, grid, front, back, greatest(grid(::2, :))
end
