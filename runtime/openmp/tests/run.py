"""Test the runtime's C libraries with programs that GCC compiles.

Each file in programs/ checks itself, linked both ways and at several team sizes. Its first line may set an environment.
"""

import argparse
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

HERE = Path(__file__).resolve().parent
HANG_SECONDS = 120
LARGEST_LIBRARY = 400_000
# Of the ways to wait, these reach spinning, yielding and sleeping at once.
TEAMS = [
    {"OMP_NUM_THREADS": "1"},
    {"OMP_NUM_THREADS": "2"},
    {"OMP_NUM_THREADS": "3", "OMP_WAIT_POLICY": "passive"},
    {"OMP_NUM_THREADS": "11"},
]

Test = tuple[str, Callable[[], object]]


def output(command: list[str | Path], environment: dict[str, str] | None = None) -> subprocess.CompletedProcess[str]:
    result = subprocess.run(command, check=False, env=environment, capture_output=True, text=True, timeout=HANG_SECONDS)
    assert result.returncode == 0, f"{shlex.join(map(str, command))} gave {result.returncode}\n{result.stderr}"
    return result


@dataclass
class Runtime:
    folder: Path
    tools: str
    emulator: list[str]
    scratch: Path

    @property
    def library(self) -> Path:
        return self.folder / "libgomp.so.1"

    def build(self, source: Path, name: str, *libraries: str | Path) -> Path:
        """Links without -fopenmp, so that GCC's library comes in only if it is named."""
        compiler = self.tools + ("gfortran" if source.suffix == ".f90" else "gcc")
        compiled = self.scratch / f"{source.stem}.o"
        if not compiled.exists():
            output([compiler, "-O1", "-fopenmp", "-c", source, "-o", compiled])
        output([compiler, "-pthread", compiled, *libraries, "-o", self.scratch / name])
        return self.scratch / name

    def run(self, *command: str | Path, **variables: str) -> subprocess.CompletedProcess[str]:
        return output([*self.emulator, *command], {"LD_LIBRARY_PATH": str(self.folder)} | variables)

    def client(self, name: str, *libraries: str) -> Path:
        return self.build(HERE / "clients" / name, Path(name).stem, *libraries)


def self_checking(runtime: Runtime) -> Iterator[Test]:
    for source in sorted(HERE.glob("programs/*.c")):
        header = source.read_text().partition("\n")[0]
        if runtime.emulator and header.startswith("// Native only"):
            continue
        variables = dict(re.findall(r"(OMP_\w+)=(\S+)", header))
        shared = runtime.build(source, source.stem, runtime.library)
        static = runtime.build(source, f"{source.stem}-static", runtime.folder / "libskewer_gomp.a")
        for program, team in [(static, TEAMS[1]), *((shared, team) for team in TEAMS)]:
            yield f"{program.name} {team}", partial(runtime.run, program, **variables, **team)


def symbols(runtime: Runtime, library: Path) -> set[str]:
    """OpenMP's entry points, each with its version."""
    listing = output([f"{runtime.tools}nm", "--dynamic", "--defined-only", library]).stdout
    return set(re.findall(r" T (\S+@G?OMP_[\d.]+)$", listing, re.MULTILINE))


def library_of(compiler: str) -> Path:
    return Path(output([compiler, "-print-file-name=libgomp.so"]).stdout.strip()).resolve()


def has_the_symbols_of_the_systems_gcc(runtime: Runtime) -> None:
    theirs, ours = symbols(runtime, library_of(f"{runtime.tools}gcc")), symbols(runtime, runtime.library)
    assert "GOMP_parallel@@GOMP_4.0" in theirs and theirs <= ours, theirs - ours


def matches_the_new_gcc(runtime: Runtime) -> None:
    compiler, program = os.environ["NEW_GCC"], runtime.scratch / "devices"
    theirs, ours = symbols(runtime, library_of(compiler)), symbols(runtime, runtime.library)
    assert theirs == ours, theirs ^ ours
    output([compiler, "-fopenmp", "-Wl,--enable-new-dtags", HERE / "clients/devices.c", "-o", program])
    expected = runtime.run(program, OMP_NUM_THREADS_ALL="7", LD_LIBRARY_PATH=str(library_of(compiler).parent))
    actual = runtime.run(program, OMP_NUM_THREADS_ALL="7", OMP_SCHEDULE="bad")
    assert "ignoring OMP_SCHEDULE" in actual.stderr, "our runtime was not loaded"
    assert actual.stdout == expected.stdout, (actual.stdout, expected.stdout)


def calls_no_function_that_a_program_may_define(runtime: Runtime) -> None:
    """ISO C reserves its own library's names, and POSIX those with its prefixes."""
    listing = output([f"{runtime.tools}nm", "--dynamic", "--undefined-only", "-j", runtime.library]).stdout
    reserved = r"_|pthread_|sched_|clock_|(mem(cpy|move|set|cmp)|strlen|([mc]|aligned_)alloc|free|getenv|exit|abort)@"
    others = [name for name in listing.split() if not re.match(reserved, name)]
    assert not others, others


