//! The copy that packs a constant. It knows only bytes and numbers, so the JIT can make it once the passes have run.
//!
//! The packed order is that of the micro-panels in Goto and van de Geijn, "Anatomy of High-Performance Matrix
//! Multiplication": the outer loops, the tiles along the lanes, the reduction's loops, and then the lanes of one tile.
//! With tiles 2 wide, the last of which steps back until it ends with the row:
//!
//! ```text
//! a b c d e
//! f g h i j   ->   a b f g | c d h i | d e i j
//! ```

/// One loop over a constant, in elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Axis {
    pub extent: i64,
    pub stride: i64,
}

/// How the 32-bit words that `ssa.dot` multiplies follow from a row-major tensor of narrow integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Words {
    /// The distance between two elements that share a word.
    pub stride: usize,
    pub element_bytes: usize,
    /// The room that an element has in its word.
    pub slot_bytes: usize,
    /// Whether an element's top bit is inverted first.
    pub is_flipped: bool,
    pub is_signed: bool,
}

impl Words {
    /// The attribute that has these numbers, on the structured op that makes the words.
    pub const ATTRIBUTE: &str = "skewer.words";

    pub fn to_numbers(self) -> [i64; 5] {
        let sizes = [self.stride, self.element_bytes, self.slot_bytes].map(|it| it as i64);
        [sizes[0], sizes[1], sizes[2], self.is_flipped.into(), self.is_signed.into()]
    }

    pub fn from_numbers(numbers: &[i64]) -> Option<Self> {
        let &[stride @ (1..), element_bytes @ 1..=2, slot_bytes @ 1..=2, is_flipped, is_signed] = numbers else {
            return None;
        };
        let [stride, element_bytes, slot_bytes] = [stride, element_bytes, slot_bytes].map(|it| it as usize);
        let words = Self { stride, element_bytes, slot_bytes, is_flipped: is_flipped != 0, is_signed: is_signed != 0 };
        (element_bytes <= slot_bytes).then_some(words)
    }

    fn write(&self, source: &[u8], place: usize, word: &mut [u8]) -> Option<()> {
        let (members, top) = (word.len() / self.slot_bytes, self.element_bytes - 1);
        let first = place / self.stride * self.stride * members + place % self.stride;
        for (member, slot) in word.chunks_exact_mut(self.slot_bytes).enumerate() {
            let start = (first + member * self.stride) * self.element_bytes;
            let (element, extension) = slot.split_at_mut(self.element_bytes);
            element.copy_from_slice(source.get(start..)?.get(..self.element_bytes)?);
            element[top] ^= u8::from(self.is_flipped) << 7;
            extension.fill(if self.is_signed && element[top] >= 0x80 { 0xff } else { 0 });
        }
        Some(())
    }
}

/// Says which element of a constant goes to each place of its packed copy.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Gather {
    pub(super) element_bytes: usize,
    /// If the elements are words that are made from the constant's own.
    pub(super) words: Option<Words>,
    pub(super) offset: i64,
    pub(super) outer: Vec<Axis>,
    pub(super) lane: Axis,
    pub(super) reduced: Vec<Axis>,
    pub(super) width: i64,
}

/// The offset of each iteration of `axes`, in order.
fn offsets(axes: &[Axis]) -> Vec<i64> {
    let within = |outer: Vec<i64>, &Axis { extent, stride }: &Axis| {
        outer.into_iter().flat_map(|start| (0..extent).map(move |place| start + place * stride)).collect()
    };
    axes.iter().fold(vec![0], within)
}

impl Gather {
    /// The attribute with [its numbers](Self::from_numbers), on a global whose packing is left to the JIT.
    pub const ORDER_ATTRIBUTE: &str = "skewer.packed_order";
    /// The attribute with the constant that such a global is packed from.
    pub const SOURCE_ATTRIBUTE: &str = "skewer.packed_from";

    pub(super) fn tiles(&self) -> i64 {
        (self.lane.extent + self.width - 1) / self.width
    }

    /// The length of the packed copy.
    pub fn bytes(&self) -> usize {
        let extents = self.outer.iter().chain(&self.reduced).map(|axis| axis.extent).chain([self.tiles(), self.width]);
        extents.fold(self.element_bytes, |bytes, extent| bytes.saturating_mul(extent as usize))
    }

