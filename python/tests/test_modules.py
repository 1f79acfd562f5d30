"""Compiling, saving, and living beside other processes."""

import ctypes
import gc
import multiprocessing
import os
import pickle
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import numpy as np
from numpy.testing import assert_array_equal

import skewer

FUNCTIONS = Path(__file__).with_name("functions.mlir")
ANSWER = "func.func @answer(%n: i32) -> i32 {\n  return %n : i32\n}"


def compile_and_call(number):
    return skewer.compile(ANSWER, cache=False)(number)


class Modules(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def test_each_kind_of_source(self):
        class Printable:
            def __str__(self):
                return ANSWER

        file = self.folder / "an swer.mlir"
        file.write_text(ANSWER)
        for source in [ANSWER, ANSWER.encode(), memoryview(ANSWER.encode()), file, str(file), Printable()]:
            self.assertEqual(skewer.compile(source).answer(42), 42)
        self.assertRaises(FileNotFoundError, skewer.compile, "absent.mlir")

    def test_errors(self):
        self.assertRaisesRegex(skewer.CompileError, "^mine:1:1: error", skewer.compile, "}", name="mine")
        self.assertRaisesRegex(skewer.CompileError, "gcc", skewer.compile, ANSWER, backend="gcc")
        self.assertRaisesRegex(TypeError, "unknown option 'relax'", skewer.compile, ANSWER, relax=True)
        self.assertRaisesRegex(ValueError, "threads", skewer.compile, ANSWER, threads=0)
        self.assertRaisesRegex(
            AttributeError, "no public function 'f'; it has answer", getattr, skewer.compile(ANSWER), "f"
        )

    def test_functions_are_listed_and_threads_are_set(self):
        module = skewer.compile(FUNCTIONS, threads=5)
        self.assertEqual((module.divide.parameters, module.functions["divide"].results), (["i32", "i32"], ["i32"]))
        self.assertEqual(module["save"](), 5)

    def test_a_callback_lasts_as_long_as_the_module(self):
        source = "func.func private @host(i32) -> i32\nfunc.func @f(%n: i32) -> i32 {\n"
        source += "%m = call @host(%n) : (i32) -> i32\nreturn %m : i32\n}"
        symbols = {"host": ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_int)(lambda n: n + 1)}
        function = skewer.compile(source, symbols=symbols, specialize={"f": {0: 4}}).f
        symbols.clear()
        gc.collect()
        self.assertEqual(function(4), 5)
        self.assertRaises(pickle.PicklingError, pickle.dumps, function)

    def test_saving_and_loading(self):
        skewer.compile(ANSWER).save(self.folder / "saved")
        self.assertEqual(os.listdir(self.folder), ["saved"])
        self.assertEqual(skewer.load(self.folder / "saved").answer(3), 3)
        self.assertRaises(skewer.CompileError, skewer.load, FUNCTIONS)
        self.assertRaisesRegex(
            FileNotFoundError, "absent/saved'", skewer.compile(ANSWER).save, self.folder / "absent/saved"
        )

    def test_the_cache_is_used_unless_it_is_turned_off(self):
        with mock.patch.dict(os.environ, XDG_CACHE_HOME=str(self.folder), SKEWER_NO_CACHE=""):
            skewer.compile(ANSWER, cache=False)
            self.assertFalse(any(path.is_file() for path in self.folder.rglob("*")))
            skewer.compile(ANSWER)
            self.assertTrue(any(path.is_file() for path in self.folder.rglob("*")))

    def test_other_processes_can_call_and_compile(self):
        module, x = skewer.compile(FUNCTIONS, ignore_cost=True, threads=3), np.ones((64, 64), np.float32)
        self.assertTrue(any("parallel" in remark for remark in module.remarks))
        assert_array_equal(pickle.loads(pickle.dumps(module)).twice(x), x + x)
        for method in ["fork", "spawn"]:
            with self.subTest(method), multiprocessing.get_context(method).Pool(2) as pool:
                assert_array_equal(pool.map(module.twice, [x, x + x]), [2 * x, 4 * x])
                self.assertEqual(pool.map(compile_and_call, [1, 2]), [1, 2])
                self.assertRaises(skewer.Trap, pool.apply, module.divide, (1, 0))
