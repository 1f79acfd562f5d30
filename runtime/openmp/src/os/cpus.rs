//! Sets of CPUs, and threads' affinity masks.

use core::fmt;

use super::kernel;
use super::threads::Handle;
use crate::words::{number, split_at};

unsafe extern "C" {
    fn pthread_setaffinity_np(thread: Handle, bytes: usize, set: &CpuSet) -> i32;
}

pub const MAX_CPUS: usize = 4096;

/// Laid out as the kernel's affinity mask.
#[derive(Clone, Copy, PartialEq, Debug)]
#[repr(C)]
pub struct CpuSet([u64; MAX_CPUS / 64]);

impl CpuSet {
    pub const EMPTY: Self = Self([0; MAX_CPUS / 64]);

    /// Confines a live `thread` to this set, if the kernel lets us.
    pub fn confine(&self, thread: Handle) {
        // SAFETY: the mask has the stated size.
        unsafe { pthread_setaffinity_np(thread, size_of::<Self>(), self) };
    }

    /// The calling thread's mask or, if that cannot be read, every CPU that is online.
    pub fn available() -> Self {
        Self::of_process(0).unwrap_or_else(|| {
            let mut set = Self::EMPTY;
            kernel::read_lines(&[b"/sys/devices/system/cpu/online"], &mut |line| {
                set = Self::parse_list(line).unwrap_or(Self::EMPTY);
            });
            set
        })
    }

    /// The mask of the process with this id; 0 is the calling thread.
    pub fn of_process(id: usize) -> Option<Self> {
        let mut set = Self::EMPTY;
        // SAFETY: the mask has the stated size.
        let outcome = unsafe { kernel::call(kernel::GET_AFFINITY, [id, size_of::<Self>(), &raw mut set as usize]) };
        (outcome >= 0).then_some(set)
    }

    /// Reads the kernel's notation, such as `0-3,8`.
    pub fn parse_list(text: &[u8]) -> Option<Self> {
        let mut set = Self::EMPTY;
        for item in text.split(|&byte| byte == b',') {
            let (first, last) = split_at(item, b'-').unwrap_or((item, item));
            (number(first)?..=number(last)?.min(MAX_CPUS as u64)).for_each(|cpu| set.insert(cpu as usize));
        }
        Some(set)
    }

    pub fn insert(&mut self, cpu: usize) {
        if let Some(word) = self.0.get_mut(cpu / 64) {
            *word |= 1 << (cpu % 64);
        }
    }

    pub fn contains(&self, cpu: usize) -> bool {
        self.0.get(cpu / 64).is_some_and(|word| word >> (cpu % 64) & 1 == 1)
    }

    pub fn len(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::EMPTY
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> {
        let words = self.0.iter().enumerate().filter(|(_, word)| **word != 0);
        words.flat_map(|(index, word)| (0..64).filter(move |bit| word >> bit & 1 == 1).map(move |bit| index * 64 + bit))
    }

    pub fn filter(&self, mut keep: impl FnMut(usize) -> bool) -> Self {
        self.iter().filter(|&cpu| keep(cpu)).collect()
    }

    /// Each run of consecutive CPUs, as its first and last.
    pub fn runs(&self) -> impl Iterator<Item = (usize, usize)> {
        let firsts = self.iter().filter(|&cpu| cpu == 0 || !self.contains(cpu - 1));
        firsts.zip(self.iter().filter(|&cpu| !self.contains(cpu + 1)))
    }
}

impl FromIterator<usize> for CpuSet {
    fn from_iter<I: IntoIterator<Item = usize>>(cpus: I) -> Self {
        let mut set = Self::EMPTY;
        cpus.into_iter().for_each(|cpu| set.insert(cpu));
        set
    }
}

/// The kernel's notation.
impl fmt::Display for CpuSet {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for (index, (first, last)) in self.runs().enumerate() {
            write!(out, "{}{first}", if index == 0 { "" } else { "," })?;
            if last > first {
                write!(out, "-{last}")?;
            }
        }
        Ok(())
    }
}
