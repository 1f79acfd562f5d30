"""Speed-ups, and their means."""

from collections.abc import Sequence
from statistics import geometric_mean

from .contenders import ALL, C_PEERS
from .timings import Rows


def contenders_in(rows: Rows) -> list[str]:
    return [c.name for c in ALL if any(c.name in row.timings for row in rows.values())]


def c_peers_in(rows: Rows) -> list[str]:
    return [name for name in contenders_in(rows) if name in C_PEERS]


def fastest_of(peers: Sequence[str]) -> str:
    return peers[0] if len(peers) == 1 else f"the fastest of {', '.join(peers[:-1])} and {peers[-1]}"


def suites(rows: Rows) -> dict[str, Rows]:
    grouped: dict[str, Rows] = {}
    for name, row in rows.items():
        grouped.setdefault(row.suite, {})[name] = row
    return grouped


def speed_ups(rows: Rows, contender: str, peers: Sequence[str]) -> dict[str, float]:
    """Over the fastest right result among `peers`, for each kernel that has both."""
    found = {}
    for name, row in rows.items():
        own = row.best(contender)
        theirs = [seconds for peer in peers if (seconds := row.best(peer)) is not None]
        if own is not None and theirs:
            found[name] = min(theirs) / own
    return found


def mean(ratios: dict[str, float], total: int) -> str:
    """The geometric mean, saying so if it leaves kernels out."""
    if not ratios:
        return ""
    return f"{geometric_mean(ratios.values()):.2f}x{coverage(len(ratios), total)}"


def coverage(count: int, total: int) -> str:
    return "" if count == total else f" ({count} of {total})"


def worst(ratios: dict[str, float], count: int) -> str:
    names = sorted(ratios, key=ratios.__getitem__)[:count]
    return ", ".join(f"{name} {ratios[name]:.2f}x" for name in names)
