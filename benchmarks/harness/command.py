"""Runs other programs."""

import os
import shlex
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from .errors import RunError

TIMEOUT_SECONDS = 300


@dataclass(frozen=True)
class Command:
    words: Sequence[str | Path]
    environment: Mapping[str, str] = field(default_factory=dict)
    folder: Path | None = None

    def run(self) -> str:
        """Its standard output."""
        words = [str(word) for word in self.words]
        try:
            done = subprocess.run(
                words,
                cwd=self.folder,
                env={**os.environ, **self.environment},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                errors="replace",
                timeout=TIMEOUT_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired as error:
            raise RunError(f"`{shlex.join(words)}` took over {TIMEOUT_SECONDS} s") from error
        except OSError as error:
            raise RunError(f"cannot run {words[0]}: {error.strerror}") from error
        if done.returncode != 0:
            status = done.returncode
            ending = signal.strsignal(-status) if status < 0 else f"exit status {status}"
            details = "".join(f"\n    {line}" for line in done.stderr.splitlines()[:8])
            raise RunError(f"`{shlex.join(words)}`: {ending}{details}")
        return done.stdout

    def seconds(self) -> float:
        start = time.perf_counter()
        self.run()
        return time.perf_counter() - start
