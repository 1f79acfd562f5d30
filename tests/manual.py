"""Runs the manual's `sh` blocks against the installation that the first argument names. Further arguments pick pages.

A page's blocks are one script, which starts in a fresh copy of the sources. It must succeed, and print the lines that
it shows after `#=`, in which `...` stands for any text. Slow commands and placeholders belong in `text` blocks.

Every relative link must also lead to a file, and to a heading if it names one.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from itertools import count
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# It builds a crate, and `make test-tutorial` follows it.
TUTORIAL = ROOT / "docs/guides/dialect.md"
SECONDS_PER_PAGE = 300
FENCED = re.compile(r"^ *```.*?^ *```", re.MULTILINE | re.DOTALL)


def anchors_of(page: Path) -> set[str]:
    """As GitHub names headings: in lower case, with dashes for spaces, and numbered if they repeat."""
    anchors: set[str] = set()
    for heading in re.findall(r"^#+ (.*)$", FENCED.sub("", page.read_text()), re.MULTILINE):
        stem = re.sub(r"\]\(.*?\)|[^\w -]", "", heading.strip().lower()).replace(" ", "-")
        anchors.add(next(name for n in count() if (name := f"{stem}-{n}" if n else stem) not in anchors))
    return anchors


def broken_links(page: Path) -> list[str]:
    prose = re.sub(r"`[^`]*`", "", FENCED.sub("", page.read_text()))
    broken = []
    for link in re.findall(r"\]\(([^):\s]+)\)", prose):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and target.suffix == ".md" and anchor not in anchors_of(target)):
            broken.append(link)
    return broken


def script_of(page: Path) -> str:
    return "".join(re.findall(r"^ *```(?:sh|bash|shell)\n(.*?)^ *```", page.read_text(), re.MULTILINE | re.DOTALL))


def squeezed(text: str) -> str:
    return " ".join(text.split())


def shows(output: str, line: str) -> bool:
    for part in filter(None, map(squeezed, line.split("..."))):
        _, found, output = output.partition(part)
        if not found:
            return False
    return True


def fault_of(script: str, stage: Path) -> str | None:
    with tempfile.TemporaryDirectory(prefix="skewer-manual-") as folder:
        shutil.copytree(ROOT, folder, symlinks=True, dirs_exist_ok=True, ignore=shutil.ignore_patterns("target", ".*"))
        Path(folder, "target").mkdir()
        Path(folder, "target/stage").symlink_to(stage)
        environment = {name: value for name, value in os.environ.items() if not name.startswith("MAKE")}
        environment["PATH"] = f"{stage}/bin:{os.environ['PATH']}"
        environment["XDG_CACHE_HOME"] = f"{folder}/target/cache"
        report = "trap 'echo \"failed: $BASH_COMMAND\"' ERR"
        shell = ["timeout", str(SECONDS_PER_PAGE), "bash", "-eo", "pipefail", "-c", f"exec 2>&1\n{report}\n{script}"]
        done = subprocess.run(
            shell, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, check=False
        )
    output = done.stdout.decode(errors="replace")
    if done.returncode != 0:
        return f"exit status {done.returncode} after:\n{output}"
    for line in re.findall(r"^#= (.*)$", script, re.MULTILINE):
        if not shows(squeezed(output), line):
            return f"'{line}' is not in:\n{output}"
    return None


def main() -> int:
    stage = Path(sys.argv[1]).resolve()
    manual = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), ROOT / "benchmarks/README.md"]
    pages = [Path(name).resolve() for name in sys.argv[2:]] or sorted(manual)
    failed = 0
    for page in pages:
        faults = [f"the link to {link} leads nowhere" for link in broken_links(page)]
        if page != TUTORIAL and (script := script_of(page)) and (fault := fault_of(script, stage)):
            faults.append(fault)
        for fault in faults:
            print(f"{os.path.relpath(page)}: {fault}")
        failed += bool(faults)
    print(f"{len(pages) - failed} pages passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
