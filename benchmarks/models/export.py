"""Writes a published model into a folder: as ONNX, in each dialect that torch-mlir manages, with inputs and results."""

import sys
import tempfile
from pathlib import Path

import numpy as np

from .catalogue import PUBLISHED, idle
from .engines import in_onnx_runtime
from .front_end import PIPELINES, lower


def export(name: str, folder: Path) -> None:
    model = (PUBLISHED | {"idle": idle})[name]()
    contents = model.proto.SerializeToString()
    folder.parent.mkdir(parents=True, exist_ok=True)
    # The folder appears whole, so that one which exists is not written again.
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        draft = Path(scratch, name)
        draft.mkdir()
        (draft / "model.onnx").write_bytes(contents)
        np.savez(draft / "inputs.npz", allow_pickle=False, **model.inputs)
        np.savez(draft / "expected.npz", *in_onnx_runtime(contents, is_reference=True)(model.inputs))
        for dialect in PIPELINES:
            if text := lower(model, dialect):
                (draft / f"{dialect}.mlir").write_text(text)
        draft.rename(folder)


if __name__ == "__main__":
    export(sys.argv[1], Path(sys.argv[2]))
