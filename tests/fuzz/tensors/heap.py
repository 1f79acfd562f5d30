"""The `malloc` and `free` that compiled programs are given. They count live buffers, and show misuse."""

import ctypes
from dataclasses import dataclass, field

MARGIN = 128
# Each reads as a large number in every type, and as `true`.
FRESH, FREED, GUARD = b"\x5b", b"\x6d", b"\x77"
LARGEST = 1 << 28


class Buffer:
    """Memory between two margins, which nothing may write."""

    def __init__(self, content: bytes) -> None:
        self.size = len(content)
        self.memory = ctypes.create_string_buffer(GUARD * MARGIN + content + GUARD * MARGIN, self.size + 2 * MARGIN)
        self.address = ctypes.addressof(self.memory) + MARGIN

    def content(self) -> bytes:
        return ctypes.string_at(self.address, self.size)

    def has_margins(self) -> bool:
        memory = self.memory.raw
        return memory[:MARGIN] == memory[-MARGIN:] == GUARD * MARGIN


@dataclass
class Heap:
    live: dict[int, Buffer] = field(default_factory=dict)
    # No address is used twice in a call, so a stale pointer always finds the pattern of freed memory.
    freed: dict[int, Buffer] = field(default_factory=dict)
    faults: list[str] = field(default_factory=list)

    def allocate(self, size: int) -> int:
        if size > LARGEST:
            return 0
        buffer = Buffer(FRESH * size)
        self.live[buffer.address] = buffer
        return buffer.address

    def free(self, address: int | None) -> None:
        if address in self.live:
            buffer = self.freed[address] = self.live.pop(address)
            ctypes.memset(address, FREED[0], buffer.size)
        elif address:
            self.faults.append("double free" if address in self.freed else "free of what was not allocated")

    def settle(self) -> list[str]:
        """What went wrong, given that all should now be freed. Starts afresh."""
        faults = self.faults
        if not all(buffer.has_margins() for buffer in [*self.live.values(), *self.freed.values()]):
            faults.append("write outside a buffer")
        if any(buffer.content() != FREED * buffer.size for buffer in self.freed.values()):
            faults.append("write after free")
        if self.live:
            faults.append(f"leak: {len(self.live)} live buffers at exit")
        self.live, self.freed, self.faults = {}, {}, []
        return faults
