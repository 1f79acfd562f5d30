! RUN: %check-fortran
! Private copies of every kind of variable, threadprivate, and reductions by value and by reference.
module state
  implicit none
  integer :: counter = 3
  !$omp threadprivate(counter)
  type pair
    integer :: first = 1
    real(8) :: second = 2
  end type
end module

program sharing
  use omp_lib
  use state
  implicit none
  integer :: i, me, scalar, fixed(5), results(0:2), histogram(0:3), most, bits, block_a, block_b
  integer, allocatable :: heap(:)
  real(8) :: scaled
  real :: least
  complex(8) :: z
  logical :: every, some
  character(len=5) :: word
  type(pair) :: both
  common /pool/ block_a, block_b
  !$omp threadprivate(/pool/)

  scalar = 7
  fixed = [1, 2, 3, 4, 5]
  heap = [10, 20, 30]
  word = 'hello'
  both = pair(5, 6)
  !$omp parallel num_threads(3) private(me) firstprivate(scalar, fixed, heap, word, both)
  me = omp_get_thread_num()
  scalar = scalar + me
  fixed = fixed * (me + 1)
  heap = heap + me
  word(1:1) = achar(65 + me)
  both%first = both%first + me
  !$omp barrier
  results(me) = scalar + sum(fixed) + sum(heap) + iachar(word(1:1)) + iachar(word(5:5)) + both%first
  !$omp end parallel
  print *, results, scalar, fixed, heap, word, both%first

  !$omp parallel num_threads(3) default(private) shared(results)
  me = omp_get_thread_num()
  scalar = me * me
  !$omp barrier
  results(me) = scalar + both%first
  !$omp end parallel
  print *, results

  counter = 40
  block_a = 1
  block_b = 2
  !$omp parallel num_threads(3) copyin(counter, /pool/)
  counter = counter + omp_get_thread_num()
  block_b = block_b * (1 + omp_get_thread_num())
  !$omp end parallel
  !$omp parallel num_threads(3)
  results(omp_get_thread_num()) = counter * 100 + block_a * 10 + block_b
  !$omp end parallel
  print *, results, counter

  !$omp parallel num_threads(3) private(scalar, fixed)
  !$omp single
  scalar = 11
  fixed = 2
  !$omp end single copyprivate(scalar, fixed)
  results(omp_get_thread_num()) = scalar + sum(fixed)
  !$omp end parallel
  print *, results

  histogram = 100
  heap = 0
  most = -1000
  least = 1000
  scaled = 3
  z = (1, 1)
  bits = 0
  every = .true.
  some = .false.
  !$omp parallel do num_threads(3) reduction(+: histogram, heap, z) reduction(max: most) reduction(min: least) &
  !$omp reduction(*: scaled) reduction(ieor: bits) reduction(.and.: every) reduction(.or.: some)
  do i = 1, 30
    histogram(mod(i, 4)) = histogram(mod(i, 4)) + i
    heap(1 + mod(i, 3)) = heap(1 + mod(i, 3)) + 1
    z = z + cmplx(i, -2 * i, 8)
    most = max(most, -i)
    least = min(least, i + 0.5)
    scaled = scaled * 2
    bits = ieor(bits, i * i)
    every = every .and. i < 30
    some = some .or. i == 17
  end do
  print *, histogram, heap, z, most, least, scaled, bits, every, some

  scalar = 0
  !$omp parallel num_threads(4) reduction(+: scalar)
  scalar = scalar + omp_get_thread_num()
  !$omp end parallel
  print *, scalar

  call assumed('abcdefg', fixed)
contains
  subroutine assumed(text, values)
    character(len=*), intent(in) :: text
    integer :: values(:)
    character(len=len(text)) :: copy
    copy = text
    !$omp parallel num_threads(3) firstprivate(copy, values)
    copy(2:2) = achar(48 + omp_get_thread_num())
    values(1) = omp_get_thread_num()
    !$omp barrier
    results(omp_get_thread_num()) = iachar(copy(2:2)) + iachar(copy(7:7)) + sum(values)
    !$omp end parallel
    print *, results, copy
  end subroutine
end program
