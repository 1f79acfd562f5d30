"""Arguments and results."""

import array
import ctypes
import gc
import pickle
import resource
import threading
import time
import unittest
from pathlib import Path

import ml_dtypes
import numpy as np
from numpy.testing import assert_array_equal

import skewer

FUNCTIONS = Path(__file__).with_name("functions.mlir")
module = skewer.compile(FUNCTIONS)


class OnlyDLPack:
    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **request):
        return self.array.__dlpack__(**request)


class OldDLPack(OnlyDLPack):
    def __dlpack__(self):
        return self.array.__dlpack__()


class Negated(OnlyDLPack):
    def is_neg(self):
        return True


class Calls(unittest.TestCase):
    def test_scalars(self):
        self.assertEqual(module.scalars(True, 255, -(2**63), 1.5), (True, -1, -(2**63), 1.5))
        self.assertEqual(module.scalars(np.False_, np.int8(-3), 2**64 - 1, 2), (False, -3, -1, 2.0))

    def test_what_does_not_fit_is_refused(self):
        read_only = np.zeros(4, np.int32)
        read_only.flags.writeable = False
        for function, arguments, message in [
            (module.divide, (1,), "but got 1 arguments"),
            (module.divide, (1, 2.0), "argument 1 does not fit i32: its type is float"),
            (module.divide, (2**32, 1), "4294967296 is out of range"),
            (module.divide, (-(2**31) - 1, 1), "out of range"),
            (module.divide, (2**70, 1), "out of range"),
            (module.twice, ([[1.0]],), "its type is list, which is not an array"),
            (module.twice, (np.ones((2, 2)),), "its elements are float64, not float32"),
            (module.twice, (np.ones((2, 2), ">f4"),), "format"),
            (module.twice, (np.ones(2, "M8[s]"),), "argument 0"),
            (module.twice, (np.ones(2, np.float32),), r"its sizes are \[2\]"),
            (module.twice, (Negated(np.ones((2, 2), np.float32)),), "resolve_neg"),
            (module.tail, (read_only,), "read-only"),
            (module.tail, (OnlyDLPack(read_only),), "read-only"),
            (module.tail, (np.zeros(8, np.int32)[::2],), "its strides"),
            (module.tail, (np.zeros(17, np.uint8)[1:].view(np.int32),), "not a multiple of 4"),
            (module.mark, (np.zeros(3, "i4,i2")["f0"],), "not whole elements"),
        ]:
            with self.subTest(message), self.assertRaisesRegex(skewer.ArgumentError, message):
                function(*arguments)

    def test_a_tensor_takes_any_layout(self):
        x = np.arange(24, dtype=np.float32).reshape(4, 6)
        misaligned = np.frombuffer(b"-" + x.tobytes(), np.float32, offset=1).reshape(4, 6)
        broadcast = np.broadcast_to(x[0], (3, 6))
        for view in [x, x.T, x[::-1, 1::2], x[:0], x[:1].T, x[1:2, ::2], broadcast, misaligned]:
            assert_array_equal(module.twice(view), view + view, strict=True)
        for view in [x, x.T, x[::-1, 1::2]]:
            for wrapper in [OnlyDLPack, OldDLPack]:
                assert_array_equal(module.twice(wrapper(view)), view + view)
        assert_array_equal(module.rank_zero(np.float64(2)), np.array(4.0), strict=True)

    def test_each_kind_of_element(self):
        half, brain = np.array([1.5, 2], np.float16), np.array([1.5, 2], ml_dtypes.bfloat16)
        pairs, unsigned, truths = np.array([1j, 2]), np.array([200, 1], np.uint8), np.array([True, False])
        results = module.elements(half, brain, pairs, unsigned, truths)
        for found, wanted in zip(results, [half + half, brain + brain, pairs, unsigned, ~truths], strict=True):
            self.assertEqual((found.dtype, found.tobytes()), (wanted.dtype, wanted.tobytes()))

    def test_a_memref_is_not_copied(self):
        x, y = np.zeros(6, np.int32), np.zeros(6, np.uint32)
        others = [array.array("i", [0, 0]), (ctypes.c_int * 2)()]
        for given in [x[::-2], OnlyDLPack(y[::3]), *others]:
            module.mark(given)
        self.assertEqual([list(it) for it in [x, y, *others]], [[0, 0, 0, 7, 0, 0]] * 2 + [[0, 7]] * 2)

    def test_a_view_keeps_what_it_views(self):
        x = np.arange(4, dtype=np.int32)
        tail, table = module.tail(x), skewer.compile(FUNCTIONS).table()
        self.assertTrue(np.shares_memory(x, tail) and tail.flags.writeable and not table.flags.writeable)
        del x
        gc.collect()
        self.assertEqual((list(tail), list(table)), ([2, 3], [2, 3, 5]))

    def test_results_free_themselves(self):
        x = np.ones((512, 512), np.float32)
        before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        for _ in range(300):
            module.twice(OnlyDLPack(module.twice(x.T)))
            second = module.fresh(2**20)[1]
            self.assertEqual(second[-1], 1)
        self.assertLess(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before, 50_000)

    def test_a_trap_is_an_exception(self):
        with self.assertRaisesRegex(skewer.Trap, "functions.mlir:6:15: error: division by zero") as caught:
            module.divide(1, 0)
        trap = pickle.loads(pickle.dumps(caught.exception))
        self.assertEqual(
            (trap.code, trap.function, trap.place), ("division_by_zero", "divide", (str(FUNCTIONS), 6, 15))
        )
        self.assertEqual(module.divide(6, 3), 2)

    def test_other_threads_run_during_a_call(self):
        flags = np.zeros(2, np.int32)
        caller = threading.Thread(target=module.handshake, args=(flags,))
        caller.start()
        while not flags[0]:
            time.sleep(0.001)
        self.assertTrue(caller.is_alive())
        flags[1] = 1
        caller.join()
