"""Installs the wheel in a fresh virtual environment outside the checkout, and runs the manual and the tests there."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


class Wheel(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="skewer-wheel-")))
        (wheel,) = (ROOT / "target/wheels").glob("skewer-*.whl")
        subprocess.run([sys.executable, "-m", "venv", cls.folder / "venv"], check=True)
        subprocess.run([cls.folder / "venv/bin/pip", "install", "--quiet", wheel], check=True)

    def python(self, *arguments, **variables):
        inherited = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "LD_LIBRARY_PATH")}
        environment = inherited | {"XDG_CACHE_HOME": str(self.folder / "cache")} | variables
        command = [self.folder / "venv/bin/python", *arguments]
        return subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, text=True, timeout=300)

    def test_the_manuals_examples_print_what_they_show(self):
        page = (ROOT / "docs/guides/python.md").read_text()
        script = "".join(re.findall(r"^```python\n(.*?)^```", page, re.MULTILINE | re.DOTALL))
        done = self.python("-c", script)
        self.assertEqual(done.returncode, 0, done.stderr)
        shown = re.findall(r"# prints (.*)$", script, re.MULTILINE)
        self.assertTrue(shown)
        self.assertEqual(done.stdout.splitlines(), shown)

    def test_the_packages_own_tests_pass(self):
        done = self.python("-B", "-m", "unittest", "discover", ROOT / "python/tests")
        self.assertEqual(done.returncode, 0, done.stderr)

    def test_without_mlir_it_says_what_to_install(self):
        (package,) = self.folder.glob("venv/lib/*/site-packages/skewer")
        (extension,) = shutil.copytree(package, self.folder / "broken/skewer").glob("*.so")
        extension.write_bytes(extension.read_bytes().replace(b"libMLIR.so", b"libGONE.so"))
        done = self.python("-c", "import skewer", PYTHONPATH=str(self.folder / "broken"))
        self.assertRegex(done.stderr, "ImportError: .*libGONE.*apt install libmlir-22 libllvm22")
