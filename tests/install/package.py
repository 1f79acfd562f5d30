"""Unpacks the package in target/package outside the checkout, and uses it."""

import re
from pathlib import Path

from .outside import ROOT, OutsideTest


class Package(OutsideTest):
    def setUp(self) -> None:
        super().setUp()
        (self.package,) = (ROOT / "target/package").glob("skewer_*.deb")
        self.output("dpkg-deb", "--extract", self.package, ".")
        self.usr = self.folder / "usr"

    def test_skewer_runs_programs(self) -> None:
        self.assert_runs_programs(self.usr / "bin/skewer")

    def test_skewer_opt_finds_its_plugins(self) -> None:
        self.assert_independent(self.usr / "bin/skewer-opt")
        self.assertRegex(self.output(self.usr / "bin/skewer-opt", "--list-plugins"), r"dialect\s+ssa")

    def test_every_needed_library_is_in_a_dependency(self) -> None:
        depends = self.output("dpkg-deb", "--field", self.package, "Depends")
        self.output("dpkg-checkbuilddeps", "-I", "-d", depends, "/dev/null")
        files = self.output("dpkg-query", "--listfiles", *(entry.split()[0] for entry in depends.split(",")))
        dynamic = self.output("readelf", "--dynamic", *self.usr.glob("bin/*"), *self.usr.glob("lib/**/*.so*"))
        needed = set(re.findall(r"\(NEEDED\).*\[(.*)\]", dynamic))
        self.assertIn("libMLIR.so.22.1", needed)
        self.assertEqual(needed - {Path(file).name for file in files.splitlines()}, set())

    def test_completions(self) -> None:
        share = self.usr / "share"
        complete = 'source "$0"; COMP_WORDS=(skewer run --rem) COMP_CWORD=2; _skewer skewer --rem run; echo $COMPREPLY'
        self.assertEqual(self.output("bash", "-c", complete, share / "bash-completion/completions/skewer"), "--remarks")
        for script in ("zsh/vendor-completions/_skewer", "fish/vendor_completions.d/skewer.fish"):
            self.assertIn("remarks", (share / script).read_text())
