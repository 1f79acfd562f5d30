//! The functions that MLIR programs call to print, copy and read the clock, under upstream's names.
//!
//! They write through C's `stdout`, so their output stays in order with a program's own `printf`. As a Rust library
//! this exports no C symbol: a JIT finds the functions through [`symbol`]. Built with `--cfg standalone`, it exports
//! each under its C name, for programs to link.
//!
//! Its C functions are stable. As a Rust crate it is internal to Skewer, and may change in any release.

#![no_std]

mod element;
mod memref;

use core::ffi::{CStr, c_char, c_void};

use element::{Brain, Complex, Element, Half, Vector4x4, text};
use memref::{Descriptor, Unranked, View};

unsafe extern "C" {
    static stderr: *mut libc::FILE;
}

/// Declares C functions, and [`symbol`] to find them.
macro_rules! functions {
    ($($name:ident($($argument:ident: $ty:ty),*) $(-> $result:ty)? = $body:expr;)*) => {
        $(
            #[allow(non_snake_case, unused_unsafe, reason = "the names are upstream's; only some take pointers")]
            #[cfg_attr(standalone, unsafe(no_mangle))]
            unsafe extern "C" fn $name($($argument: $ty),*) $(-> $result)? {
                // SAFETY: the program passes valid strings and descriptors, as upstream's functions require too.
                unsafe { $body }
            }
        )*

        /// The address of the C function called `name`.
        pub fn symbol(name: &str) -> Option<*const ()> {
            match name {
                $(stringify!($name) => Some($name as *const ()),)*
                _ => None,
            }
        }
    };
}

/// Declares `functions!`, and for each element type those that print and compare memrefs of it.
macro_rules! with_memref_functions {
    (
        $([$element:ty: $print:ident $c_print:ident $c_shape:ident $c_print_1d:ident $verify:ident $c_verify:ident])*
        $(ranked $c_print_ranked:ident: $ranked:ty, $rank:literal;)*
        others { $($others:tt)* }
    ) => {
        functions! {
            $(
                $print(rank: i64, at: *const Descriptor) = View::<$element>::new(rank, at).print("Unranked ");
                $c_print(memref: &Unranked) = memref.view::<$element>().print("Unranked ");
                $c_shape(memref: &Unranked) = memref.view::<$element>().print_shape();
                $c_print_1d(at: *const Descriptor) = View::<$element>::new(1, at).print("");
                $verify(rank: i64, actual: *const Descriptor, expected: *const Descriptor) -> i64 =
                    View::<$element>::new(rank, actual).count_differences(&View::new(rank, expected));
                $c_verify(actual: &Unranked, expected: &Unranked) -> i64 =
                    actual.view::<$element>().count_differences(&expected.view());
            )*
            $($c_print_ranked(at: *const Descriptor) = View::<$ranked>::new($rank, at).print("");)*
            $($others)*
        }
    };
}

