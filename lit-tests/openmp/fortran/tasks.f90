! RUN: %check-fortran
! Tasks: copies made at creation, dependences, groups, task loops and detached tasks.
program tasks
  use omp_lib
  implicit none
  integer :: i, x, y, total, squares(40), fixed(3), sums(5)
  integer, allocatable :: heap(:)
  integer(omp_event_handle_kind) :: event
  logical :: inside

  !$omp parallel num_threads(3)
  !$omp single
  total = fibonacci(15)
  print *, total

  heap = [1, 2, 3]
  fixed = 0
  do i = 1, 5
    heap = heap * 2
    fixed = fixed + i
    !$omp task firstprivate(heap, fixed, i) priority(i)
    sums(i) = sum(heap) + sum(fixed)
    !$omp end task
  end do
  heap = -1
  !$omp taskwait
  print *, sums

  x = 1
  do i = 1, 8
    !$omp task depend(inout: x) firstprivate(i)
    x = 2 * x + i
    !$omp end task
    !$omp task depend(in: x) depend(out: y)
    y = x
    !$omp end task
  end do
  !$omp taskwait
  print *, x, y

  total = 0
  !$omp taskgroup
  !$omp task untied
  !$omp task mergeable
  !$omp taskyield
  !$omp atomic
  total = total + 5
  !$omp end task
  !$omp end task
  !$omp end taskgroup
  !$omp task if(total < 0) final(total > 0)
  inside = omp_in_final()
  !$omp end task
  print *, total, inside

  x = 3
  !$omp taskloop grainsize(4) firstprivate(x)
  do i = 1, 40
    squares(i) = i * i + x
  end do
  print *, sum(squares)
  !$omp taskloop num_tasks(5)
  do i = 1, 40, 3
    squares(i) = 0
  end do
  print *, sum(squares)

  !$omp task detach(event)
  x = 99
  !$omp end task
  call omp_fulfill_event(event)
  !$omp taskwait
  print *, x
  !$omp end single
  !$omp end parallel
contains
  recursive integer function fibonacci(n) result(value)
    integer, intent(in) :: n
    integer :: left, right
    if (n < 2) then
      value = n
      return
    end if
    !$omp task shared(left)
    left = fibonacci(n - 1)
    !$omp end task
    !$omp task shared(right)
    right = fibonacci(n - 2)
    !$omp end task
    !$omp taskwait
    value = left + right
  end function
end program
