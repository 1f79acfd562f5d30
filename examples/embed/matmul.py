"""Multiplies NumPy arrays with a kernel that Skewer compiles, through ctypes and with no copy of the arguments.

Usage: python3 matmul.py PREFIX/lib/libskewer.so [cranelift|llvm]
"""

import ctypes
import sys
from ctypes import POINTER, c_bool, c_char_p, c_double, c_int, c_int64, c_size_t, c_uint32, c_void_p

import numpy as np
from numpy.typing import NDArray

SOURCE = b"""
!view = memref<?x?xf64, strided<[?, ?]>>
func.func @matmul(%a: !view, %b: !view, %c: memref<?x?xf64>) {
  linalg.matmul ins(%a, %b : !view, !view) outs(%c : memref<?x?xf64>)
  return
}
"""
SKEWER_F64, SKEWER_MEMREF, SKEWER_MAX_RANK = 7, 9, 8
Extents = c_int64 * SKEWER_MAX_RANK


class MemRef(ctypes.Structure):
    _fields_ = (
        ("element", c_int),
        ("rank", c_uint32),
        ("first", c_void_p),
        ("sizes", Extents),
        ("strides", Extents),
        ("allocation", c_void_p),
    )


class Payload(ctypes.Union):
    _fields_ = (("integer", c_int64), ("f64", c_double), ("memref", MemRef))


class Value(ctypes.Structure):
    _fields_ = (("type", c_int), ("payload", Payload))


def load(path: str) -> ctypes.CDLL:
    library = ctypes.CDLL(path)
    library.skewer_error.restype = c_char_p
    library.skewer_compiler_new.restype = c_void_p
    library.skewer_compiler_free.argtypes = [c_void_p]
    library.skewer_compiler_set.argtypes = [c_void_p, c_char_p, c_char_p]
    library.skewer_compiler_set.restype = c_bool
    library.skewer_compile.argtypes = [c_void_p, c_char_p, c_char_p, c_size_t]
    library.skewer_compile.restype = c_void_p
    library.skewer_module_free.argtypes = [c_void_p]
    library.skewer_call.argtypes = [c_void_p, c_char_p, POINTER(Value), c_size_t, POINTER(Value), c_size_t]
    library.skewer_call.restype = c_bool
    return library


def view(array: NDArray[np.float64]) -> Value:
    """NumPy counts strides in bytes, and MLIR in elements."""
    strides = Extents(*(stride // array.itemsize for stride in array.strides))
    memref = MemRef(SKEWER_F64, array.ndim, array.ctypes.data, Extents(*array.shape), strides)
    return Value(SKEWER_MEMREF, Payload(memref=memref))


def main(path: str, backend: str = "cranelift") -> None:
    skewer = load(path)

    def require(succeeded: object) -> None:
        if not succeeded:
            sys.exit(skewer.skewer_error().decode())

    compiler = skewer.skewer_compiler_new()
    require(skewer.skewer_compiler_set(compiler, b"backend", backend.encode()))
    module = skewer.skewer_compile(compiler, b"matmul.mlir", SOURCE, len(SOURCE))
    require(module)
    skewer.skewer_compiler_free(compiler)

    # Whole numbers keep every sum exact, in whatever order NumPy adds.
    random = np.random.default_rng(1)
    a = random.integers(-9, 10, (150, 200)).astype(np.float64).T
    b = random.integers(-9, 10, (150, 260)).astype(np.float64)[:, ::2]
    c = np.zeros((200, 130))
    require(skewer.skewer_call(module, b"matmul", (Value * 3)(view(a), view(b), view(c)), 3, None, 0))
    print("equal to NumPy's product:", np.array_equal(c, a @ b))
    skewer.skewer_module_free(module)


if __name__ == "__main__":
    main(*sys.argv[1:])
