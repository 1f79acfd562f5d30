"""The benchmark must notice a changed output, and a bad manifest."""

import tempfile
import unittest
from pathlib import Path

from ..harness.errors import HarnessError
from . import manifest, report
from .__main__ import measure
from .manifest import Way

SOURCE = """
#include <stdio.h>
int main(void) {
#ifdef _OPENMP
  puts("took 2\\nsum 7");
#else
  puts("took 8\\nsum 6");
#endif
}
"""
ENTRY = """
source = "here"
commit = "none"
size = "1"
files = ["*.c"]
seconds = 'took (.*)'
output = 'sum.*'
"""


class Programs(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="with space ")))
        (self.folder / "sum.c").write_text(SOURCE)

    def load(self, text: str) -> list[manifest.Program]:
        (self.folder / "programs.toml").write_text(text)
        return manifest.load(self.folder, [])

    def test_only_the_plugin_must_keep_the_output(self) -> None:
        programs = self.load(f'[steady]{ENTRY}openmp = {{}}\n[changed]{ENTRY}run = "./program; echo sum $PWD"')
        results = measure(programs, self.folder, self.folder / "work", 2, 100)
        self.assertEqual([entrant.runs for entrant in results["steady"].values()], [[8, 8], [8, 8], [2, 2]])
        self.assertIn("differs", str(results["changed"][Way.PLUGIN].failure))
        text = report.render(programs, results)
        self.assertRegex(text, r"steady +\| +8.00 s \| +1.00x \| +4.00x")
        self.assertRegex(text, r"changed +\| +8.00 s \| +FAILED")
        self.assertIn("1.00x (1 of 2)", text)

    def test_a_fault_in_the_manifest_is_located(self) -> None:
        for entry, message in [
            (ENTRY + "flag = ''", "unknown key `flag`"),
            (ENTRY.replace("*.c", "*.f90"), "no file .* matches"),
            (ENTRY.replace("(.*)", ".*"), "`seconds` must have one group"),
            (ENTRY.replace("commit", "#"), "`commit` must be given"),
        ]:
            with self.assertRaisesRegex(HarnessError, rf"programs.toml: \[sum\]: {message}"):
                self.load(f"[sum]{entry}")
