"""Checks that the host notices each kind of fault, in programs on memrefs that commit it on purpose."""

import os
import unittest
from pathlib import Path

import numpy as np

from .case import Call, Case, Datum
from .elements import I32
from .host import Host

LIBRARY = Path(os.environ.get("SKEWER_LIBRARY", "target/stage/lib/libskewer.so"))
# It should return two copies of its argument.
SOURCE = """!m = memref<2xi32>
func.func @copies(%a: !m) -> (!m, !m) attributes {llvm.emit_c_interface} {
  %first = arith.constant 0 : index
  %far = arith.constant 24 : index
  %nine = arith.constant 9 : i32
  %b = memref.alloc() : !m
  %c = memref.alloc() : !m
  memref.copy %a, %b : !m to !m
  memref.copy %a, %c : !m to !m
  MISDEED
  return RESULTS : !m, !m
}"""
FREED = "%d = memref.alloc() : !m\nmemref.dealloc %d : !m\n"
MISDEEDS = {
    "wrong result": "memref.store %nine, %c[%first] : !m",
    "argument was written": "memref.store %nine, %a[%first] : !m",
    "write outside a buffer": "memref.store %nine, %b[%far] : !m",
    "leak": "%d = memref.alloc() : !m",
    "double free": f"{FREED}memref.dealloc %d : !m",
    "write after free": f"{FREED}memref.store %nine, %d[%first] : !m",
    "free of what was not allocated": "memref.dealloc %a : !m",
    "refused": "no.such_op",
    "while running": '%no = arith.constant false\ncf.assert %no, "stop"',
}


def faults(misdeed: str = "", results: str = "%b, %c") -> list[str]:
    pair = Datum(I32, np.array([3, 4]))
    source = SOURCE.replace("MISDEED", misdeed).replace("RESULTS", results)
    case = Case.from_text(Case(source, [Call("copies", [pair], [pair, pair])]).to_text())
    return [fault.message for fault in Host(LIBRARY).faults(case, "-O0")]


class HostTest(unittest.TestCase):
    def test_a_right_program_has_no_fault(self) -> None:
        self.assertEqual(faults(), [])

    def test_each_misdeed_is_named(self) -> None:
        for name, misdeed in MISDEEDS.items():
            with self.subTest(name):
                self.assertIn(name, "".join(faults(misdeed)))

    def test_a_result_must_be_a_buffer_of_its_own(self) -> None:
        for results in ["%b, %b", "%b, %a"]:
            with self.subTest(results):
                self.assertIn("not a buffer of its own", "".join(faults("memref.dealloc %c : !m", results)))
