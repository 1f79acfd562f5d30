"""The forms that a kernel's program can take."""

from dataclasses import dataclass

ALIGNMENT = 4096


@dataclass(frozen=True)
class Variant:
    # Never contract, and print a hash of each array in place of the time and the checksums.
    exact: bool = False
    # These two apply to C only.
    restrict: bool = False
    runtime_sizes: bool = False
