"""Compiles MLIR to fast, parallel machine code, and calls it on NumPy arrays.

module = skewer.compile(Path("model.mlir"), relaxed_math=True)
y = module.main_graph(x)
"""

try:
    from ._native import VERSION, Function
except ImportError as error:
    if "cannot open shared object file" not in str(error):
        raise
    raise ImportError(
        f"Skewer uses the system's MLIR 22 and LLVM 22, and cannot load them: {error}. "
        "On Debian or Ubuntu, run: apt install libmlir-22 libllvm22"
    ) from None

from .errors import ArgumentError, CompileError, Error, Trap
from .module import Module, compile, load
from .onnx_models import from_onnx
from .options import Options

__version__ = VERSION
__all__ = [
    "ArgumentError",
    "CompileError",
    "Error",
    "Function",
    "Module",
    "Options",
    "Trap",
    "compile",
    "from_onnx",
    "load",
]
