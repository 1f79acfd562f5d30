"""Follows docs/guides/dialect.md as a reader would, with a copy of the installation that the argument names.

Its `sh` blocks must succeed, and print the lines that they show after `#=`. Its other code must be the example's.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
# With the line that its manifest offers, the compiler and the dialect share one framework. Cargo refuses a second one.
LINKING = f"""
sed -i 's/^# skewer = /skewer = /' Cargo.toml
test "$(cargo tree --prefix=none --no-dedupe --edges=normal | grep '^skewer-framework ' | sort -u | wc -l)" = 1
sed -i 's|^skewer = .*|skewer = {{ path = "{ROOT}/compiler/skewer" }}|' Cargo.toml
cargo tree 2>&1 || true
#= links to the native library `skewer_bridge`
"""


def squeezed(text: str) -> str:
    return " ".join(text.split())


def main() -> None:
    blocks = re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / "docs/guides/dialect.md").read_text(), re.MULTILINE | re.DOTALL)
    example = squeezed(" ".join(path.read_text() for path in (ROOT / "examples/bits").glob("*/*")))
    for language, code in blocks:
        assert language == "sh" or squeezed(code) in example, f"not in examples/bits:\n{code}"

    script = "".join(code for language, code in blocks if language == "sh") + LINKING
    with tempfile.TemporaryDirectory(prefix="skewer tutorial ") as folder:
        shutil.copytree(sys.argv[1], f"{folder}/installed", symlinks=True)
        # The crate must bring these settings itself. Only compiled dependencies are kept from run to run.
        environment = {name: value for name, value in os.environ.items() if not re.match("MLIR_|TABLEGEN_|MAKE", name)}
        environment["PATH"] = f"{folder}/installed/bin:{os.environ['PATH']}"
        environment.setdefault("CARGO_TARGET_DIR", str(ROOT / "target/tutorial"))
        environment.setdefault("SKEWER_BRIDGE_CACHE", str(ROOT / "target/tutorial/bridge"))
        shell = ["bash", "-eo", "pipefail", "-c", f"exec 2>&1\n{script}"]
        done = subprocess.run(shell, cwd=folder, env=environment, stdout=subprocess.PIPE, text=True, check=False)
    assert done.returncode == 0, done.stdout
    for line in re.findall(r"^#= (.*)$", script, re.MULTILINE):
        for part in line.split("..."):
            assert squeezed(part) in squeezed(done.stdout), f"'{line}' is not in:\n{done.stdout}"
    print("the tutorial passed")


main()
