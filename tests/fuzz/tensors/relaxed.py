"""Floats on which every rewriting that relaxed math allows gives the same bits, so that results need no tolerance.

They are short binary fractions, with a few infinities and NaNs. Sums of them are exact in any order, and so are fused
products and the reciprocals of powers of two. A step that leaves this set is dropped.
"""

import math
from dataclasses import astuple
from random import Random

import numpy as np
from numpy.typing import ArrayLike

from .elements import F32, F64, Array, Element, Shape, require

FRACTION_BITS = 4
# So that a partial sum of terms that other terms would have cancelled is exact too.
SPARE_BITS = 8
NUMBER_SETS: list[list[float]] = [[-3, -2, -1, -0.0, 0, 1, 2, 3], [-2, -1, 1, 2, 4], [-1, 0, 0, 1]]


class Exact(Element):
    """It equals the float type that it restricts."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Element) and other.name == self.name

    __hash__ = Element.__hash__

    def fit(self, values: ArrayLike) -> Array:
        array = np.asarray(values, np.float64)
        units = np.ldexp(array[np.isfinite(array)], FRACTION_BITS)
        require((units == np.rint(units)) & (np.abs(units) < 2.0 ** (self.precision - SPARE_BITS)))
        return array

    def sample(self, random: Random, shape: Shape) -> Array:
        values = random.choices(random.choice(NUMBER_SETS), k=math.prod(shape))
        if values and random.random() < 0.3:
            for _ in range(random.randint(1, 3)):
                values[random.randrange(len(values))] = random.choice([-math.inf, -math.inf, math.inf, math.nan])
        return self.fit(values).reshape(shape)


def divide_exactly(dividend: Array, divisor: Array) -> Array:
    require(~np.isfinite(divisor) | np.isin(np.abs(np.frexp(divisor)[0]), (0, 0.5)))
    return np.asarray(np.divide(dividend, divisor))


ELEMENTS = tuple(Exact(*astuple(element)) for element in (F32, F32, F64))
