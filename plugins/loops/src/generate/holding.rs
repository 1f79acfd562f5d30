//! Writes innermost loops that keep elements in registers from one iteration to the next.

use skewer_framework::{Value, Values};

use super::emitter::Emitter;
use super::instance::{Lanes, Place, Registers};
use crate::linear::{Linear, Var};

impl<'ir> Emitter<'_, 'ir> {
    /// Nests `loops` around `body`, with `held` in registers throughout. Every loop must run at least once.
    pub fn holding(
        &mut self,
        loops: &[Counted],
        held: &[(Place, bool)],
        body: &mut dyn FnMut(&mut Self, &mut Registers<'ir>),
    ) {
        self.rolling(loops, (held, &[]), body);
    }

    /// As [`holding`](Self::holding). With a single loop, each iteration also hands the next its copies of `rolled`.
    pub fn rolling(
        &mut self,
        loops: &[Counted],
        (held, rolled): (&[(Place, bool)], &[Place]),
        body: &mut dyn FnMut(&mut Self, &mut Registers<'ir>),
    ) {
        assert!(loops.len() == 1 || rolled.is_empty(), "values roll only along one loop");
        let Counted { var, low, step, .. } = &loops[0];
        let loaded: Vec<(Place, Value)> = held.iter().map(|(place, _)| (place.clone(), self.load(place))).collect();
        let written: Vec<&Place> = held.iter().filter(|(_, is_written)| *is_written).map(|(place, _)| place).collect();
        let mut initial: Values =
            loaded.iter().zip(held).filter(|(_, (_, is_written))| *is_written).map(|((_, value), _)| *value).collect();
        self.repeat(*var, (low, low), 1, |this| initial.extend(rolled.iter().map(|place| this.load(place))));
        let finals = self.nest(loops, &initial, &mut |this, carried| {
            let mut registers = Registers::holding(loaded.iter().cloned().collect());
            registers.held.extend(written.iter().map(|&place| place.clone()).zip(carried.iter().copied()));
            registers.copies.extend(rolled.iter().cloned().zip(carried[written.len()..].iter().copied()));
            body(this, &mut registers);
            // A copy that a later store may have outdated is gone, and is read again.
            let mut next: Values = written.iter().map(|&place| registers.held[place]).collect();
            next.extend(rolled.iter().map(|place| this.read(place.later(*var, *step), &mut registers)));
            next
        });
        written.iter().zip(finals).for_each(|(place, value)| self.store(value, place));
    }

    /// Runs `body` for each value of the counter of `short`, whose length is known; without it, once.
    pub fn unrolled(
        &mut self,
        short: Option<&Counted>,
        registers: &mut Registers<'ir>,
        mut body: impl FnMut(&mut Self, &mut Registers<'ir>),
    ) {
        let Some(Counted { var, low, high, .. }) = short else { return body(self, registers) };
        for step in 0..=(high - low).constant {
            *registers = Registers::holding(std::mem::take(&mut registers.held));
            self.repeat(*var, (&(low + step), &(low + step)), 1, |this| body(this, registers));
        }
    }

    pub fn nest(
        &mut self,
        loops: &[Counted],
        initial: &[Value<'ir>],
        body: &mut dyn FnMut(&mut Self, &[Value<'ir>]) -> Values<'ir>,
    ) -> Values<'ir> {
        let Some((outer, inner)) = loops.split_first() else { return body(self, initial) };
        self.carry(outer.var, (&outer.low, &outer.high), outer.step, initial, |this, carried| {
            this.nest(inner, carried, body)
        })
    }

    /// The places that `instances` read just one iteration of `the_loop` after they wrote them.
    pub fn rolled_places(&self, instances: &[Lanes], the_loop: &Counted) -> Vec<Place> {
        let is_plain = instances
            .iter()
            .all(|lanes| self.model.statements[lanes.statement].accesses.iter().all(|access| access.certain));
        let touched = if is_plain { self.fixed_places(instances, &[]) } else { Vec::new() };
        let was_written = |place: &Place| touched.contains(&(place.later(the_loop.var, the_loop.step), true));
        touched
            .iter()
            .filter(|(place, is_written)| !is_written && was_written(place))
            .map(|(place, _)| place.clone())
            .collect()
    }

    /// The places that `instances` touch and that `vars` do not move, each with whether it is written.
    pub fn fixed_places(&self, instances: &[Lanes], vars: &[Var]) -> Vec<(Place, bool)> {
        let mut places: Vec<(Place, bool)> = Vec::new();
        for lanes in instances {
            for access in &self.model.statements[lanes.statement].accesses {
                let Some(place) = self.place(access, lanes).filter(|place| !place.mentions(vars)) else { continue };
                match places.iter_mut().find(|(known, _)| *known == place) {
                    Some((_, is_written)) => *is_written |= access.writes,
                    None => places.push((place, access.writes)),
                }
            }
        }
        places
    }
}

/// A loop from `low` to `high`, inclusive.
#[derive(Clone)]
pub struct Counted {
    pub var: Var,
    pub low: Linear,
    pub high: Linear,
    pub step: i64,
}
