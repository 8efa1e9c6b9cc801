"""The rules of docs/architecture.md."""

import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[1]
SOURCES = list((ROOT / "python").rglob("*.py"))


def go_imports():
    command = ["go", "list", "-f", "{{.ImportPath}} {{join .Imports ` `}}", "./gocore/..."]
    lines = subprocess.check_output(command, cwd=ROOT, text=True).splitlines()
    return {package: imports for package, *imports in map(str.split, lines)}


def test_a_go_package_imports_only_from_the_rows_above_it():
    table = (ROOT / "docs" / "architecture.md").read_text().split("\n## ")[1]
    rows = [re.findall(r"`(.*?)`", cell) for cell in re.findall(r"(?m)^\| (`.*?) \|", table)]
    row_of = {f"graphmover/gocore/{name}": k for k, row in enumerate(rows) for name in row}
    imports = go_imports()
    tools = {"graphmover/gocore" + end for end in ("", "/internal/graphtest", "/internal/vec/gen")}
    assert imports.keys() - tools == row_of.keys()
    for package, row in row_of.items():
        assert "C" not in imports[package]
        assert all(row_of[name] < row for name in imports[package] if name.startswith("graphmover"))


def test_vector_instructions_live_in_one_package():
    assert {path.parent for path in (ROOT / "gocore").rglob("*.s")} == {
        ROOT / "gocore/internal/vec"
    }


def test_one_python_module_knows_the_extension():
    assert [p.name for p in SOURCES if re.search(r"\b_core\b", p.read_text())] == ["_extension.py"]
