"""Installs the package as users do, away from the checkout."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
pytestmark = pytest.mark.install


def run(*command, cwd, check=True, **environment):
    result = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    assert not check or result.returncode == 0, result.stdout
    return result.stdout


@pytest.fixture
def source(tmp_path):
    ignore = shutil.ignore_patterns(".*", "build", "dist", "*.so", "*.egg-info", "__pycache__")
    return shutil.copytree(ROOT, tmp_path / "source", ignore=ignore)


def install_and_use(requirement, folder):
    site = folder / "site"
    run(sys.executable, "-m", "pip", "install", "--no-deps", "-t", site, requirement, cwd=folder)
    bare = {"cwd": folder, "PYTHONPATH": str(site), "PATH": ""}  # No Go, and no compiler.
    script = "import graphmover as gm; print(gm.__file__)"
    assert run(sys.executable, "-c", script, **bare).strip() == str(site / "graphmover/__init__.py")
    assert "accuracy" in run(sys.executable, ROOT / "examples" / "demo.py", **bare)
    assert "vector path" in run(site / "bin" / "graphmover", "info", **bare)


def test_a_wheel_built_from_the_sdist_passes_its_audits(source, tmp_path):
    run(sys.executable, "-m", "build", "--outdir", tmp_path, source, cwd=tmp_path)
    (wheel,) = tmp_path.glob("graphmover-*-cp310-abi3-*.whl")
    if sys.platform == "linux":
        tools = Path(sys.executable).parent
        run(tools / "auditwheel", "repair", wheel, cwd=tmp_path, PATH=f"{tools}:{os.defpath}")
        (wheel,) = tmp_path.glob("wheelhouse/*manylinux*.whl")
    run(sys.executable, "-m", "abi3audit", "--strict", wheel, cwd=tmp_path)
    with zipfile.ZipFile(wheel) as archive:
        assert "graphmover/py.typed" in archive.namelist()
    install_and_use(wheel, tmp_path)


def test_from_git(source, tmp_path):
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in ["init"], ["add", "."], [*author, "commit", "-m", "Test"]:
        run("git", *command, cwd=source)
    install_and_use(f"git+{source.as_uri()}", tmp_path)


@pytest.mark.parametrize(
    ("environment", "advice"),
    [({"PATH": ""}, "Install Go 1.26"), ({"CC": "no-such-compiler"}, "needs a C compiler")],
)
def test_a_missing_compiler_is_named(source, environment, advice):
    command = sys.executable, "setup.py", "build_ext"
    assert advice in run(*command, cwd=source, check=False, **environment)
