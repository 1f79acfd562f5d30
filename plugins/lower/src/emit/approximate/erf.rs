//! The error function: one polynomial up to 1, and another from there to where it rounds to 1.

use std::f64::consts::FRAC_2_SQRT_PI;

use skewer_framework::Value;
use skewer_ssa::FloatPredicate;

use super::Formulas;
use super::series::{alternating, economize, factorial, taylor};

/// Where the second polynomial is centred, with the values of erfc(x) and e^(-x^2) there.
struct Centre {
    x: f64,
    complement: f64,
    gaussian: f64,
}

const SINGLE: Centre = Centre { x: 2.5, complement: 4.069_520_174_449_589e-4, gaussian: 1.930_454_136_227_709_3e-3 };
const DOUBLE: Centre = Centre { x: 3.5, complement: 7.430_983_723_414_128e-7, gaussian: 4.785_117_392_129_009e-6 };

impl Centre {
    /// The Taylor series of erfc. Its slope g has g' = -2xg, which gives each term of g from the two before.
    fn series(&self) -> Vec<f64> {
        let mut series = vec![self.complement];
        let (mut before, mut slope) = (0.0, -FRAC_2_SQRT_PI * self.gaussian);
        for power in (1..80).map(f64::from) {
            series.push(slope / power);
            (before, slope) = (slope, -2.0 * (self.x * slope + before) / power);
        }
        series
    }
}

impl<'ir> Formulas<'_, '_, 'ir> {
    pub(super) fn erf(&self, x: Value<'ir>) -> Value<'ir> {
        let (magnitude, one, tolerance) = (self.abs(x), self.number(1.0), self.epsilon() / 4.0);

        // erf x = 2/√π (x - x^3/3 + x^5/(2! 5) - ...), of which one x is added last.
        let mut series =
            taylor(|power| FRAC_2_SQRT_PI * alternating(power) / factorial(power) / f64::from(2 * power + 1));
        series[0] -= 1.0;
        let factor = self.polynomial(self.mul(x, x), &economize(series, [0.0, 1.0], tolerance));
        let near = self.mul_add(magnitude, factor, magnitude);

        let centre = if self.is_single() { SINGLE } else { DOUBLE };
        let radius = centre.x - 1.0;
        let offset = self.sub(magnitude, self.number(centre.x));
        let complement = self.polynomial(offset, &economize(centre.series(), [-radius, radius], tolerance));
        let far = self.sub(one, self.at_least(complement, 0.0));

        let far = self.emit.select(self.compare(magnitude, FloatPredicate::Oge, centre.x + radius), one, far);
        self.with_sign_of(x, self.emit.select(self.compare(magnitude, FloatPredicate::Olt, 1.0), near, far))
    }
}
