//! Sets of small numbers that give up their least member.

/// A bitset under further bitsets that say which words below are not zero, so no step scans for the next member.
pub(crate) struct Worklist {
    /// The members first, and last a level of one word.
    levels: Vec<Vec<u64>>,
}

impl Worklist {
    pub(crate) fn new(capacity: usize) -> Self {
        let words = |bits: usize| bits.div_ceil(64).max(1);
        let sizes = std::iter::successors(Some(words(capacity)), |&size| (size > 1).then(|| words(size)));
        Self { levels: sizes.map(|size| vec![0; size]).collect() }
    }

    #[inline]
    pub(crate) fn insert(&mut self, member: u32) {
        let mut bit = member as usize;
        for level in &mut self.levels {
            let before = level[bit / 64];
            level[bit / 64] |= 1 << (bit % 64);
            if before != 0 {
                break;
            }
            bit /= 64;
        }
    }

    #[inline]
    pub(crate) fn pop(&mut self) -> Option<u32> {
        let mut least = 0;
        for level in self.levels.iter().rev() {
            if level[least] == 0 {
                return None;
            }
            least = least * 64 + level[least].trailing_zeros() as usize;
        }
        let mut bit = least;
        for level in &mut self.levels {
            level[bit / 64] &= !(1 << (bit % 64));
            if level[bit / 64] != 0 {
                break;
            }
            bit /= 64;
        }
        Some(least as u32)
    }
}
