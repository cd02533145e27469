"""The PEP 517 backend: builds the Go command into a wheel, with the standard library alone.

Front ends run it in the project's root.
"""

import base64
import gzip
import hashlib
import io
import json
import os
import platform
import re
import shlex
import shutil
import stat
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

if sys.version_info < (3, 11):  # noqa: UP036 - pip runs this under the user's Python
    raise SystemExit("unleak: building needs Python 3.11 or later; a built wheel installs on older ones")

import tomllib

Settings = dict[str, str | list[str]] | None

# What building and reading about the command takes. Tests need a clone.
SOURCES = ("LICENSE", "README.md", "go.mod", "go.sum", "pyproject.toml")
SOURCE_FOLDERS = ("cmd", "docs", "examples", "internal", "packaging", "parser", "rules")
MACHINES = {"amd64": "x86_64", "arm64": "aarch64"}


def build_wheel(wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None) -> str:
    """Build a wheel for this machine, or with `static=true` for any Linux on its processor."""
    static = _wants_static(config_settings)
    go = _toolchain()
    platforms = _platforms(go["GOOS"], go["GOARCH"], static)
    stem = f"unleak-{_version()}"
    tags = "".join(f"Tag: py3-none-{name}\n" for name in platforms)
    wheel = f"Wheel-Version: 1.0\nGenerator: unleak_build\nRoot-Is-Purelib: false\n{tags}"
    script = f"{stem}.data/scripts/unleak{go['GOEXE']}"
    files = {
        script: _compile(static),
        f"{stem}.dist-info/licenses/LICENSE": Path("LICENSE").read_bytes(),
        f"{stem}.dist-info/METADATA": _metadata(),
        f"{stem}.dist-info/WHEEL": wheel.encode(),
    }
    record = f"{stem}.dist-info/RECORD"
    rows = "".join(f"{path},sha256={_digest(data)},{len(data)}\n" for path, data in files.items())
    files[record] = f"{rows}{record},,\n".encode()

    name = f"{stem}-py3-none-{'.'.join(platforms)}.whl"
    with zipfile.ZipFile(Path(wheel_directory, name), "w") as archive:
        for path, data in files.items():
            entry = zipfile.ZipInfo(path)
            entry.external_attr = (stat.S_IFREG | (0o755 if path == script else 0o644)) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return name


def prepare_metadata_for_build_wheel(metadata_directory: str, config_settings: Settings = None) -> str:
    """Write the metadata alone, so that resolving a requirement compiles nothing."""
    folder = Path(metadata_directory, f"unleak-{_version()}.dist-info")
    folder.mkdir()
    (folder / "METADATA").write_bytes(_metadata())
    return folder.name


def build_sdist(sdist_directory: str, config_settings: Settings = None) -> str:
    """Pack the source that `build_wheel` needs."""
    stem = f"unleak-{_version()}"
    files = {name: Path(name).read_bytes() for name in SOURCES} | {"PKG-INFO": _metadata()}
    for folder in SOURCE_FOLDERS:
        for path in Path(folder).rglob("*"):
            spare = path.name.endswith("_test.go") or any(
                part in ("testdata", "__pycache__") or part.startswith(".") for part in path.parts
            )
            if path.is_file() and not spare:
                files[path.as_posix()] = path.read_bytes()

    target = Path(sdist_directory, f"{stem}.tar.gz")
    target.parent.mkdir(parents=True, exist_ok=True)
    with gzip.GzipFile(target, "wb", mtime=0) as packed, tarfile.open(fileobj=packed, mode="w") as archive:
        for name, data in sorted(files.items()):
            entry = tarfile.TarInfo(f"{stem}/{name}")
            entry.size = len(data)
            entry.mtime = 315532800  # 1980, the first date that a zip made from these files can hold
            archive.addfile(entry, io.BytesIO(data))
    return target.name


def _wants_static(settings: Settings) -> bool:
    for key, value in (settings or {}).items():
        if key != "static" or value not in ("true", "false"):
            raise SystemExit(f"unleak: unknown build setting {key}={value}; there is only static=true or static=false")
    return (settings or {}).get("static") == "true"


def _toolchain() -> dict[str, str]:
    """Return Go's settings, once it is known that Go can build for this machine."""
    if not shutil.which("go"):
        raise SystemExit("unleak: building needs Go, and `go` is not on PATH. Install Go, or use a built wheel.")
    go: dict[str, str] = json.loads(_go("env", "-json", "CC", "GOOS", "GOARCH", "GOHOSTOS", "GOHOSTARCH", "GOEXE"))
    compiler = shlex.split(go["CC"], posix=os.name == "posix")[0]
    if not shutil.which(compiler):
        raise SystemExit(
            f"unleak: building needs a C compiler, and `{compiler}` was not found. "
            "Install one, name one in CC, or use a built wheel."
        )
    if (go["GOOS"], go["GOARCH"]) != (go["GOHOSTOS"], go["GOHOSTARCH"]):
        raise SystemExit("unleak: a wheel is built on the platform that it is for; unset GOOS and GOARCH")
    return go


def _platforms(system: str, architecture: str, static: bool) -> list[str]:
    """Return the platform tags. They follow Go's target, since the wheel holds nothing of Python's."""
    if static:
        if system != "linux" or architecture not in MACHINES:
            raise SystemExit("unleak: static=true is for Linux on x86-64 or 64-bit Arm")
        machine = MACHINES[architecture]
        return [f"manylinux_2_17_{machine}", f"musllinux_1_1_{machine}"]
    if system == "darwin":
        release = platform.mac_ver()[0].split(".")[0]
        return [f"macosx_{release}_0_{'x86_64' if architecture == 'amd64' else architecture}"]
    if system == "windows":
        return [f"win_{architecture}"]
    return [f"{system}_{MACHINES.get(architecture, platform.machine())}"]


def _compile(static: bool) -> bytes:
    flags = ["-ldflags=-s -w"]
    if static:
        # Without these tags, Go's net and os/user would load the C library at run time.
        flags = ["-tags=netgo,osusergo", "-ldflags=-s -w -linkmode=external -extldflags=-static"]
    with tempfile.TemporaryDirectory() as folder:
        binary = Path(folder, "unleak")
        _go("build", "-trimpath", "-buildvcs=false", *flags, "-o", str(binary), "./cmd/unleak")
        return binary.read_bytes()


def _go(*arguments: str) -> bytes:
    # The parser is C, and a user's go.work knows nothing of this module.
    environment = os.environ | {"CGO_ENABLED": "1", "GOWORK": "off"}
    result = subprocess.run(["go", *arguments], env=environment, stdout=subprocess.PIPE, check=False)
    if result.returncode:
        raise SystemExit(f"unleak: `go {arguments[0]}` failed; its message is above")
    return result.stdout


def _version() -> str:
    source = Path("cmd/unleak/main.go")
    found = re.search(r'^const version = "(.+)"$', source.read_text(encoding="utf-8"), re.MULTILINE)
    if not found:
        raise SystemExit(f"unleak: {source} has no `const version`")
    return found[1]


def _metadata() -> bytes:
    project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
    lines = [
        "Metadata-Version: 2.4",
        f"Name: {project['name']}",
        f"Version: {_version()}",
        f"Summary: {project['description']}",
        f"License-Expression: {project['license']}",
        *(f"License-File: {name}" for name in project["license-files"]),
        "Description-Content-Type: text/markdown",
        "",
        Path(project["readme"]).read_text(encoding="utf-8"),
    ]
    return "\n".join(lines).encode()


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
