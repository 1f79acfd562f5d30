"""Installs the package in target/package with dpkg, under a root of its own, and uses it."""

import re
import shutil
from pathlib import Path

from .outside import ROOT, SQUARES, SUM_OF_SQUARES, OutsideTest


class Package(OutsideTest):
    def setUp(self) -> None:
        super().setUp()
        (self.package,) = (ROOT / "target/package").glob("skewer_*.deb")
        self.database, self.usr = self.folder / "root/var/lib/dpkg", self.folder / "root/usr"
        self.database.mkdir(parents=True)
        # dpkg then knows which packages this machine has, but none of their files, scripts or triggers.
        shutil.copy("/var/lib/dpkg/status", self.database)
        self.environment["PATH"] += ":/usr/sbin:/sbin"
        self.dpkg = ["dpkg", f"--root={self.folder}/root", "--log=/dev/null", "--force-not-root", "--path-include=*"]
        self.output(*self.dpkg, "--install", self.package)

    def test_dpkg_verifies_and_removes_it(self) -> None:
        self.assertIn("Status: install ok installed", self.output(*self.dpkg, "--status", "skewer"))
        self.assertEqual(self.output(*self.dpkg, "--verify", "skewer"), "")
        self.output(*self.dpkg, "--purge", "skewer")
        self.assertFalse(self.usr.exists())

    def test_dpkg_refuses_it_without_its_dependencies(self) -> None:
        (self.database / "status").write_text("")
        done = self.attempt(*self.dpkg, "--install", self.package)
        self.assertNotEqual(done.returncode, 0)
        self.assertIn("libmlir-22", done.stderr)

    def test_apt_would_install_it_and_remove_nothing(self) -> None:
        plan = self.output("apt-get", "--simulate", "--reinstall", "--no-remove", "install", self.package)
        self.assertRegex(plan, r"(?m)^Conf skewer ")

    def test_skewer_builds_programs(self) -> None:
        self.output(self.usr / "bin/skewer", "build", "--emit=exe", "--ignore-cost", SQUARES, "-o", "squares")
        self.assert_independent(self.folder / "squares")
        self.assertEqual(self.output("./squares"), SUM_OF_SQUARES)

    def test_the_plugin_for_clang_finds_the_command(self) -> None:
        loops = "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) x[j][i] *= 2;"
        (self.folder / "scale.c").write_text(f"void scale(int n, double x[n][n]) {{ {loops} }}")
        plugin = f"-fpass-plugin={self.usr}/lib/skewer/libskewer_llvm.so"
        self.assertIn("skewer_nest_run", self.output("clang-22", "-O2", "-S", plugin, "scale.c", "-o", "-"))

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
