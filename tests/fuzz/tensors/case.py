"""A module with the calls to make and their right results, and the file that holds one."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .elements import BY_NAME, Array, Element, Tolerance


@dataclass(frozen=True)
class Datum:
    element: Element
    values: Array
    # An argument that is passed as a number, not as a tensor.
    is_scalar: bool = False
    is_writable: bool = False
    tolerance: Tolerance | None = None

    def difference(self, actual: Array) -> str:
        """Nothing, if `actual` has the same bits but for those of a NaN, or lies within the tolerance."""
        if actual.shape != self.values.shape:
            return f"has the shape {actual.shape}, not {self.values.shape}"
        got, wanted = actual.flatten(), self.values.flatten()
        if self.element.kind == "complex":
            got, wanted = got.view(np.float64), wanted.view(np.float64)
        same = (got == wanted) & (np.signbit(got) == np.signbit(wanted)) | np.isnan(got) & np.isnan(wanted)
        if self.tolerance:
            relative, absolute = self.tolerance
            same |= np.isfinite(wanted) & (np.abs(got - wanted) <= absolute + relative * np.abs(wanted))
        if same.all():
            return ""
        first = int(np.argmin(same))
        return f"has {got[first]} for {wanted[first]} at {first}; {np.sum(~same)} of {same.size} differ"

    def to_json(self) -> str:
        numbers = " ".join(map(str, self.values.flatten().tolist()))
        options = {"is_scalar": self.is_scalar, "is_writable": self.is_writable, "tolerance": self.tolerance}
        chosen = {name: value for name, value in options.items() if value}
        return json.dumps({"element": self.element.name, "shape": self.values.shape, **chosen, "values": numbers})

    @staticmethod
    def from_json(text: str) -> "Datum":
        fields = json.loads(text)
        element = BY_NAME[fields.pop("element")]
        parse = {"float": float, "complex": complex}.get(element.kind, int)
        values = element.fit([parse(word) for word in fields.pop("values").split()])
        tolerance = Tolerance(*fields.pop("tolerance")) if "tolerance" in fields else None
        return Datum(element, values.reshape(fields.pop("shape")), tolerance=tolerance, **fields)


@dataclass(frozen=True)
class Call:
    function: str
    arguments: Sequence[Datum]
    results: Sequence[Datum]


@dataclass(frozen=True)
class Case:
    source: str
    calls: Sequence[Call]

    def to_text(self) -> str:
        lines = []
        for call in self.calls:
            lines.append(f"// call: {call.function}\n")
            lines += [f"//   argument: {datum.to_json()}\n" for datum in call.arguments]
            lines += [f"//   result: {datum.to_json()}\n" for datum in call.results]
        return f"{self.source}\n{''.join(lines)}"

    @staticmethod
    def from_text(text: str) -> "Case":
        def data(role: str, lines: str) -> list[Datum]:
            return [Datum.from_json(found) for found in re.findall(rf"(?m)^// +{role}: (.*)", lines)]

        parts = re.split(r"(?m)^// call: ", text)[1:]
        return Case(text, [Call(part.split()[0], data("argument", part), data("result", part)) for part in parts])


def joined(cases: Sequence[Case]) -> Case:
    return Case("".join(case.source for case in cases), [call for case in cases for call in case.calls])
