//! Writes and reads the public types that an artefact holds. They do not implement borsh's traits, which would make
//! their encoding a part of the library's interface.

use std::io::{self, ErrorKind};
use std::time::Duration;

use borsh::{BorshDeserialize, BorshSerialize};
use skewer_framework::{Diagnostic, Severity, SourcePosition};

use crate::{MemRefType, Signature, ValueType};

pub(crate) trait Field: Sized {
    fn put(&self, out: &mut Vec<u8>);
    fn take(rest: &mut &[u8]) -> io::Result<Self>;
}

macro_rules! plain {
    ($($ty:ty),*) => {$(
        impl Field for $ty {
            fn put(&self, out: &mut Vec<u8>) {
                self.serialize(out).expect("a vector takes any bytes");
            }

            fn take(rest: &mut &[u8]) -> io::Result<Self> {
                Self::deserialize(rest)
            }
        }
    )*};
}

plain!(bool, u8, u32, u64, i64, usize, String, Box<[u8]>);

/// Makes a struct a [`Field`], given all of its fields.
macro_rules! record {
    ($ty:ty { $($field:ident),* }) => {
        impl $crate::artifact::Field for $ty {
            fn put(&self, out: &mut Vec<u8>) {
                $($crate::artifact::Field::put(&self.$field, out);)*
            }

            fn take(rest: &mut &[u8]) -> std::io::Result<Self> {
                Ok(Self { $($field: $crate::artifact::Field::take(rest)?),* })
            }
        }
    };
}

pub(crate) use record;

record!(SourcePosition { file, line, column });
record!(Diagnostic { severity, position, message, notes });
record!(MemRefType { element, sizes, layout, is_unsigned, is_tensor });
record!(Signature { parameters, results, position });

impl<T: Field> Field for Vec<T> {
    fn put(&self, out: &mut Vec<u8>) {
        self.len().put(out);
        self.iter().for_each(|item| item.put(out));
    }

    fn take(rest: &mut &[u8]) -> io::Result<Self> {
        (0..usize::take(rest)?).map(|_| T::take(rest)).collect()
    }
}

impl<T: Field> Field for Option<T> {
    fn put(&self, out: &mut Vec<u8>) {
        self.is_some().put(out);
        self.iter().for_each(|item| item.put(out));
    }

    fn take(rest: &mut &[u8]) -> io::Result<Self> {
        bool::take(rest)?.then(|| T::take(rest)).transpose()
    }
}

impl<A: Field, B: Field> Field for (A, B) {
    fn put(&self, out: &mut Vec<u8>) {
        self.0.put(out);
        self.1.put(out);
    }

    fn take(rest: &mut &[u8]) -> io::Result<Self> {
        Ok((A::take(rest)?, B::take(rest)?))
    }
}

impl Field for Duration {
    fn put(&self, out: &mut Vec<u8>) {
        (self.as_nanos() as u64).put(out);
    }

    fn take(rest: &mut &[u8]) -> io::Result<Self> {
        u64::take(rest).map(Self::from_nanos)
    }
}

const SEVERITIES: [Severity; 4] = [Severity::Note, Severity::Warning, Severity::Error, Severity::Remark];

impl Field for Severity {
    fn put(&self, out: &mut Vec<u8>) {
        SEVERITIES.iter().position(|known| known == self).expect("each is listed").put(out);
    }

    fn take(rest: &mut &[u8]) -> io::Result<Self> {
        SEVERITIES.get(usize::take(rest)?).copied().ok_or_else(|| ErrorKind::InvalidData.into())
    }
}

impl Field for ValueType {
    fn put(&self, out: &mut Vec<u8>) {
        match self {
            Self::Int(bits) => (0_u8, *bits).put(out),
            Self::F32 => 1_u8.put(out),
            Self::F64 => 2_u8.put(out),
            Self::Pointer => 3_u8.put(out),
            Self::MemRef(memref) => (4_u8, MemRefType::clone(memref)).put(out),
            Self::Other(text) => (5_u8, text.clone()).put(out),
            Self::F16 => 6_u8.put(out),
            Self::BF16 => 7_u8.put(out),
            Self::ComplexF32 => 8_u8.put(out),
            Self::ComplexF64 => 9_u8.put(out),
        }
    }

    fn take(rest: &mut &[u8]) -> io::Result<Self> {
        Ok(match u8::take(rest)? {
            0 => Self::Int(u32::take(rest)?),
            1 => Self::F32,
            2 => Self::F64,
            3 => Self::Pointer,
            4 => Self::MemRef(Box::new(MemRefType::take(rest)?)),
            5 => Self::Other(String::take(rest)?),
            6 => Self::F16,
            7 => Self::BF16,
            8 => Self::ComplexF32,
            9 => Self::ComplexF64,
            _ => return Err(ErrorKind::InvalidData.into()),
        })
    }
}
