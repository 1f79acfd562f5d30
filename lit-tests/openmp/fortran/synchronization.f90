! RUN: %check-fortran
! Sections, single, masked, critical, the atomics, flush, workshare, nested teams and leagues.
program synchronization
  use omp_lib
  implicit none
  integer :: i, plain, named, counted, ticket, tickets(400), last, a(50), b(50), most, sizes(0:3), swapped
  integer(1) :: small
  real(8) :: half
  complex :: narrow
  logical :: flag

  plain = 0
  !$omp parallel sections num_threads(2) reduction(+: plain) lastprivate(last)
  !$omp section
  plain = plain + 1
  last = 1
  !$omp section
  plain = plain + 20
  last = 2
  !$omp section
  plain = plain + 300
  last = 3
  !$omp end parallel sections
  print *, plain, last

  plain = 0
  named = 0
  counted = 0
  half = 0
  narrow = 0
  small = 0
  most = 0
  tickets = 0
  flag = .false.
  !$omp parallel num_threads(4) private(ticket) proc_bind(close)
  do i = 1, 100
    !$omp critical
    plain = plain + 1
    !$omp critical (inner)
    named = named + 2
    !$omp end critical (inner)
    !$omp end critical
    !$omp atomic capture
    counted = counted + 1
    ticket = counted
    !$omp end atomic
    tickets(ticket) = tickets(ticket) + 1
    !$omp atomic update seq_cst
    half = half + 0.5d0
    !$omp atomic
    narrow = narrow + (2, 1)
    !$omp atomic
    small = ieor(small, int(i, 1))
    !$omp atomic
    most = max(most, ticket)
  end do
  !$omp flush
  !$omp barrier
  !$omp single
  plain = plain + 1000
  !$omp end single
  !$omp masked filter(2)
  named = named + omp_get_thread_num()
  !$omp end masked
  !$omp master
  !$omp atomic write release
  flag = .true.
  !$omp atomic capture
  swapped = counted
  counted = -1
  !$omp end atomic
  !$omp end master
  !$omp end parallel
  !$omp atomic read acquire
  last = most
  print *, plain, named, counted, swapped, all(tickets == 1), half, narrow, small, last, flag

  b = [(i, i = 1, 50)]
  !$omp parallel workshare num_threads(3)
  a = 2 * b
  b = a + b
  !$omp end parallel workshare
  print *, sum(a), sum(b)

  call omp_set_max_active_levels(2)
  !$omp parallel num_threads(2)
  !$omp parallel num_threads(2)
  sizes(2 * omp_get_ancestor_thread_num(1) + omp_get_thread_num()) = 10 * omp_get_level() + omp_get_num_threads()
  !$omp end parallel
  !$omp end parallel
  !$omp parallel if(last < 0) num_threads(5)
  counted = omp_get_num_threads()
  !$omp end parallel
  print *, sizes, counted

  plain = 0
  !$omp teams num_teams(2) reduction(+: plain)
  !$omp distribute
  do i = 1, 50
    plain = plain + i
  end do
  !$omp end teams
  !$omp teams distribute parallel do num_teams(2) dist_schedule(static, 7)
  do i = 1, 50
    a(i) = a(i) + i
  end do
  !$omp teams distribute parallel do simd num_teams(2)
  do i = 1, 50
    a(i) = a(i) + 1
  end do
  print *, plain, sum(a)
end program
