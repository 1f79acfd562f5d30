# ruff: noqa: F821
"""Runs the tests against the staged installation, or with `--param bin=DIR` against the programs in DIR."""

import os
import platform
import sys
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
config.environment["SKEWER_NO_CACHE"] = "1"
config.substitutions.append(("%check-execution", f"{root}/lit-tests/check-execution %s"))
config.substitutions.append(("%stage", str(stage)))
config.substitutions.append(("%root", str(root)))

# The plugin that lit-tests/framework loads is not installed, so it comes from `--param built=DIR`.
built = Path(lit_config.params.get("built", lit_config.params.get("bin", root / "target/release"))).resolve()
config.substitutions.append(("%testing_plugin", str(built / "libskewer_testing.so")))
config.substitutions.append(("%testing", f"--load-plugin={built}/libskewer_testing.so"))
config.substitutions.append(("%partner", f"--load-plugin={built}/libskewer_testing_partner.so"))
config.substitutions.append(("%slab_plugin", str(built / "libslab.so")))
config.substitutions.append(("%slab", str(built / "slab")))
config.substitutions.append(("%python", sys.executable))

if platform.machine() == "x86_64":
    config.available_features.add("x86-64")

# Execution tests also run for aarch64, under qemu, once its libraries are staged. `--param emulate=no` leaves that out.
is_staged = (stage / "lib/skewer/aarch64-unknown-linux-gnu/libskewer_print.a").exists()
if is_staged and platform.machine() != "aarch64" and lit_config.params.get("emulate") != "no":
    config.environment["SKEWER_EMULATED"] = "aarch64"
    config.available_features.add("emulated-aarch64")

# With `--param opt=stock`, the name skewer-opt runs stock mlir-opt with all our plugins.
if lit_config.params.get("opt") == "stock":
    plugins = [*programs.glob("../lib/skewer/plugins/*.so"), *programs.glob("libskewer_*_plugin.so")]
    config.environment["SKEWER_STOCK_PLUGINS"] = os.pathsep.join(sorted(map(str, plugins)))
    config.environment["SKEWER_OPT"] = str(programs / "skewer-opt")
    config.environment["PATH"] = os.pathsep.join([str(root / "lit-tests/stock"), config.environment["PATH"]])
    config.test_exec_root += "-stock"
else:
    config.available_features.add("skewer-opt")
