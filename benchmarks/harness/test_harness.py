"""The harness must notice what is wrong."""

import tempfile
import unittest
from dataclasses import dataclass, replace
from pathlib import Path

from . import exact, kernels, placeholders, report, timings
from .contenders import GCC, CCompiler
from .errors import HarnessError
from .kernels import Kernel
from .measure import Bench
from .timings import Row, Timing
from .variant import Variant

UPDATE = "C[i][j] += alpha * A[i][k] * B[k][j];"


@dataclass(frozen=True)
class Faulty(CCompiler):
    """Compiles gemm with another update."""

    update: str = UPDATE

    def _source(self, kernel: Kernel, variant: Variant) -> str:
        return super()._source(kernel, variant).replace(UPDATE, self.update)


def faulty(name: str, update: str) -> Faulty:
    return Faulty(name, GCC.needs, GCC.compiler, update=update)


class Checks(unittest.TestCase):
    def setUp(self) -> None:
        self.work = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def test_one_lost_update_in_a_billion_is_wrong_but_no_contraction_is_right(self) -> None:
        (gemm,) = kernels.load(["gemm"], small=False)
        contenders = [
            replace(GCC, name="clang"),
            replace(GCC, name="unfused", compiler=[*GCC.compiler, "-ffp-contract=off"]),
            faulty("lossy", f"if (i != 700 || k != 5 || j != 9) {UPDATE}"),
        ]
        row = Bench(contenders, Variant(), 1, 1, self.work).measure(gemm, None)
        self.assertIsNotNone(row.best("unfused"))
        self.assertIsNone(row.best("lossy"))
        self.assertIn("part 23 of 32 of C", str(row.timings["lossy"].failure))

    def test_a_nan_in_the_baseline_fails(self) -> None:
        (gemm,) = kernels.load(["gemm"], small=True)
        bench = Bench([faulty("clang", "C[i][j] = NAN;")], Variant(), 1, 1, self.work)
        self.assertIn("nan", str(bench.measure(gemm, None).timings["clang"].failure))

    def test_one_reassociation_changes_the_bits(self) -> None:
        (gemm,) = kernels.load(["gemm"], small=True)
        regrouped = faulty("regrouped", "C[i][j] += alpha * (A[i][k] * B[k][j]);")
        self.assertIn("wrong bits in C", exact.faults(gemm, [regrouped], self.work)[0])

    def test_an_unknown_size_is_located(self) -> None:
        self.assertEqual(placeholders.fill("${N - 1}x${N}", {"N": 7}, "k.mlir"), "6x7")
        with self.assertRaisesRegex(HarnessError, r"k\.mlir:2: `M`"):
            placeholders.fill("\n${M}", {"N": 7}, "k.mlir")

    def test_speed_ups_are_over_the_fastest_peer_that_is_right(self) -> None:
        wrong = Timing([1.0], failure="wrong result")
        peers = {"clang": Timing([8.0]), "gcc": Timing([6.0]), "polly": wrong}
        text = report.run_times({"a": Row("polybench", "", [], peers | {"llvm": Timing([2.0])})}, "")
        self.assertRegex(text, r"8000 ms \| +6000 ms \| +FAILED \| +3.00x")

    def test_the_report_owns_up_to_failures_and_reuse(self) -> None:
        def row(ours: Timing) -> Row:
            return Row("polybench", "", [], {"clang": Timing([9.0, 8.0]), "llvm": ours})

        rows = {"a": row(Timing([4.0])), "b": row(Timing([1.0])), "c": row(Timing([1.0]))}
        rows["c"].timings["llvm"].failure = "wrong result"
        text = report.run_times(rows, "")
        self.assertIn("4.00x (2 of 3)", text)
        self.assertIn("FAILED", text)
        self.assertNotIn("reused", text)

        saved = self.work / "saved.json"
        timings.save(rows, saved)
        self.assertIn("reused", report.run_times(timings.load(saved), ""))
