"""Checks the crates' dependencies against the rules in ARCHITECTURE.md."""

import json
import subprocess
import sys
from pathlib import Path

# For each folder, the folders that its crates may depend on. The longest match applies.
ALLOWED = {
    "framework": ["framework"],
    "framework/dataflow": [],
    "framework/testing": ["framework", "dialects/upstream"],
    "runtime": [],
    "dialects": ["framework", "dialects/upstream", "compiler/polyhedral"],
    "plugins": ["framework", "dialects", "compiler/polyhedral"],
    "compiler/polyhedral": [],
    "compiler/raise": ["framework", "compiler/polyhedral", "runtime/share"],
    "compiler/cranelift": ["framework", "dialects/ssa"],
    "compiler/llvm": ["framework", "dialects/ssa"],
    "tools/llvm-plugin": ["framework", "compiler/raise", "runtime"],
}

command = ["cargo", "metadata", "--format-version=1", "--no-deps"]
workspace = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
root = Path(workspace["workspace_root"])
passed = failed = 0
for package in workspace["packages"]:
    folder = Path(package["manifest_path"]).parent.relative_to(root)
    rule = max((name for name in ALLOWED if folder.is_relative_to(name)), key=len, default=None)
    for dependency in package["dependencies"]:
        if rule is None or "path" not in dependency or dependency["kind"] == "dev":
            continue
        target = Path(dependency["path"]).relative_to(root)
        is_own_shell = folder == target / "shell"
        if is_own_shell or any(target.is_relative_to(allowed) for allowed in ALLOWED[rule]):
            passed += 1
        else:
            failed += 1
            print(f"{folder} must not depend on {target}")
print(f"{passed} passed, {failed} failed")
sys.exit(1 if failed or not passed else 0)
