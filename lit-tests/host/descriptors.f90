! However flang reaches an array, and with the two versions of a loop that it makes at -O3, the whole nest is raised.
! RUN: mkdir -p %t.modules && flang -O3 -ffp-contract=off -J %t.modules %s -o %t && %t > %t.expected
! RUN: env SKEWER_OPTIONS=ignore-cost flang -O3 -ffp-contract=off -J %t.modules -fpass-plugin=%plugin -Rpass=skewer %s -o %t 2>&1 | FileCheck %s
! RUN: %t | diff - %t.expected
module kernels
  real(8), allocatable :: held(:, :)
  real(8), pointer :: aimed(:, :)
  type record
    real(8), allocatable :: part(:, :)
  end type
contains
  subroutine from_module(it, n)
    type(record) :: it
    ! CHECK-DAG: descriptors.f90:[[@LINE+1]]:5: {{.*}}parallel
    do j = 1, n
      do i = 1, n
        held(i, j) = held(i, j) / aimed(j, i) + it%part(i, j)
      end do
    end do
  end subroutine

  subroutine assumed(z, x, y)
    real(8) :: z(:, :), x(:, :), y(:, :)
    ! CHECK-DAG: descriptors.f90:[[@LINE+1]]:5: {{.*}}in registers
    do j = 1, size(z, 2)
      do k = 1, size(x, 2)
        do i = 1, size(z, 1)
          z(i, j) = z(i, j) + x(i, k) * y(k, j)
        end do
      end do
    end do
  end subroutine

  subroutine rotate(x, y, n)
    complex(8) :: x(n, n), y(n, n)
    ! CHECK-DAG: descriptors.f90:[[@LINE+1]]:5: {{.*}}parallel
    do j = 1, n
      do i = 1, n
        x(i, j) = x(i, j) * y(j, i)
      end do
    end do
  end subroutine
end module

program main
  use kernels
  type(record) :: it
  real(8), target :: a(40, 40), b(40, 40)
  complex(8) :: u(40, 40), v(40, 40)
  allocate(held(0:40, 40), it%part(40, -1:40))
  call random_init(.true., .true.)
  call random_number(a)
  call random_number(b)
  call random_number(held)
  call random_number(it%part)
  aimed => a
  call from_module(it, 40)
  aimed => b(40:1:-2, 1:40:2)
  call from_module(it, 20)
  call assumed(held(1:30, :), a(3:32, 2:20), b(1:19, :))
  call assumed(held(1:40:2, :), a(1:20, :), b)
  call assumed(held(1:40, 40:1:-1), a, b)
  u = cmplx(a, b, 8)
  v = cmplx(b, held(1:40, :), 8)
  call rotate(u, v, 40)
  print '(z16)', held, u
end program
