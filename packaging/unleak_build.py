"""The PEP 517 backend: builds the Go command into a wheel, with the standard library alone.

Front ends run it in the project's root.
"""

import base64
import gzip
import hashlib
import io
import os
import re
import shutil
import stat
import struct
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import zipfile
from pathlib import Path
from typing import NamedTuple

if sys.version_info < (3, 11):  # noqa: UP036 - pip runs this under the user's Python
    raise SystemExit("unleak: building needs Python 3.11 or later; a built wheel installs on older ones")

import tomllib

Settings = dict[str, str | list[str]] | None

# What building and reading about the command takes. Tests need a clone.
SOURCES = ("CONTRIBUTING.md", "LICENSE", "README.md", "go.mod", "go.sum", "pyproject.toml")
SOURCE_FOLDERS = ("cmd", "docs", "examples", "internal", "packaging", "parser", "rules")
MACHINES = {"amd64": "x86_64", "arm64": "aarch64"}
# Without cgo the program loads no library of the system, and a tag promises no more than the plainest processor.
# A user's go.work knows nothing of this module.
GO_SETTINGS = {"CGO_ENABLED": "0", "GOAMD64": "v1", "GOARM64": "v8.0", "GOWORK": "off"}


class Target(NamedTuple):
    """A platform, by Go's names."""

    system: str
    architecture: str


def build_wheel(wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None) -> str:
    """Build a wheel for this machine's system and processor."""
    for key, value in (config_settings or {}).items():
        # Earlier releases needed static=true for what every Linux wheel now is.
        if key != "static" or value not in ("true", "false"):
            raise SystemExit(f"unleak: unknown build setting {key}={value}; the build needs none")
    return write_wheel(Path(wheel_directory), Target(*_go(None, "env", "GOHOSTOS", "GOHOSTARCH").split())).name


def write_wheel(folder: Path, target: Target) -> Path:
    """Build the wheel for any platform. One source and one version of Go always give the same bytes."""
    program = _compile(target)
    platforms = _platforms(target, program)
    stem = f"unleak-{version()}"
    tags = "".join(f"Tag: py3-none-{name}\n" for name in platforms)
    wheel = f"Wheel-Version: 1.0\nGenerator: unleak_build\nRoot-Is-Purelib: false\n{tags}"
    script = f"{stem}.data/scripts/unleak{'.exe' if target.system == 'windows' else ''}"
    files = {
        script: program,
        f"{stem}.dist-info/licenses/LICENSE": Path("LICENSE").read_bytes(),
        **{f"{stem}.dist-info/licenses/{name}": text for name, text in _notices(target).items()},
        f"{stem}.dist-info/METADATA": _metadata(),
        f"{stem}.dist-info/WHEEL": wheel.encode(),
    }
    record = f"{stem}.dist-info/RECORD"
    rows = "".join(f"{path},sha256={_digest(data)},{len(data)}\n" for path, data in files.items())
    files[record] = f"{rows}{record},,\n".encode()

    written = folder / f"{stem}-py3-none-{'.'.join(platforms)}.whl"
    with zipfile.ZipFile(written, "w") as archive:
        for path, data in files.items():
            entry = zipfile.ZipInfo(path)
            entry.create_system = 3  # Unix, or the modes would mean nothing
            entry.external_attr = (stat.S_IFREG | (0o755 if path == script else 0o644)) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return written


def prepare_metadata_for_build_wheel(metadata_directory: str, config_settings: Settings = None) -> str:
    """Write the metadata alone, so that resolving a requirement compiles nothing."""
    folder = Path(metadata_directory, f"unleak-{version()}.dist-info")
    folder.mkdir()
    (folder / "METADATA").write_bytes(_metadata())
    return folder.name


def build_sdist(sdist_directory: str, config_settings: Settings = None) -> str:
    """Pack the source that `build_wheel` needs."""
    stem = f"unleak-{version()}"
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


def _platforms(target: Target, program: bytes) -> list[str]:
    """Return the platform tags. They follow Go's target, since the wheel holds nothing of Python's."""
    system, architecture = target
    if system == "darwin":
        return [f"macosx_{_oldest_macos(program)}_0_{'x86_64' if architecture == 'amd64' else architecture}"]
    if system == "windows":
        return [f"win_{architecture}"]
    if system == "linux" and architecture in MACHINES:
        return [f"manylinux_2_17_{MACHINES[architecture]}", f"musllinux_1_1_{MACHINES[architecture]}"]
    return [re.sub(r"[-.]", "_", sysconfig.get_platform()).lower()]


def _oldest_macos(program: bytes) -> int:
    """Read the major version in a Mach-O file's LC_BUILD_VERSION, which each release of Go may raise."""
    (commands,), offset = struct.unpack_from("<I", program, 16), 32
    for _ in range(commands):
        kind, size, _, oldest = struct.unpack_from("<4I", program, offset)
        if kind == 0x32:
            return int(oldest >> 16)
        offset += size
    raise SystemExit("unleak: the program that Go built does not say which macOS it needs")


def _compile(target: Target) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        binary = Path(folder, "unleak")
        _go(target, "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", str(binary), "./cmd/unleak")
        return binary.read_bytes()


def _notices(target: Target) -> dict[str, bytes]:
    """Return the licences of Go and of the modules in the program, which ask to go along with it."""
    template = "{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}"
    lines = {*_go(target, "list", "-deps", "-f", template, "./cmd/unleak").splitlines()} - {""}
    folders = dict(line.split(" ", 1) for line in lines) | {"go": _go(target, "env", "GOROOT").strip()}
    return {
        f"{module}/{path.name}": path.read_bytes()
        for module, folder in sorted(folders.items())
        for path in sorted(Path(folder).iterdir())
        if path.name.upper().startswith(("LICENSE", "COPYING", "NOTICE")) and path.is_file()
    }


def _go(target: Target | None, *arguments: str) -> str:
    if not shutil.which("go"):
        raise SystemExit("unleak: building needs Go, and `go` is not on PATH. Install Go, or use a built wheel.")
    system, architecture = target or ("", "")
    environment = os.environ | GO_SETTINGS | {"GOOS": system, "GOARCH": architecture}
    result = subprocess.run(["go", *arguments], env=environment, stdout=subprocess.PIPE, encoding="utf-8", check=False)
    if result.returncode:
        raise SystemExit(f"unleak: `go {arguments[0]}` failed; its message is above")
    return result.stdout


def version() -> str:
    """Return the version that the command prints."""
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
        f"Version: {version()}",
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
