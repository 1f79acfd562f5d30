"""Writing one part's figures must leave the rest of the page alone."""

import unittest
from pathlib import Path

from .page import parts_of, with_block

ROOT = Path(__file__).resolve().parents[1]
PAGE = "top\n<!-- begin a -->\nold\n<!-- end a -->\nmiddle\n<!-- begin a-b -->\n<!-- end a-b -->\nbottom\n"


class Page(unittest.TestCase):
    def test_only_the_block_changes(self) -> None:
        self.assertEqual(parts_of(PAGE), ["a", "a-b"])
        self.assertEqual(with_block(PAGE, "a", r"new \1"), PAGE.replace("old\n", "\nnew \\1\n\n"))

    def test_each_part_of_the_page_has_a_rule(self) -> None:
        rules = "".join(path.read_text() for path in ROOT.glob("make/*.mk"))
        parts = parts_of((ROOT / "docs/performance.md").read_text())
        self.assertIn("kernels", parts)
        self.assertEqual([part for part in parts if f"\nbench-{part}:" not in rules], [])
