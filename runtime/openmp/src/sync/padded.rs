//! Keeps a value off its neighbours' cache lines.

/// 128 bytes, because x86 prefetches lines in pairs and some Arm cores have lines that long.
#[derive(Default)]
#[repr(align(128))]
pub struct Padded<T>(pub T);

impl<T> core::ops::Deref for Padded<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}
