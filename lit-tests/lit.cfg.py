# ruff: noqa: F821
"""Runs the tests against the staged installation, or with `--param bin=DIR` against the programs in DIR."""

import os
from pathlib import Path

import lit.formats

root = Path(__file__).resolve().parent.parent
stage = root / "target/stage"
programs = Path(lit_config.params.get("bin", stage / "bin")).resolve()
llvm = Path(lit_config.params.get("llvm", "/usr/lib/llvm-22"))

config.name = "skewer"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".mlir", ".isl", ".test"]
config.excludes = ["Inputs"]
config.test_exec_root = str(root / "target/lit")
config.environment["PATH"] = os.pathsep.join([str(programs), str(llvm / "bin"), os.environ["PATH"]])
config.substitutions.append(("%stage", str(stage)))
config.substitutions.append(("%root", str(root)))
