//! Complex division that overflows or underflows only where its result does.

use skewer_framework::FastMath;
use skewer_ssa::FloatPredicate;

use super::number::{Complex, Real};
use crate::Result;

impl<'emit, 'unit, 'ir> Complex<'emit, 'unit, 'ir> {
    /// The quotient of two numbers of at least 64 bits. `is_roomy` says that they were narrower, so that no square
    /// overflows; `promises` may rule out infinities.
    pub fn over(self, divisor: Self, is_roomy: bool, promises: FastMath) -> Result<Self> {
        let quotient = if is_roomy {
            let norm = divisor.re * divisor.re + divisor.im * divisor.im;
            self.times_conjugate(divisor).map(|part| part / norm)
        } else {
            let ((dividend, first), (divisor, second)) = (self.in_range(), divisor.in_range());
            let scale = second / first;
            dividend.by_ratio(divisor).map(|part| part * scale)
        };
        if promises.contains(FastMath::NINF) {
            return Ok(quotient);
        }
        let e = self.re.emitter;
        let is_lost = quotient.re.compare(FloatPredicate::Uno, quotient.im);
        let parts = e.when(is_lost, &quotient.parts(), || Ok(self.limit(divisor, quotient).parts()[..].into()))?;
        Ok(self.with(&parts))
    }

    fn times_conjugate(self, other: Self) -> Self {
        Self { re: self.re * other.re + self.im * other.im, im: self.im * other.re - self.re * other.im }
    }

    /// The number moved away from the ends of the range by a power of two, and that power.
    fn in_range(self) -> (Self, Real<'emit, 'unit, 'ir>) {
        const UP: f64 = 2.0 / (f64::EPSILON * f64::EPSILON);
        let size = self.size();
        let scale = size
            .constant(1.0)
            .unless(size.is_above(f64::MAX / 2.0), size.constant(0.5))
            .unless(size.is_below(2.0 * f64::MIN_POSITIVE / f64::EPSILON), size.constant(UP));
        (self.map(|part| part * scale), scale)
    }

    /// Smith's method, which divides through by the divisor's larger part. Where a step underflows, it takes the other
    /// order that Baudin and Smith give in "A Robust Complex Division in Scilab".
    fn by_ratio(self, divisor: Self) -> Self {
        let is_steep = divisor.im.abs().compare(FloatPredicate::Ogt, divisor.re.abs());
        let turned = |number: Self| number.unless(is_steep, Self { re: number.im, im: -number.re });
        let (Self { re: a, im: b }, Self { re: c, im: d }) = (turned(self), turned(divisor));
        let ratio = d / c;
        let norm = c + d * ratio;
        let [re, im] = [(a, b), (b, -a)].map(|(main, cross)| {
            let product = cross * ratio;
            let usual = (main + product.unless(ratio.equals(0.0), d * (cross / c))) / norm;
            let underflows = a.emitter.and(product.equals(0.0), ratio.abs().is_above(0.0));
            usual.unless(underflows, main / norm + cross / norm * ratio)
        });
        Self { re, im }
    }

    /// What C's Annex G makes of a zero or infinite operand, for which the formula has given a NaN.
    fn limit(self, divisor: Self, lost: Self) -> Self {
        let (e, infinity) = (self.re.emitter, self.re.constant(f64::INFINITY));
        let pole = self.map(|part| infinity.with_sign_of(divisor.re) * part);
        let large = self.direction().times_conjugate(divisor).map(|part| part * infinity);
        let small = self.times_conjugate(divisor.direction()).map(|part| part.constant(0.0).with_sign_of(part));
        lost.unless(e.and(divisor.is_infinite(), self.is_finite()), small)
            .unless(e.and(self.is_infinite(), divisor.is_finite()), large)
            .unless(divisor.is_real(0.0), pole)
    }
}