    pub(super) fn to_numbers(&self) -> Vec<i64> {
        let mut numbers = Vec::from(self.words.map_or([0; 5], Words::to_numbers));
        numbers.extend([self.element_bytes as i64, self.offset, self.width, self.outer.len() as i64]);
        for axis in [&self.lane].into_iter().chain(&self.outer).chain(&self.reduced) {
            numbers.extend([axis.extent, axis.stride]);
        }
        numbers
    }

    /// Reads what `skewer-prepare` has written.
    pub fn from_numbers(numbers: &[i64]) -> Option<Self> {
        let (words, rest) = numbers.split_at_checked(5)?;
        let &[element_bytes @ 1..=8, offset, width @ (1..), outer_count, ref pairs @ ..] = rest else { return None };
        let axis = |&[extent, stride]: &[i64; 2]| (extent > 0).then_some(Axis { extent, stride });
        let axes: Vec<Axis> = pairs.as_chunks().0.iter().map(axis).collect::<Option<_>>()?;
        let (&lane, others) = axes.split_first()?;
        let (outer, reduced) = others.split_at_checked(usize::try_from(outer_count).ok()?)?;
        let (element_bytes, words) = (element_bytes as usize, Words::from_numbers(words));
        Some(Self { element_bytes, words, offset, outer: outer.into(), lane, reduced: reduced.into(), width })
    }

    /// Writes the copy into `packed`, which has [its length](Self::bytes). `None` if `source` is too short.
    pub fn fill(&self, source: &[u8], packed: &mut [u8]) -> Option<()> {
        let (size, reduced) = (self.element_bytes, offsets(&self.reduced));
        let run = if self.lane.stride == 1 && self.words.is_none() { self.width } else { 1 };
        let mut rooms = packed.chunks_exact_mut(run as usize * size);
        for outer in offsets(&self.outer) {
            for tile in 0..self.tiles() {
                let first_lane = (tile * self.width).min(self.lane.extent - self.width);
                for step in &reduced {
                    for lane in first_lane..first_lane + self.width / run {
                        let place = usize::try_from(self.offset + outer + step + lane * self.lane.stride).ok()?;
                        let room = rooms.next()?;
                        match &self.words {
                            Some(words) => words.write(source, place, room)?,
                            None => room.copy_from_slice(source.get(place * size..)?.get(..room.len())?),
                        }
                    }
                }
            }
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn packed(gather: &Gather, source: &[u8]) -> Option<Vec<u8>> {
        assert_eq!(Gather::from_numbers(&gather.to_numbers()).as_ref(), Some(gather));
        let mut packed = vec![0; gather.bytes()];
        gather.fill(source, &mut packed).map(|()| packed)
    }

    fn matrix(element_bytes: usize, words: Option<Words>, lane: Axis, reduced: Axis) -> Gather {
        Gather { element_bytes, words, offset: 0, outer: Vec::new(), lane, reduced: vec![reduced], width: 2 }
    }

    #[test]
    fn the_last_tile_steps_back() {
        let by_rows = matrix(1, None, Axis { extent: 5, stride: 1 }, Axis { extent: 2, stride: 5 });
        assert_eq!(packed(&by_rows, b"abcdefghij").unwrap(), b"abfgcdhideij");
        let by_columns = matrix(1, None, Axis { extent: 5, stride: 2 }, Axis { extent: 2, stride: 1 });
        assert_eq!(packed(&by_columns, b"afbgchdiej").unwrap(), b"abfgcdhideij");
        assert_eq!(packed(&by_rows, b"abcdefghi"), None);
    }

    #[test]
    fn words_are_made_of_neighbours_down_a_column() {
        let words = Words { stride: 2, element_bytes: 1, slot_bytes: 2, is_flipped: false, is_signed: true };
        let of = |words| matrix(4, Some(words), Axis { extent: 2, stride: 1 }, Axis { extent: 1, stride: 2 });
        let source = [1, 2, 0xfd, 4];
        assert_eq!(packed(&of(words), &source).unwrap(), [1, 0, 0xfd, 0xff, 2, 0, 4, 0]);
        let unsigned = Words { is_flipped: true, is_signed: false, ..words };
        assert_eq!(packed(&of(unsigned), &source).unwrap(), [0x81, 0, 0x7d, 0, 0x82, 0, 0x84, 0]);
    }
}
