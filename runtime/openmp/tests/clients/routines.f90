! Prints what the Fortran forms of the routines return.
program routines
  use omp_lib
  implicit none
  integer(omp_nest_lock_kind) :: lock
  integer(omp_sched_kind) :: kind
  integer(8) :: chunk
  integer :: total, length
  character(12) :: text

  call omp_set_num_threads(3_8)
  call omp_set_schedule(omp_sched_guided, 5)
  call omp_get_schedule(kind, chunk)
  call omp_init_nest_lock(lock)
  total = 0
  !$omp parallel
  call omp_set_nest_lock(lock)
  total = total + omp_test_nest_lock(lock) * omp_get_thread_num() + omp_get_team_size(1_8)
  call omp_unset_nest_lock(lock)
  call omp_unset_nest_lock(lock)
  !$omp end parallel
  call omp_destroy_nest_lock(lock)
  call omp_set_affinity_format('%0.3N of %L')
  length = omp_capture_affinity(text, '')
  print *, total, kind, chunk, omp_in_parallel(), omp_get_team_size(2_8**32), length, '[', text, ']'
end program
