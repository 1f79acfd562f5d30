"""Runs commands as a user outside the checkout would."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SQUARES = Path(__file__).with_name("squares.mlir")
SUM_OF_SQUARES = str(sum(i * i for i in range(1000)))


class OutsideTest(unittest.TestCase):
    """Gives each test an empty folder, and an environment without the checkout's settings."""

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="skewer install ")))
        ours = re.compile("MLIR_|TABLEGEN_|LLVM_|MAKE|LD_LIBRARY_PATH|SKEWER_(?!BRIDGE_CACHE)")
        self.environment = {name: value for name, value in os.environ.items() if not ours.match(name)}
        self.environment["SKEWER_NO_CACHE"] = "1"

    def attempt(self, *command: str | Path) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            command, cwd=self.folder, env=self.environment, capture_output=True, text=True, check=False
        )

    def output(self, *command: str | Path) -> str:
        done = self.attempt(*command)
        self.assertEqual(done.returncode, 0, f"{command}\n{done.stdout}{done.stderr}")
        return done.stdout.strip()

    def assert_independent(self, program: Path) -> None:
        self.assertNotIn(str(ROOT), self.output("readelf", "--dynamic", program))

    def assert_runs_programs(self, skewer: Path) -> None:
        self.assert_independent(skewer)
        (self.folder / "squares.mlir").write_text(SQUARES.read_text())
        for backend in ("cranelift", "llvm"):
            flags = [f"--backend={backend}", "--ignore-cost", "--entry-point-result=i64"]
            self.assertEqual(self.output(skewer, "run", *flags, "squares.mlir"), SUM_OF_SQUARES)
