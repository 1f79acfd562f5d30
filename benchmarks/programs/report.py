"""The tables of times and of sources."""

from statistics import geometric_mean

from ..harness.ratios import coverage
from ..machine import threads, with_threads
from ..table import markdown
from .manifest import Program, Way
from .measure import Entrant

Results = dict[str, dict[Way, Entrant]]


def render(programs: list[Program], results: Results) -> str:
    sources = [["Program", "Source", "Commit", "Size"], *([it.name, it.source, it.commit, it.size] for it in programs)]
    return "\n\n".join([_times(results), _summary(results), markdown(sources, text_columns=4)])


def _speed_ups(results: Results, way: Way, over: Way) -> dict[str, float]:
    found = {}
    for name, own in results.items():
        if way in own and over in own and (ours := own[way].best) and (theirs := own[over].best):
            found[name] = theirs / ours
    return found


def _build_ratios(results: Results) -> dict[str, float]:
    return {
        name: own[Way.PLUGIN].build_seconds / own[Way.PLAIN].build_seconds
        for name, own in results.items()
        if own[Way.PLUGIN].build_seconds and own[Way.PLAIN].build_seconds
    }


def _times(results: Results) -> str:
    parallel = [with_threads(name, threads()) for name in ("Plugin", "Authors' OpenMP")]
    lines = [["Program", with_threads("Plain", 1), *parallel, "Plain build", "Build with the plugin"]]
    gains = {way: _speed_ups(results, way, Way.PLAIN) for way in (Way.PLUGIN, Way.OPENMP)}
    builds = _build_ratios(results)
    for name, own in results.items():
        plain = own[Way.PLAIN]
        line = [name, f"{plain.best:.2f} s" if plain.best else "FAILED"]
        for way, gain in gains.items():
            line.append(f"{gain[name]:.2f}x" if name in gain else "FAILED" if way in own else "")
        line += [f"{plain.build_seconds:.1f} s", f"{builds[name]:.2f}x"] if name in builds else ["", ""]
        lines.append(line)
    return markdown(lines)


def _summary(results: Results) -> str:
    with_openmp = sum(Way.OPENMP in own for own in results.values())
    lines = [["Measure", "Programs", "Geometric mean", "Least", "Greatest"]]
    for label, ratios, total in [
        ("The plugin's speed-up over plain", _speed_ups(results, Way.PLUGIN, Way.PLAIN), len(results)),
        ("OpenMP's speed-up over plain", _speed_ups(results, Way.OPENMP, Way.PLAIN), with_openmp),
        ("The plugin's speed as a share of OpenMP's", _speed_ups(results, Way.PLUGIN, Way.OPENMP), with_openmp),
        ("Build time with the plugin over plain", _build_ratios(results), len(results)),
    ]:
        if ratios:
            order = sorted(ratios, key=ratios.__getitem__)
            mean = f"{geometric_mean(ratios.values()):.2f}x{coverage(len(ratios), total)}"
            lines.append([label, str(total), mean, *(f"{it} {ratios[it]:.2f}x" for it in (order[0], order[-1]))])
    return markdown(lines)
