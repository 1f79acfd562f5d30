"""Finds the prices at which the estimates best agree with measured times."""

import math
from statistics import fmean

from .candidates import Candidate

# What matters is the order of one nest's candidates, and less so the ratio between nests.
WEIGHT_BETWEEN_NESTS = 0.2
CYCLES_PER_SECOND = 3e9
# Rough prices from processors' manuals. Some terms rise and fall together, and these keep them from trading places.
EXPECTED = {
    "busy_cycle": 0.5,
    "instruction": 0.1,
    "loop_start": 4.0,
    "l2_byte": 0.015,
    "memory_byte": 0.03,
    "jump": 2.0,
    "region": 8000.0,
    "handover": 100.0,
}
WEIGHT_OF_EXPECTED = 0.001


def error(nests: list[list[Candidate]], prices: dict[str, float]) -> float:
    """The spread of the logarithm of estimate over time."""
    within, means = 0.0, []
    for candidates in nests:
        fastest = min(candidate.seconds for candidate in candidates)
        cycles = [sum(prices[name] * term for name, term in it.terms.items()) for it in candidates]
        logs = [math.log(own / CYCLES_PER_SECOND / it.seconds) for own, it in zip(cycles, candidates, strict=True)]
        weights = [fastest / candidate.seconds for candidate in candidates]
        means.append(fmean(logs, weights))
        within += fmean([(log - means[-1]) ** 2 for log in logs], weights)
    surprise = sum(math.log(prices[name] / EXPECTED[name]) ** 2 for name in prices)
    return within / len(nests) + WEIGHT_BETWEEN_NESTS * fmean(mean**2 for mean in means) + WEIGHT_OF_EXPECTED * surprise


def fit(nests: list[list[Candidate]]) -> dict[str, float]:
    """By coordinate descent."""
    prices = EXPECTED
    for step in (1.5,) * 4 + (1.1,) * 8:
        for name in EXPECTED:
            for factor in (step, 1 / step):
                while error(nests, changed := prices | {name: prices[name] * factor}) < error(nests, prices) - 1e-6:
                    prices = changed
    return prices
