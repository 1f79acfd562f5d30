"""Follows docs/guides/dialect.md as a reader would, with a copy of the installation that the argument names.

Its `sh` blocks must succeed, and print the lines that they show after `#=`. A block whose first line is a comment
that names a file is added to that file. Its other code must be the example's.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
# Whether `skewer` comes by the line that the manifest offers or by git URL, the program holds one copy of each crate.
# A second copy of the framework would not link.
LINKING = """
copies() { cargo tree --prefix=none --no-dedupe | grep '^skewer' | sort -u | cut -d' ' -f1; }
has_one_copy() { copies | grep -x skewer && test -z "$(copies | uniq -d)"; }
sed -i 's/^# skewer = /skewer = /' Cargo.toml
has_one_copy || exit
cp -R "$FOLDER/installed/lib/skewer/src" "$FOLDER/clone"
git -C "$FOLDER/clone" init --quiet
git -C "$FOLDER/clone" add --all
git -C "$FOLDER/clone" -c user.name=test -c user.email=test@localhost commit --quiet --no-gpg-sign --message=Copy
sed -i "s|^skewer = .*|skewer = { git = 'file://${FOLDER// /%20}/clone' }|" Cargo.toml
has_one_copy || exit
"""


def squeezed(text: str) -> str:
    return " ".join(text.split())


def step(language: str, code: str) -> str:
    """What a reader does with a block, as shell commands; nothing, if the block only quotes the example."""
    if file := re.match(r"// (\S+\.\w+)(, continued)?\n", code):
        return f"cat {'>>' if file[2] else '>'} {file[1]} <<'END'\n{code}END\n"
    return code if language == "sh" else ""


def main() -> None:
    blocks = re.findall(
        r"^```(\w+)\n(.*?)^```", (ROOT / "docs/guides/dialect.md").read_text(), re.MULTILINE | re.DOTALL
    )
    example = squeezed(" ".join(path.read_text() for path in (ROOT / "examples/bits").glob("*/*")))
    for language, code in blocks:
        assert step(language, code) or squeezed(code) in example, f"not in examples/bits:\n{code}"

    script = "".join(step(language, code) for language, code in blocks) + LINKING
    with tempfile.TemporaryDirectory(prefix="skewer tutorial ") as folder:
        shutil.copytree(sys.argv[1], f"{folder}/installed", symlinks=True)
        # The crate must bring these settings itself. Only compiled dependencies are kept from run to run.
        environment = {name: value for name, value in os.environ.items() if not re.match("MLIR_|TABLEGEN_|MAKE", name)}
        environment["FOLDER"] = folder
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
