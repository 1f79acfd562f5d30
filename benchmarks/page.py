"""Runs `make bench-PART` for each part, and puts what it prints between that part's markers in the page.

Each part is saved as it ends, so a part that fails or is interrupted loses no other part's figures.
"""

import argparse
import re
import subprocess
import sys
import time
from pathlib import Path

from .harness.timings import write_whole


def parts_of(page: str) -> list[str]:
    return re.findall(r"^<!-- begin (\S+) -->\n(?=.*?^<!-- end \1 -->$)", page, re.MULTILINE | re.DOTALL)


def with_block(page: str, part: str, block: str) -> str:
    begin, end = f"<!-- begin {part} -->\n", f"<!-- end {part} -->"
    before, _, rest = page.partition(begin)
    return f"{before}{begin}\n{block.strip()}\n\n{rest[rest.index(end) :]}"


def _origin(part: str, succeeded: bool) -> str:
    git = subprocess.run("git rev-parse --short HEAD", shell=True, capture_output=True, text=True, check=False)
    commit = f" at commit {git.stdout.strip()}" if git.returncode == 0 else ""
    return f"From `make bench-{part}`{commit}.{'' if succeeded else ' **This run reported a failure.**'}"


def run_part(part: str, page: Path, folder: Path) -> bool:
    saved = folder / f"{part}.md"
    make = ["make", "--silent", "--no-print-directory", "--old-file=build", f"bench-{part}"]
    with saved.open("w") as output:
        succeeded = subprocess.run(make, stdin=subprocess.DEVNULL, stdout=output, check=False).returncode == 0
    # A part that was skipped prints nothing, and keeps its old figures.
    if tables := saved.read_text().strip():
        print(tables, flush=True)
        write_whole(page, with_block(page.read_text(), part, f"{tables}\n\n{_origin(part, succeeded)}"))
    return succeeded


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m benchmarks.page", description=__doc__)
    parser.add_argument("page", type=Path)
    parser.add_argument("folder", type=Path, help="keeps each part's output")
    parser.add_argument("parts", nargs="*", help="by default, all that have markers in the page")
    options = parser.parse_args()
    known = parts_of(options.page.read_text())
    for part in options.parts:
        if part not in known:
            parser.error(f"{options.page} has no part `{part}`; there are: {' '.join(known)}")
    options.folder.mkdir(parents=True, exist_ok=True)

    failed = []
    for part in options.parts or known:
        print(f"\n== {part}", flush=True)
        start = time.monotonic()
        if not run_part(part, options.page, options.folder):
            failed.append(part)
        print(f"== {part} took {time.monotonic() - start:.0f} s", flush=True)
    if failed:
        print(f'To run the failed parts again: make bench PARTS="{" ".join(failed)}"', file=sys.stderr)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
