//! The types that can be printed and compared.

use core::ffi::CStr;

/// Calls `printf`.
macro_rules! print {
    ($format:expr, $argument:expr) => {{
        let (format, argument) = ($format.as_ptr(), $argument);
        // SAFETY: each use pairs one conversion with an argument of its C type.
        unsafe { libc::printf(format, argument) };
    }};
}

pub fn text(text: &CStr) {
    print!(c"%s", text.as_ptr());
}

pub fn address(address: *const u8) {
    print!(c"%p", address);
}

/// Prints the comma between two items, and `padding` further spaces.
pub fn separator(padding: usize) {
    text(c", ");
    (0..padding).for_each(|_| text(c" "));
}

pub trait Element: Copy + PartialEq {
    fn print(self);

    /// Whether a test should accept `self` for `expected`.
    fn is_close_to(self, expected: Self) -> bool {
        self == expected
    }
}

macro_rules! integers {
    ($($ty:ty => $format:literal as $passed:ty),*) => {$(
        impl Element for $ty {
            fn print(self) {
                print!($format, <$passed>::from(self));
            }
        }
    )*};
}

// Upstream prints bytes as characters.
integers!(i8 => c"%c" as i32, i16 => c"%d" as i32, i32 => c"%d" as i32, i64 => c"%ld" as i64, u64 => c"%lu" as u64);

#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
pub struct Half(pub u16);

#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
pub struct Brain(pub u16);

impl From<Half> for f64 {
    fn from(Half(bits): Half) -> f64 {
        let (sign, rest) = (u32::from(bits & 0x8000) << 16, u32::from(bits & 0x7fff) << 13);
        let exponent = if bits & 0x7c00 == 0x7c00 { 0x7f80_0000 } else { 0 };
        // The two formats' biases differ by 112.
        f64::from(f32::from_bits(sign | exponent | rest)) * (1u128 << 112) as f64
    }
}

impl From<Brain> for f64 {
    fn from(Brain(bits): Brain) -> f64 {
        f32::from_bits(u32::from(bits) << 16).into()
    }
}

macro_rules! floats {
    ($($ty:ty => $tolerance:literal),*) => {$(
        impl Element for $ty {
            fn print(self) {
                print!(c"%g", f64::from(self));
            }

            fn is_close_to(self, expected: Self) -> bool {
                let (actual, expected) = (f64::from(self), f64::from(expected));
                actual.is_finite() && expected.is_finite() && (actual - expected).abs() <= $tolerance * expected.abs()
            }
        }
    )*};
}

floats!(Half => 0.0, Brain => 0.0, f32 => 1e-6, f64 => 1e-12);

#[derive(Clone, Copy, PartialEq)]
#[repr(C)]
pub struct Complex<T>(T, T);

impl<T: Element> Element for Complex<T> {
    fn print(self) {
        text(c"(");
        self.0.print();
        text(c",");
        self.1.print();
        text(c")");
    }
}

#[derive(Clone, Copy, PartialEq)]
#[repr(C)]
pub struct Vector4x4([[f32; 4]; 4]);

impl Element for Vector4x4 {
    fn print(self) {
        for (row, padding) in self.0.into_iter().zip([None, Some(2), Some(2), Some(1)]) {
            padding.map_or_else(|| text(c"("), separator);
            for (number, before) in row.into_iter().zip([c"(", c", ", c", ", c", "]) {
                text(before);
                number.print();
            }
            text(c")");
        }
        text(c")");
    }
}
