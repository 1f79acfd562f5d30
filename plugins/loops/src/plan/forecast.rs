//! Writes how long a nest is going to take, for a JIT that must decide how well to compile it.

use skewer_framework::Builder;
use skewer_upstream::arith::{self, IntOp};

use super::Planner;
use super::amount::{Amount, Formula, Writer};
use super::sizes::Sizes;
use crate::emit::Indices;

/// On the op whose result is the estimated cycles of the nest that follows. Nothing uses that result.
pub const CYCLES: &str = "poly.cycles";
/// The cycles for each iteration are a number with so many bits after the point, and no more than this in all.
const FRACTION_BITS: i64 = 10;
const GREATEST_RATE: f64 = (1 << 22) as f64;

impl<'ir> Planner<'_, 'ir> {
    /// The iterations in the box around the largest statement. It is at most 2^40.
    fn largest_box<'f>(&self, sizes: &Sizes<'f>) -> Amount<'f> {
        let boxes = self.shapes.of.iter().map(|shape| shape.extents.iter().map(|&extent| sizes.of(extent)));
        boxes.filter_map(|sides| sides.reduce(Amount::clamped_mul)).reduce(Amount::max).unwrap_or(1.0.into())
    }

    /// Scales `cycles`, which are those at the first sample, to the real sizes.
    pub(super) fn write_forecast(&self, cycles: f64, b: &mut Builder<'ir>) {
        let (formula, sampled) = (Formula::default(), self.largest_box(&self.samples[0]).known().unwrap_or(1.0));
        let rate = (cycles / sampled.max(1.0) * f64::from(1 << FRACTION_BITS)).min(GREATEST_RATE);
        let count = self.largest_box(&self.shapes.open(&formula));
        let count = Writer::default().whole(count, &mut Indices::new(b, &self.model.nest.parameters));
        let [rate, shift] = [rate as i64, FRACTION_BITS].map(|number| arith::index(b, number));
        let product = arith::int_binary(b, IntOp::MulI, count, rate);
        let forecast = arith::int_binary(b, IntOp::ShRUI, product, shift).defining_op().expect("it is an op's result");
        b.set_attr(forecast, CYCLES, Some(forecast.context().unit_attr()));
    }
}