with_memref_functions! {
    [i8: printMemrefI8 _mlir_ciface_printMemrefI8 _mlir_ciface_printMemrefShapeI8
        _mlir_ciface_printMemref1dI8 verifyMemRefI8 _mlir_ciface_verifyMemRefI8]
    [i16: printMemrefI16 _mlir_ciface_printMemrefI16 _mlir_ciface_printMemrefShapeI16
        _mlir_ciface_printMemref1dI16 verifyMemRefI16 _mlir_ciface_verifyMemRefI16]
    [i32: printMemrefI32 _mlir_ciface_printMemrefI32 _mlir_ciface_printMemrefShapeI32
        _mlir_ciface_printMemref1dI32 verifyMemRefI32 _mlir_ciface_verifyMemRefI32]
    [i64: printMemrefI64 _mlir_ciface_printMemrefI64 _mlir_ciface_printMemrefShapeI64
        _mlir_ciface_printMemref1dI64 verifyMemRefI64 _mlir_ciface_verifyMemRefI64]
    [u64: printMemrefInd _mlir_ciface_printMemrefInd _mlir_ciface_printMemrefShapeInd
        _mlir_ciface_printMemref1dInd verifyMemRefInd _mlir_ciface_verifyMemRefInd]
    [Half: printMemrefF16 _mlir_ciface_printMemrefF16 _mlir_ciface_printMemrefShapeF16
        _mlir_ciface_printMemref1dF16 verifyMemRefF16 _mlir_ciface_verifyMemRefF16]
    [Brain: printMemrefBF16 _mlir_ciface_printMemrefBF16 _mlir_ciface_printMemrefShapeBF16
        _mlir_ciface_printMemref1dBF16 verifyMemRefBF16 _mlir_ciface_verifyMemRefBF16]
    [f32: printMemrefF32 _mlir_ciface_printMemrefF32 _mlir_ciface_printMemrefShapeF32
        _mlir_ciface_printMemref1dF32 verifyMemRefF32 _mlir_ciface_verifyMemRefF32]
    [f64: printMemrefF64 _mlir_ciface_printMemrefF64 _mlir_ciface_printMemrefShapeF64
        _mlir_ciface_printMemref1dF64 verifyMemRefF64 _mlir_ciface_verifyMemRefF64]
    [Complex<f32>: printMemrefC32 _mlir_ciface_printMemrefC32 _mlir_ciface_printMemrefShapeC32
        _mlir_ciface_printMemref1dC32 verifyMemRefC32 _mlir_ciface_verifyMemRefC32]
    [Complex<f64>: printMemrefC64 _mlir_ciface_printMemrefC64 _mlir_ciface_printMemrefShapeC64
        _mlir_ciface_printMemref1dC64 verifyMemRefC64 _mlir_ciface_verifyMemRefC64]
    ranked _mlir_ciface_printMemref0dF32: f32, 0;
    ranked _mlir_ciface_printMemref2dF32: f32, 2;
    ranked _mlir_ciface_printMemref3dF32: f32, 3;
    ranked _mlir_ciface_printMemref4dF32: f32, 4;
    ranked _mlir_ciface_printMemrefVector4x4xf32: Vector4x4, 2;
    others {
        printI64(value: i64) = value.print();
        printU64(value: u64) = value.print();
        printF16(bits: u16) = Half(bits).print();
        printBF16(bits: u16) = Brain(bits).print();
        printF32(value: f32) = value.print();
        printF64(value: f64) = value.print();
        printString(string: *const c_char) = text(CStr::from_ptr(string));
        printOpen() = text(c"( ");
        printClose() = text(c" )");
        printComma() = text(c", ");
        printNewline() = text(c"\n");
        printFlops(flops: f64) = _ = libc::fprintf(stderr, c"%f GFLOPS\n".as_ptr(), flops / 1e9);
        rtclock() -> f64 = nanoseconds() as f64 / 1e9;
        _mlir_ciface_nanoTime() -> i64 = nanoseconds();
        memrefCopy(element_bytes: i64, from: &Unranked, to: &Unranked) = memref::copy(element_bytes, from, to);
        mlirAlloc(bytes: usize) -> *mut c_void = libc::malloc(bytes);
        mlirAlignedAlloc(alignment: usize, bytes: usize) -> *mut c_void = libc::memalign(alignment, bytes);
        mlirFree(block: *mut c_void) = libc::free(block);
        mlirAlignedFree(block: *mut c_void) = libc::free(block);
    }
}

fn nanoseconds() -> i64 {
    let mut now = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `now` is there to be written.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut now) };
    now.tv_sec * 1_000_000_000 + now.tv_nsec
}

#[cfg(standalone)]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    // SAFETY: the message is a C string, and `stderr` is the C library's own stream.
    unsafe {
        libc::fputs(c"error: a print helper was given a malformed memref\n".as_ptr(), stderr);
        libc::abort()
    }
}
