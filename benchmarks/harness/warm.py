"""Prints the time, in seconds, that a warm process takes from a file's text to callable code.

Usage: warm.py LIBSKEWER BACKEND FILE
"""

import ctypes
import sys
import time
from pathlib import Path

ROUNDS = 3


def main() -> None:
    path, backend, file = sys.argv[1:]
    source = Path(file).read_bytes()
    library = ctypes.CDLL(path)
    library.skewer_compiler_new.restype = library.skewer_compile.restype = ctypes.c_void_p
    library.skewer_error.restype = ctypes.c_char_p
    compiler = ctypes.c_void_p(library.skewer_compiler_new())
    library.skewer_compiler_set.restype = ctypes.c_bool
    if not library.skewer_compiler_set(compiler, b"backend", backend.encode()):
        sys.exit(library.skewer_error().decode())

    def compile_once() -> float:
        start = time.perf_counter()
        module = library.skewer_compile(compiler, file.encode(), source, ctypes.c_size_t(len(source)))
        seconds = time.perf_counter() - start
        if not module:
            sys.exit(library.skewer_error().decode())
        library.skewer_module_free(ctypes.c_void_p(module))
        return seconds

    compile_once()
    print(min(compile_once() for _ in range(ROUNDS)))


if __name__ == "__main__":
    main()
