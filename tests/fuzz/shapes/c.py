"""Prints kernels as C."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from .program import Assign, Block, Call, For, Holding, If, Jump, Kernel, While, WithLocal

PRELUDE = Path(__file__).with_name("prelude.c").read_text()
REALS, INTEGERS = ("a", "b", "c", "d"), ("table", "starts", "bins")
JUMPS = {Jump.BREAK: "break;", Jump.CONTINUE: "continue;", Jump.FAIL: "stopped(i); return;"}


def lines(block: Block) -> Iterator[str]:
    def braced(head: str, body: Block) -> list[str]:
        return [f"{head} {{", *(f"  {line}" for line in lines(body)), "}"]

    for statement in block:
        match statement:
            case Assign(target, value):
                yield f"{target} = {value};"
            case For(counter, start, end, body, -1):
                yield from braced(f"for (int {counter} = {end} - 1; {counter} >= {start}; {counter}--)", body)
            case For(counter, start, end, body, step):
                yield from braced(f"for (int {counter} = {start}; {counter} < {end}; {counter} += {step})", body)
            case While(condition, body):
                yield from braced(f"while ({condition})", body)
            case If(condition, then, otherwise):
                yield from braced(f"if ({condition})", then) + (braced("else", otherwise) if otherwise else [])
            case Call(helper, length, arrays):
                if helper.startswith("far_"):
                    helper, length = f"{helper}_", f"&(int){{{length}}}"
                yield f"{helper}({length}, {', '.join(f'&{array}[{start}]' for array, start in arrays)});"
            case WithLocal(length, body):
                yield from [*braced(f"{{ double local[{length}];", body), "}"]
            case Jump():
                yield JUMPS[statement]


def function(kernel: Kernel) -> str:
    body = "".join(f"  {line}\n" for line in lines(kernel.body))
    names, qualifier = "|".join(REALS + INTEGERS), "restrict " * (kernel.holding is Holding.RESTRICTED)
    parameters = [f"double *{qualifier}{name}" for name in REALS] + [f"int *{qualifier}{name}" for name in INTEGERS]
    arguments = [f"it.{name}" for name in REALS + INTEGERS]
    if kernel.holding in (Holding.DESCRIBED, Holding.GLOBAL):
        parameters, arguments = ["struct arrays *it"], ["&it"]
        body = re.sub(rf"\b({names})\[", r"it->\1[" if kernel.holding is Holding.DESCRIBED else r"held.\1[", body)
    return f"""
__attribute__((noinline)) void kernel{kernel.seed}(int n, int m, int flag, double scale, {", ".join(parameters)}) {{
  double s, total = 0.5, best = 1;
  int k = 0, count = 0, place = 0;
  struct point point;
{body}  results[0] = total, results[1] = best, results[2] = count + 10000.0 * place;
}}

static void enter{kernel.seed}(void) {{
  struct arrays it = held = arrays();
  kernel{kernel.seed}(job.n, job.m, job.flag, job.scale, {", ".join(arguments)});
}}
"""


def program(kernels: Sequence[Kernel]) -> str:
    runs = "".join(
        f"  check({it.seed}, enter{it.seed}, {int(it.holding is not Holding.RESTRICTED)});\n" for it in kernels
    )
    return f"{PRELUDE}{''.join(map(function, kernels))}\nvoid check_all(void) {{\n{runs}}}\n"
