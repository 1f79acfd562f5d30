"""Counts what a campaign has covered."""

from collections import Counter
from dataclasses import dataclass, field


@dataclass
class Tally:
    programs: int = 0
    failures: int = 0
    transformed: int = 0
    # The most programs in a row that have passed, and those since the last failing batch.
    longest_row: int = 0
    row: int = 0
    # Each counts programs.
    transformations: Counter[str] = field(default_factory=Counter)
    traits: Counter[str] = field(default_factory=Counter)
    settings: Counter[str] = field(default_factory=Counter)
    teams: Counter[str] = field(default_factory=Counter)

    def add(self, batch: "Tally") -> None:
        self.programs += batch.programs
        self.failures += batch.failures
        self.transformed += batch.transformed
        self.row = 0 if batch.failures else self.row + batch.programs
        self.longest_row = max(self.longest_row, self.row)
        self.transformations += batch.transformations
        self.traits += batch.traits
        self.settings += batch.settings
        self.teams += batch.teams

    def headline(self) -> str:
        text = f"{self.programs} programs, {self.failures} failed, {self.longest_row} in a row"
        return f"{text}, {self.transformed / self.programs:.0%} transformed" if self.transformed else text

    def details(self) -> str:
        lines = [f"{count:>8}  {setting}" for setting, count in sorted(self.settings.items())]
        for title, counts in [("threads", self.teams), ("done", self.transformations), ("with", self.traits)]:
            if counts:
                lines.append(f"{title:>8}  {', '.join(f'{name}: {count}' for name, count in sorted(counts.items()))}")
        return "\n".join(lines)
