"""Prints kernels as Fortran."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from .c import INTEGERS, REALS
from .program import Assign, Block, Call, For, Holding, If, Jump, Kernel, While, WithLocal

PRELUDE = Path(__file__).with_name("prelude.f90").read_text()
JUMPS = {Jump.BREAK: "exit", Jump.CONTINUE: "cycle", Jump.FAIL: "call stopped(i); return"}
SPELLINGS = {"[": "(", "]": ")", "!=": "/=", "&&": ".and.", "real(": "dble("}


def lines(block: Block) -> Iterator[str]:
    def inside(head: str, body: Block, *end: str) -> list[str]:
        return [head, *(f"  {line}" for line in lines(body)), *end]

    for statement in block:
        match statement:
            case Assign(target, value):
                yield f"{target} = {value}"
            case For(counter, start, end, body, step):
                # C's counters are variables of their own.
                own = f"{start}, {end} - 1, {step}" if step > 0 else f"{end} - 1, {start}, -1"
                yield from inside(f"block; integer :: {counter}; do {counter} = {own}", body, "end do; end block")
            case While(condition, body):
                yield from inside(f"do while ({condition})", body, "end do")
            case If(condition, then, otherwise):
                yield from inside(f"if ({condition}) then", then) + inside("else", otherwise, "end if")
            case Call(helper, length, arrays):
                sections = (f"{array}[{start}:{start} + {length}]" for array, start in arrays)
                yield f"call {helper}({length}, {', '.join(sections)})"
            case WithLocal(length, body):
                yield from inside(f"block; real*8 :: local[0:{length}]", body, "end block")
            case Jump():
                yield JUMPS[statement]


def respelled(line: str) -> str:
    line = re.sub(r"(\d\.\d+)", r"\1d0", re.sub(r"\.(?=[a-z])", "%", line))
    for ours, theirs in SPELLINGS.items():
        line = line.replace(ours, theirs)
    while (start := line.find("pick(")) >= 0:
        line = f"{line[:start]}merge({rotated(line[start + len('pick(') :])}"
    return line


def rotated(text: str) -> str:
    """Moves the first of the arguments that `text` starts with to their end."""
    depth, commas = 0, []
    for at, letter in enumerate(text):
        depth += (letter == "(") - (letter == ")")
        commas += [at] * (letter == "," and depth == 0)
        if depth < 0:
            return f"{text[commas[0] + 2 : at]}, {text[: commas[0]]}{text[at:]}"
    raise ValueError(f"no end to the arguments in {text}")


def subroutines(kernel: Kernel) -> str:
    places = {name: ("reals", f"job%reals({at})") for at, name in enumerate(REALS)}
    places |= {name: ("integers", f"job%integers({at})") for at, name in enumerate(INTEGERS)}
    sections = {name: f"{pool}({start}:{start} + span - 1)" for name, (pool, start) in places.items()}
    use, declared, before, after, dummies, actuals = "", "", "", "", "", ""
    if kernel.holding is Holding.POINTERS:
        use, before = "use aimed", "; ".join(f"{name}(0:) => {section}" for name, section in sections.items())
    elif kernel.holding is Holding.GLOBAL:
        use = "use owned"
        before = "; ".join(f"allocate({name}(0:span - 1), source={section})" for name, section in sections.items())
        after = "; ".join(f"{section} = {name}; deallocate({name})" for name, section in sections.items())
    else:
        shape = "0:" if kernel.holding is Holding.DESCRIBED else "0:*"
        declared = (
            f"real(8), dimension({shape}) :: {', '.join(REALS)}; integer, dimension({shape}) :: {', '.join(INTEGERS)}"
        )
        if kernel.holding is Holding.DESCRIBED:
            sections["b"] = "reals(merge(2 * span - 1, span, job%flag == 2):merge(span, 2 * span - 1, job%flag == 2):"
            sections["b"] += "merge(-1, 1, job%flag == 2))"
        dummies, actuals = ("".join(f", {it}" for it in each) for each in (sections, sections.values()))
    body = "".join(f"  {respelled(line)}\n" for line in lines(kernel.body))
    return f"""
subroutine kernel{kernel.seed}(n, m, flag, scale{dummies})
  {use}
  {declared}
  integer :: n, m, flag, k, count, place
  real(8) :: scale, s, total, best
  type(point_type) :: point
  total = 0.5d0; best = 1; k = 0; count = 0; place = 0
{body}  results(0) = total; results(1) = best; results(2) = count + 10000d0 * place
end subroutine

subroutine enter{kernel.seed}() bind(c)
  {use}
  call aim_rows()
  {before}
  call kernel{kernel.seed}(job%n, job%m, job%flag, job%scale{actuals})
  {after}
end subroutine
"""


def program(kernels: Sequence[Kernel]) -> str:
    def may_overlap(kernel: Kernel) -> int:
        # A call's arguments must be apart.
        return int(kernel.holding is Holding.POINTERS and "call" not in kernel.traits)

    runs = "".join(f"  call check({it.seed}_8, c_funloc(enter{it.seed}), {may_overlap(it)})\n" for it in kernels)
    everything = f"{''.join(map(subroutines, kernels))}\nsubroutine check_all() bind(c)\n{runs}end subroutine\n"
    return f"{PRELUDE}\nmodule kernels\nuse memory\nimplicit none\ncontains\n{everything}end module\n"
