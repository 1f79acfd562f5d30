! The memory of memory.h, and what the kernels call.
module memory
  use iso_c_binding
  implicit none
  integer, parameter :: span = 32768, most_rows = 512, records = 8192

  type, bind(c) :: job_type
    integer(c_int) :: n, m, flag, reals(0:3), integers(0:2)
    integer(c_int), dimension(0:most_rows - 1) :: rows, others, lengths
    real(c_double) :: scale
  end type
  type, bind(c) :: point_type
    real(c_double) :: x, y
    integer(c_int) :: tag, unused
  end type
  type row_type
    real(8), pointer :: p(:)
    integer :: length
  end type

  type(job_type), bind(c) :: job
  real(c_double), bind(c), target :: reals(0:6 * span - 1)
  real(c_double), bind(c) :: work(0:31), shared(0:31), results(0:3)
  integer(c_int), bind(c), target :: integers(0:3 * span - 1)
  type(point_type), bind(c) :: points(0:records - 1), marks(0:records - 1)
  complex(c_double_complex), bind(c) :: z(0:records - 1), w(0:records - 1)
  type(row_type) :: rows(0:most_rows - 1), others(0:most_rows - 1)

  interface
    subroutine check(seed, kernel, may_overlap) bind(c)
      import
      integer(c_long), value :: seed
      integer(c_int), value :: may_overlap
      type(c_funptr), value :: kernel
    end subroutine
    subroutine aim_rows()
    end subroutine
    subroutine stopped(at) bind(c)
      import
      integer(c_int), value :: at
    end subroutine
  end interface
contains
  subroutine blend(length, to, from)
    integer :: length, j
    real(8) :: to(length), from(length)
    do j = 1, length
      to(j) = to(j) * 0.5d0 + from(j) / 3
    end do
  end subroutine

  subroutine through_work(length, to, from)
    integer :: length
    real(8) :: to(length), from(length)
    work(:length - 1) = from + to
    to = work(length - 1:0:-1) * 0.5d0
  end subroutine

  subroutine twice(length, to, from)
    integer :: length
    real(8) :: to(*), from(*)
    call blend(length, to, from)
    call blend(length, to, from(2))
  end subroutine

  subroutine overrun(length, to, from)
    integer :: length
    real(8) :: to(*), from(*)
    call blend(length + 1, to, from)
  end subroutine

  subroutine counted(length, to, from)
    integer :: length
    real(8) :: to(*), from(*)
    call blend(length, to, from)
    to(1) = to(1) + results(3)
    results(3) = results(3) + 1
  end subroutine
end module

module aimed
  real(8), pointer, contiguous :: a(:), b(:), c(:), d(:)
  integer, pointer :: table(:), starts(:), bins(:)
end module

module owned
  real(8), allocatable :: a(:), b(:), c(:), d(:)
  integer, allocatable :: table(:), starts(:), bins(:)
end module

subroutine aim_rows()
  use memory, only: rows, others, reals, job
  do i = 0, job%n
    rows(i)%p(0:) => reals(job%rows(i):)
    others(i)%p(0:) => reals(job%others(i):)
    rows(i)%length = job%lengths(i)
  end do
end subroutine
