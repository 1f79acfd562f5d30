"""Damages samples of Skewer's dialects. skewer-opt must answer each with an error, or with IR that reads back."""

import argparse
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from random import Random

from .subjects import run

SEPARATOR = "\n// -----\n"
TOKEN = re.compile(r"[%@^#!]?\w+(?:\.\w+)*|\s+|.")
ODDITIES = [
    "0",
    "-1",
    "99",
    "9223372036854775807",
    "-9223372036854775808",
    "?",
    "i0",
    "i1",
    "index",
    "none",
    '""',
    "[]",
]
BATCH = 200


def samples(text: str) -> list[str]:
    """Each function of `text` by itself, so that damage to one does not hide the next, and then the whole."""
    text = re.sub(r"(?m)^\s*//.*\n", "", text)
    return [found[0] for found in re.finditer(r"(?ms)^( *)\w+\.func [^\n]*\{$.*?^\1\}$", text)] + [text]


def kind(token: str) -> str:
    return "0" if token[0].isdigit() else "." if "." in token else "a" if token[0].isalpha() else token[0]


def damaged(sample: str, random: Random) -> str:
    tokens = TOKEN.findall(sample)
    for _ in range(random.choice([1, 1, 1, 2, 3])):
        at = random.choice([at for at, token in enumerate(tokens) if not token.isspace()])
        span = slice(at, at + random.randint(1, 5))
        match random.randrange(8):
            case 0:
                tokens[span] = ["x"] * random.randrange(2)
            case 1:
                tokens[span] *= 2
            case 2 | 3:
                tokens[at] = random.choice(ODDITIES)
            case _:
                # Like for like often still parses, and so reaches the verifiers and the passes.
                tokens[at] = random.choice([token for token in tokens if kind(token) == kind(tokens[at])])
    return "".join(tokens)


def fault(opt: Sequence[str], texts: Sequence[str]) -> str:
    outcome = run([*opt, "--split-input-file"], SEPARATOR.join(texts))
    if outcome.problem not in ("", "exit status 1") or re.search("internal error|panicked", outcome.messages):
        return "\n".join([outcome.problem, *re.findall(".*(?:internal error|panicked).*", outcome.messages)])
    printed = [text for text in outcome.output.split(SEPARATOR.strip()) if text.strip()]
    again = run([opt[0], "--split-input-file"], SEPARATOR.join(printed))
    return again.problem and f"the output does not read back: {again.messages[:1000]}"


def culprit(opt: Sequence[str], texts: Sequence[str]) -> Sequence[str]:
    halves = [texts[: len(texts) // 2], texts[len(texts) // 2 :]] if len(texts) > 1 else []
    return next((culprit(opt, half) for half in halves if fault(opt, half)), texts)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m tests.fuzz.syntax", description=__doc__)
    parser.add_argument("sample", type=Path, help="valid MLIR")
    parser.add_argument("--passes", default="", help="passes to run on what still parses, with commas between")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--batches", type=int, default=3, help=f"how many times to try {BATCH} inputs")
    options = parser.parse_args()
    opt = ["skewer-opt", *(f"--{name}" for name in options.passes.split(",") if name)]
    valid = [sample for sample in samples(options.sample.read_text()) if not run(opt, sample).problem]
    if not valid:
        parser.error(f"skewer-opt refuses {options.sample} as it is")
    failures = 0
    for seed in range(options.seed, options.seed + options.batches):
        random = Random(seed)
        texts = [damaged(random.choice(valid), random) for _ in range(BATCH)]
        if fault(opt, texts):
            failing = culprit(opt, texts)
            print(f"// seed {seed}: {fault(opt, failing)}\n{SEPARATOR.join(failing)}", flush=True)
            failures += 1
    return 1 if failures else 0


sys.exit(main())
