"""A small model of each family gives the results of ONNX's own reference, which is written in NumPy."""

import unittest

import numpy as np
from onnx.reference import ReferenceEvaluator

from .catalogue import SMALL
from .engines import error, in_skewer
from .front_end import lower

# The constant that torch-mlir writes for the tanh form of GELU is off by 2e-4.
TOLERANCE = 1e-4
EXACT: dict[str, object] = {"backend": "cranelift"}
RELAXED = {"backend": "llvm", "relaxed_math": True}
# The models are too small for threads and tiles to pay.
FORCED = {"backend": "cranelift", "relaxed_math": True, "ignore_cost": True}


class Models(unittest.TestCase):
    def check(self, name: str, *, has_tosa: bool = True) -> None:
        model = SMALL[name]()
        expected = [np.asarray(it) for it in ReferenceEvaluator(model.proto).run(None, model.inputs)]
        plans = {"linalg": [EXACT, RELAXED, FORCED]} | ({"tosa": [EXACT, RELAXED]} if has_tosa else {})
        for dialect, all_options in plans.items():
            text = lower(model, dialect)
            assert text is not None, f"torch-mlir cannot write {name} in {dialect}"
            for options in all_options:
                with self.subTest(dialect=dialect, options=options):
                    run = in_skewer(text, **options)
                    # The second call finds what the first left in memory.
                    for _ in range(2):
                        self.assertLess(error(run(model.inputs), expected), TOLERANCE)

    def test_encoder(self) -> None:
        self.check("encoder")

    def test_encoder_of_any_length(self) -> None:
        self.check("dynamic-encoder", has_tosa=False)

    def test_decoder_step(self) -> None:
        self.check("decoder-step")

    def test_residual_convolutions(self) -> None:
        self.check("residual")

    def test_inverted_bottleneck(self) -> None:
        self.check("inverted-bottleneck")

    def test_quantised(self) -> None:
        self.check("quantised", has_tosa=False)

    def test_sampling(self) -> None:
        self.check("sampling", has_tosa=False)

    def test_wrong_results_show(self) -> None:
        expected = [np.array([1.0, -4.0])]
        self.assertEqual(error([np.array([2.0, -4.0])], expected), 0.25)
        self.assertEqual(error([np.array([np.nan, -4.0])], expected), np.inf)
        self.assertEqual(error([np.array([[1.0, -4.0]])], expected), np.inf)
