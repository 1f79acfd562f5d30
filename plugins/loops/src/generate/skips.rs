//! Loads every second, third or fourth element as whole vectors, and shuffles the wanted ones together.

use skewer_framework::Value;
use skewer_upstream::vector;

use super::emitter::Emitter;
use super::instance::Place;

impl<'ir> Emitter<'_, 'ir> {
    /// The lanes of `place`, if they lie that close together. Nothing is read beyond the first and the last of them.
    pub fn load_skipping(&mut self, place: &Place) -> Option<Value<'ir>> {
        let skip_of = |pair: &[Vec<_>]| self.model.skip(place.array, &super::instance::changes(pair)?);
        let mut skips = place.subscripts.windows(2).map(skip_of);
        let skip = skips.next()?.filter(|&first| skips.all(|skip| skip == Some(first)))?;
        let (array, count) = (self.arrays[place.array], place.subscripts.len() as i64);
        let (ty, last) = (array.ty().element().vector(&[count]), skip * (count - 1));
        let mut gathered = None;
        for piece in 0..=last / count {
            let start = (piece * count).min(last + 1 - count);
            let mut subscripts = place.subscripts[0].clone();
            subscripts.last_mut()?.constant += start;
            let indices = self.indices(&subscripts);
            let loaded = vector::load(self.b, array, &indices, ty);
            let source = |lane: i64| match (lane * skip / count == piece, piece) {
                (true, _) => count + lane * skip - start,
                (false, 1) if lane * skip < count => lane * skip,
                (false, _) => lane,
            };
            gathered = Some(gathered.map_or(loaded, |earlier| {
                vector::shuffle(self.b, earlier, loaded, (0..count).map(source).collect(), ty)
            }));
        }
        gathered
    }
}
