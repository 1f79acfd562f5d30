//! Which place each member of a team is bound to.

use core::ops::Range;

use super::thread::Thread;
use crate::os::threads::Handle;
use crate::settings::icvs::Binding;
use crate::settings::settings;
use crate::workshare::space::{even_share, share_holding};

#[derive(Clone, Copy, PartialEq, Default, Debug)]
pub struct Placement {
    /// `None` when threads are not bound.
    pub place: Option<u32>,
    first: u32,
    count: u32,
}

impl Placement {
    pub fn initial() -> Self {
        let count = settings().places.len() as u32;
        Self { place: (count > 0).then_some(0), first: 0, count }
    }

    /// The places that teams led from here may use.
    pub fn partition(self) -> Range<u32> {
        self.first..self.first + self.count
    }

    /// The placement of member `number` in a team of `size`, whose leader has this one.
    #[inline]
    pub fn of_member(self, binding: Binding, number: u32, size: u32) -> Self {
        match (self.place, binding) {
            (None, _) | (_, Binding::False | Binding::Primary) => self,
            (Some(place), _) => self.distribute(place, binding == Binding::Spread, number.into(), size.into()),
        }
    }

    fn distribute(self, leader_place: u32, spread: bool, number: u64, size: u64) -> Self {
        let (leader, count) = (u64::from(leader_place - self.first), u64::from(self.count));
        if spread && size <= count {
            let part = even_share(count, size, (share_holding(count, size, leader) + number) % size);
            let first = self.first + part.start as u32;
            let place = if number == 0 { leader_place } else { first };
            return Self { place: Some(place), first, count: (part.end - part.start) as u32 };
        }
        let place = self.first + ((leader + share_holding(size, count, number)) % count) as u32;
        if spread { Self { place: Some(place), first: place, count: 1 } } else { Self { place: Some(place), ..self } }
    }
}

impl Thread {
    /// Moves the thread, which is the caller or an idle worker, to its place.
    #[inline]
    pub fn bind(&self, handle: impl FnOnce() -> Handle, placement: Placement) {
        if let Some(place) = placement.place
            && self.bound_place.replace(Some(place)) != Some(place)
        {
            settings().places[place as usize].confine(handle());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The place and partition of each member, when the leader is at `place` among places 10 to 17.
    fn team(binding: Binding, place: u32, size: u32) -> Vec<(u32, Range<u32>)> {
        let leader = Placement { place: Some(place), first: 10, count: 8 };
        (0..size)
            .map(|number| leader.of_member(binding, number, size))
            .map(|p| (p.place.unwrap(), p.partition()))
            .collect()
    }

    #[test]
    fn close_takes_the_next_places_and_wraps() {
        assert_eq!(team(Binding::Close, 16, 3), [(16, 10..18), (17, 10..18), (10, 10..18)]);
    }

    #[test]
    fn spread_divides_the_partition_and_leaves_the_leader_where_it_is() {
        assert_eq!(team(Binding::Spread, 14, 3), [(14, 13..16), (16, 16..18), (10, 10..13)]);
    }

    #[test]
    fn neighbours_share_a_place_when_there_are_too_few() {
        let places: Vec<u32> = team(Binding::Spread, 17, 10).iter().map(|member| member.0).collect();
        assert_eq!(places, [17, 17, 10, 10, 11, 12, 13, 14, 15, 16]);
    }

    #[test]
    fn primary_keeps_all_with_the_leader() {
        assert_eq!(team(Binding::Primary, 12, 2), [(12, 10..18), (12, 10..18)]);
    }
}
