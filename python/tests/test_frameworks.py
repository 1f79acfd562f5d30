"""ONNX and PyTorch. These tests are skipped unless their packages are installed. `make test` installs only ONNX's."""

import re
import subprocess
import sys
import tempfile
import unittest
import warnings
from importlib.util import find_spec
from pathlib import Path

import numpy as np

import skewer


@unittest.skipUnless(find_spec("onnx") and find_spec("torch_mlir"), "needs onnx and torch-mlir")
class Onnx(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def model(self, text):
        import onnx.parser

        onnx.save(onnx.parser.parse_model(text), self.folder / "model.onnx")
        return self.folder / "model.onnx"

    def test_the_manuals_example_prints_what_it_shows(self):
        page = (Path(__file__).parents[2] / "docs/guides/models.md").read_text()
        script = "".join(re.findall(r"^```python\n(.*?)^```", page, re.MULTILINE | re.DOTALL))
        output = subprocess.check_output([sys.executable, "-c", script], cwd=self.folder, text=True)
        self.assertEqual(output.splitlines(), re.findall(r"# prints (.*)$", script, re.MULTILINE))

    def test_an_old_opset_with_a_named_size(self):
        path = self.model('<ir_version: 7, opset_import: ["": 11]> g (float[n, 2] x) => (float[n, 2] y) {y = Relu(x)}')
        x = np.array([[-1, 2], [3, -4], [5, 6]], np.float32)
        np.testing.assert_array_equal(skewer.from_onnx(path).main_graph(x), x.clip(0))
        self.assertEqual(skewer.from_onnx(path, sizes={"n": 3}).main_graph.parameters, ["memref<3x2xf32>"])
        self.assertRaisesRegex(skewer.CompileError, "no dimension 'm'", skewer.from_onnx, path, sizes={"m": 3})

    def test_an_index_out_of_range_is_a_trap(self):
        graph = "g (float[n] x, int64[2] i) => (float[2] y) {y = Gather(x, i)}"
        gather = skewer.from_onnx(self.model('<ir_version: 8, opset_import: ["": 17]>' + graph)).main_graph
        x = np.arange(4, dtype=np.float32)
        self.assertEqual(gather(x, np.array([-4, 3])).tolist(), [0, 3])
        for index in (4, -5, 10**12):
            self.assertRaisesRegex(skewer.Trap, "out of range", gather, x, np.array([1, index]))

    def test_what_cannot_be_imported_is_a_compile_error(self):
        opsets = '<ir_version: 8, opset_import: ["": 17, "mine": 1]>'
        path = self.model(opsets + " g (float[2] x) => (float[2] y) {y = mine.Odd(x)}")
        self.assertRaisesRegex(skewer.CompileError, "Odd", skewer.from_onnx, path)
        path.write_text("not a model")
        self.assertRaisesRegex(skewer.CompileError, "model.onnx", skewer.from_onnx, path)


@unittest.skipUnless(find_spec("torch") and find_spec("torch_mlir"), "needs torch and torch-mlir")
class Torch(unittest.TestCase):
    def setUp(self):
        import torch

        self.torch = torch
        torch.manual_seed(0)
        torch.compiler.reset()
        self.enterContext(warnings.catch_warnings())
        warnings.filterwarnings("error", "Skewer")

    def agree(self, model, *inputs):
        compiled = self.torch.compile(model, backend="skewer", options={"relaxed_math": True})
        with self.torch.no_grad():
            for x in inputs:
                self.torch.testing.assert_close(compiled(x), model(x), check_stride=True)

    def test_tensors_are_arguments(self):
        module, x = skewer.compile(Path(__file__).with_name("functions.mlir")), self.torch.rand(3, 4)
        np.testing.assert_array_equal(module.twice(x.T), 2 * x.T.numpy())
        self.assertRaisesRegex(skewer.ArgumentError, "detach", module.twice, x.requires_grad_())

    def test_a_convolutional_network_at_several_batch_sizes(self):
        nn = self.torch.nn
        layers = [nn.Conv2d(3, 4, 3), nn.BatchNorm2d(4), nn.ReLU(), nn.MaxPool2d(2), nn.Flatten(), nn.Linear(36, 5)]
        self.agree(nn.Sequential(*layers).eval(), *(self.torch.randn(batch, 3, 8, 8) for batch in (2, 3, 4)))

    def test_a_transformer_layer(self):
        self.torch.backends.mha.set_fastpath_enabled(False)
        layer = self.torch.nn.TransformerEncoderLayer(16, 2, 32, activation="gelu", batch_first=True).eval()
        self.agree(layer, self.torch.randn(2, 5, 16))

    def test_layouts_and_types_are_pytorchs(self):
        torch = self.torch
        self.agree(lambda x: (x.T + 1, x > 0, (x * 9).to(torch.uint8), x.bfloat16(), x.sum()), torch.rand(3, 4))

    def test_a_negation_that_pytorch_has_put_off(self):
        self.agree(lambda x: x * 2, self.torch.tensor([1 + 2j, 3 + 4j]).conj().imag)

    def test_an_index_out_of_range_is_a_trap(self):
        pick, x = self.torch.compile(lambda x, i: x[i], backend="skewer"), self.torch.arange(4.0)
        self.assertEqual(pick(x, self.torch.tensor([-4, 3])).tolist(), [0, 3])
        self.assertRaisesRegex(skewer.Trap, "out of range", pick, x, self.torch.tensor([1, 4]))

    def test_an_input_is_updated_and_gradients_flow(self):
        torch = self.torch
        x, weight = torch.ones(3), torch.full((3,), 2.0, requires_grad=True)
        torch.compile(lambda x, weight: (x.add_(1) * weight).sum(), backend="skewer")(x, weight).backward()
        self.assertEqual((x.tolist(), weight.grad.tolist()), ([2, 2, 2], [2, 2, 2]))

    def test_what_cannot_be_compiled_runs_in_pytorch(self):
        torch = self.torch
        with self.assertWarnsRegex(UserWarning, "runs in PyTorch"):
            self.assertEqual(torch.compile(lambda x: x + torch.rand(3), backend="skewer")(torch.ones(3)).shape, (3,))
