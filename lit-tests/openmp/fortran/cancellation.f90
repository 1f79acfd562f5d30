! RUN: env OMP_CANCELLATION=true %check-fortran
! Each kind of region is cancelled, and the code after it goes on.
program cancellation
  use omp_lib
  implicit none
  integer :: i, reached, found

  reached = 0
  !$omp parallel num_threads(3)
  if (omp_get_thread_num() == 1) then
    !$omp cancel parallel
  end if
  do while (omp_get_num_threads() > 0)
    !$omp cancellation point parallel
  end do
  reached = 1
  !$omp end parallel
  print *, reached

  found = 0
  !$omp parallel num_threads(3)
  !$omp do schedule(dynamic)
  do i = 1, 1000
    if (i == 7) found = i
    !$omp cancel do if(i == 7)
    if (i == 7) found = -1
  end do
  !$omp atomic
  reached = reached + 1
  !$omp end parallel
  print *, found, reached

  !$omp parallel num_threads(2)
  !$omp sections
  !$omp section
  found = 1
  !$omp cancel sections
  found = 2
  !$omp end sections
  !$omp end parallel
  print *, found

  !$omp parallel num_threads(2)
  !$omp single
  !$omp taskgroup
  !$omp task
  found = 3
  !$omp cancel taskgroup
  found = 4
  !$omp end task
  !$omp end taskgroup
  !$omp end single
  !$omp end parallel
  print *, found
end program
