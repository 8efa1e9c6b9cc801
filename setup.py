"""Builds the one extension: gopy binds ./pybind, and Go links it with ./gocore."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import CompileError, PlatformError

ROOT = Path(__file__).resolve().parent

C_FLAGS = [
    "-O2",
    "-std=gnu11",
    "-DPy_LIMITED_API=0x030A0000",
    "-DPyAsyncMethods=void",  # pybindgen names the type but never uses it.
    "-Werror=implicit-function-declaration",  # Catches any call outside the limited API.
    f"-I{sysconfig.get_paths()['include']}",
]

# gopy writes for one interpreter's full API. These edits make its output fit the stable ABI.
PATCHES = {
    r"(?m)^#cgo .*\n": "",
    r"import \(\n": 'import (\n\t"errors"\n\t"reflect"\n\t"unsafe"\n',
    r"\Z": "\nvar _, _ = errors.New, reflect.TypeOf\n",
    r"PyMethod_Check\(obj\)": "0",
    r"C\.PyComplex_AsCComplex\(o\)": (
        "struct{ real, imag C.double }{C.PyComplex_RealAsDouble(o), C.PyComplex_ImagAsDouble(o)}"
    ),
}


def run(*command: str, cwd: Path = ROOT) -> str:
    env = os.environ | {"CGO_ENABLED": "1", "GOWORK": "off"}
    env["CGO_CFLAGS"] = shlex.join(C_FLAGS)
    if sys.platform == "darwin":  # The interpreter supplies Python's symbols at load time.
        env["CGO_LDFLAGS"] = "-undefined dynamic_lookup"
    return subprocess.run(
        command, cwd=cwd, env=env, check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def check_tools() -> None:
    if shutil.which("go") is None:
        raise PlatformError(
            "Building graphmover needs the Go compiler, and `go` is not on PATH. Install Go 1.26 "
            "or later from https://go.dev/dl/, or with `conda install -c conda-forge go`."
        )
    compiler = shlex.split(run("go", "env", "CC"))[0]
    if shutil.which(compiler) is None:
        raise PlatformError(
            f"Building graphmover needs a C compiler, and `{compiler}` is not on PATH. Install "
            "gcc (`apt install build-essential`), or on macOS run `xcode-select --install`."
        )
    if not Path(sysconfig.get_paths()["include"], "Python.h").exists():
        raise PlatformError(
            "Building graphmover needs Python's C headers. Install them with "
            "`apt install python3-dev` or `dnf install python3-devel`."
        )


def generate_binding(folder: Path) -> None:
    gopy = ["go", "tool", "gopy", "gen", "-name=core", "-no-make"]
    run(*gopy, f"-vm={sys.executable}", f"-output={folder}", "./pybind")
    source = (folder / "core.go").read_text(encoding="utf-8")
    for pattern, replacement in PATCHES.items():
        source, count = re.subn(pattern, replacement, source)
        if count == 0:
            raise CompileError(f"gopy's output has changed: nothing matches {pattern!r}")
    (folder / "core.go").write_text(source, encoding="utf-8")
    run("go", "tool", "cgo", "-exportheader=core_go.h", "--", *C_FLAGS, "core.go", cwd=folder)
    run(sys.executable, "build.py", cwd=folder)


class BuildGoExtension(build_ext):
    def build_extension(self, ext: Extension) -> None:
        check_tools()
        target = Path(self.get_ext_fullpath(ext.name)).resolve()
        # The generated package must lie inside the Go module.
        (ROOT / "build").mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(prefix="_gopy", dir=ROOT / "build") as folder:
            generate_binding(Path(folder))
            library = Path(folder, target.name)
            options = ["-buildmode=c-shared", "-trimpath", "-buildvcs=false", "-ldflags=-s -w"]
            run("go", "build", *options, "-o", str(library), cwd=Path(folder))
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(library, target)


setup(
    ext_modules=[Extension("graphmover._core", sources=[], py_limited_api=True)],
    cmdclass={"build_ext": BuildGoExtension},
    options={"bdist_wheel": {"py_limited_api": "cp310"}},
)