def is_small_and_needs_only_libc(runtime: Runtime) -> None:
    assert runtime.library.stat().st_size <= LARGEST_LIBRARY
    needed = re.findall(r"NEEDED.*\[(.*)\]", output([f"{runtime.tools}readelf", "-d", runtime.library]).stdout)
    assert needed == ["libc.so.6"], needed


def can_be_unloaded(runtime: Runtime) -> None:
    assert runtime.run(runtime.client("loader.c")).stdout == "unloaded\n"


def follows_its_environment(runtime: Runtime) -> None:
    report = runtime.client("report.c", "-lgomp")
    default = runtime.run(report)
    _, worker_stack, plain_stack = default.stdout.split()
    assert (worker_stack, default.stderr) == (plain_stack, "")
    assert runtime.run(report, OMP_STACKSIZE="20M", OMP_NUM_THREADS="5").stdout.split()[:2] == ["5", str(20 << 20)]
    assert runtime.run("/usr/bin/taskset", "-c", str(min(os.sched_getaffinity(0))), report).stdout.split()[0] == "1"
    bad = runtime.run(report, OMP_NUM_THREADS="-3", OMP_STACKSIZE="lots")
    assert bad.stdout == default.stdout
    assert re.findall(r"ignoring (\w+)=", bad.stderr) == ["OMP_NUM_THREADS", "OMP_STACKSIZE"]
    assert "OMP_NUM_THREADS = '4,2'" in runtime.run(report, OMP_DISPLAY_ENV="true", OMP_NUM_THREADS="4, 2").stderr
    shown = runtime.run(report, OMP_DISPLAY_AFFINITY="true", OMP_AFFINITY_FORMAT="%n of %N").stderr
    assert sorted(shown.splitlines()) == ["0 of 2", "1 of 2"]


def agrees_with_libgomp(runtime: Runtime, command: list[str | Path], library_path: str = "") -> None:
    for threads in ["2", "5"]:
        theirs = runtime.run(*command, OMP_NUM_THREADS=threads, LD_LIBRARY_PATH=library_path)
        path = f"{runtime.folder}:{library_path}".rstrip(":")
        ours = runtime.run(
            *command,
            OMP_NUM_THREADS=threads,
            LD_LIBRARY_PATH=path,
            OMP_DISPLAY_AFFINITY="true",
            OMP_AFFINITY_FORMAT="team of %N",
            OMP_TEAMS_THREAD_LIMIT="none",
        )
        assert ours.stdout == theirs.stdout != "", (ours.stdout, theirs.stdout)
        assert "ignoring OMP_TEAMS_THREAD_LIMIT" in ours.stderr, "our runtime was not loaded"
        assert re.search(r"team of [2-9]", ours.stderr), "nothing ran in parallel"


def clients(runtime: Runtime) -> Iterator[Test]:
    agrees = partial(agrees_with_libgomp, runtime)
    openblas = f"/usr/lib/{output(['gcc', '-print-multiarch']).stdout.strip()}/openblas-openmp"
    # ImageMagick uses threads only for images with thousands of rows.
    edits = "logo: -resize 24x14000! -blur 0x2 -sharpen 0x1 -paint 1 -colorspace Lab -equalize -format %# info:"
    yield "ImageMagick", partial(agrees, ["/usr/bin/convert-im6.q16", *edits.split()])
    yield "OpenBLAS", partial(agrees, [runtime.client("openblas.c", "-lopenblas")], openblas)
    yield "FFTW", partial(agrees, [runtime.client("fftw.c", "-lfftw3_omp", "-lfftw3", "-lgomp")])
    yield "Fortran", partial(agrees, [runtime.client("routines.f90", "-lgomp")])


def fails(test: Test) -> bool:
    name, action = test
    try:
        action()
    except (AssertionError, subprocess.TimeoutExpired) as error:
        print(f"FAIL {name}: {error}", flush=True)
        return True
    return False


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds libgomp.so.1 and libskewer_gomp.a")
    parser.add_argument("--tools", default="", help="the prefix of the cross tools")
    parser.add_argument("--emulator", type=shlex.split, default=[], help="the command that runs their programs")
    parser.add_argument("--clients", action="store_true", help="also compare Debian's programs with GCC's libgomp")
    parser.add_argument("--stress", type=int, metavar="ROUNDS", help="loop programs/, more at once than there are CPUs")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        runtime = Runtime(arguments.folder.resolve(), arguments.tools, arguments.emulator, Path(scratch))
        tests = list(self_checking(runtime)) * (arguments.stress or 1)
        checks = [has_the_symbols_of_the_systems_gcc, is_small_and_needs_only_libc, can_be_unloaded]
        checks.append(calls_no_function_that_a_program_may_define)
        if not arguments.emulator:
            checks.append(follows_its_environment)
            if "NEW_GCC" in os.environ:
                checks.append(matches_the_new_gcc)
            else:
                print("Skipping the comparison with GCC 16, which NEW_GCC would name.")
        tests += [(check.__name__, partial(check, runtime)) for check in checks]
        if arguments.clients:
            tests += clients(runtime)
        with ThreadPoolExecutor(2 * len(os.sched_getaffinity(0)) if arguments.stress else 1) as pool:
            failed = sum(pool.map(fails, tests))
    print(f"{len(tests) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
