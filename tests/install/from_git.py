"""Follows the Cargo recipes of docs/guides/install.md, with a local git URL that holds the working tree.

Both reuse the third-party crates that the workspace has compiled in the profile `PROFILE`, and leave all that they must
compile themselves unoptimised. Their programs go elsewhere, so the workspace's own stay as they are.
"""

import json
import os
import re
import shutil
import subprocess
import tomllib

from .outside import ROOT, SQUARES, SUM_OF_SQUARES, OutsideTest

REPOSITORY = ROOT / "target/install/skewer.git"
# A fixed author and date give an unchanged tree the same commit, which Cargo need not compile again.
IDENTITY = {"NAME": "test", "EMAIL": "test@localhost", "DATE": "2000-01-01T00:00:00Z"}
PROFILE = os.environ.get("PROFILE", "release")
# These are slow to optimise, and the workspace's tests give them other features, so its copies do not serve.
REBUILT = ["cranelift-codegen", "cranelift-frontend", "regalloc2"]


def setUpModule() -> None:
    shutil.rmtree(REPOSITORY, ignore_errors=True)
    subprocess.run(["git", "init", "--quiet", "--bare", REPOSITORY], check=True)
    identity = {f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in IDENTITY.items()}
    git = ["git", f"--git-dir={REPOSITORY}", f"--work-tree={ROOT}", "-c", "commit.gpgsign=false"]
    for command in (["add", "--all"], ["commit", "--quiet", "--message=Snapshot"]):
        subprocess.run(git + command, cwd=ROOT, env=os.environ | identity, check=True)


def documented(phrase: str) -> str:
    """The one code block of the page that holds `phrase`."""
    page = (ROOT / "docs/guides/install.md").read_text()
    blocks: list[str] = re.findall(r"^```\w+\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    (block,) = (block for block in blocks if phrase in block)
    return block.replace("URL", REPOSITORY.as_uri())


def settings_of_the_command() -> str:
    """The manifest lines that give another crate the features and the profile of the `skewer` command."""
    workspace = (ROOT / "Cargo.toml").read_text()
    shared = tomllib.loads(workspace)["workspace"]["dependencies"]
    lines = []
    for name in tomllib.loads((ROOT / "tools/skewer/Cargo.toml").read_text())["dependencies"]:
        if not name.startswith("skewer"):
            fields = shared[name] if isinstance(shared[name], dict) else {"version": shared[name]}
            lines += [f"[dependencies.{name}]", *(f"{key} = {json.dumps(value)}" for key, value in fields.items())]
    lines.append(workspace[workspace.index("[profile.dev]") :])
    return "\n".join(lines)


def unoptimised() -> str:
    """The configuration under which Skewer's own crates compile quickly."""
    packages = tomllib.loads((ROOT / "Cargo.lock").read_text())["package"]
    names = [package["name"] for package in packages if "source" not in package] + REBUILT * (PROFILE != "dev")
    settings = "opt-level = 0\ndebug-assertions = false\n"
    # `cargo install` would reuse what it compiled from an earlier snapshot, unless a setting differs with the commit.
    commit = subprocess.check_output(["git", f"--git-dir={REPOSITORY}", "rev-parse", "HEAD"], text=True)
    units = f"codegen-units = {256 + int(commit[:7], 16)}\n"
    return "".join(f"[profile.{PROFILE}.package.{name}]\n{settings}{units * (name not in REBUILT)}" for name in names)


class FromGit(OutsideTest):
    def setUp(self) -> None:
        super().setUp()
        self.environment |= {
            "CARGO_BUILD_BUILD_DIR": str(ROOT / "target"),
            "CARGO_TARGET_DIR": str(self.folder / "target"),
            "CARGO_INCREMENTAL": "0",
        }
        (self.folder / "unoptimised.toml").write_text(unoptimised())
        self.flags = f"--profile {PROFILE} --config unoptimised.toml"
        self.exports, _, self.install = documented("cargo install").strip().rpartition("\n")

    def test_cargo_install(self) -> None:
        self.output("sh", "-ec", f"{self.exports}\n{self.install} {self.flags} --root installed")
        shutil.rmtree(self.folder / "target")
        self.assert_runs_programs(self.folder / "installed/bin/skewer")

    def test_library(self) -> None:
        package = '[package]\nname = "user"\nedition = "2024"\n'
        (self.folder / "Cargo.toml").write_text(package + documented("[dependencies]") + settings_of_the_command())
        (self.folder / "build.rs").write_text(documented("skewer_build::link"))
        (self.folder / "src").mkdir()
        shutil.copy(SQUARES.with_name("user.rs"), self.folder / "src/main.rs")
        shutil.copy(SQUARES, self.folder / "src")
        shutil.copy(ROOT / "Cargo.lock", self.folder)
        self.output("sh", "-ec", f"{self.exports}\ncargo build {self.flags}\ncp target/*/user .\nrm -r target")
        self.assert_independent(self.folder / "user")
        self.assertEqual(self.output("./user"), SUM_OF_SQUARES)
