#!/usr/bin/env python3
"""Build what a release has: a wheel for each platform, the source archive, a pre-commit set-up and checksums."""

import argparse
import hashlib
import json
import os
import shutil
import zipfile
from pathlib import Path

import unleak_build

# Each platform by Go's names, with the sys_platform and platform_machine that pip sees there.
PLATFORMS = {
    "linux-amd64": ("linux", "x86_64"),
    "linux-arm64": ("linux", "aarch64"),
    "darwin-amd64": ("darwin", "x86_64"),
    "darwin-arm64": ("darwin", "arm64"),
    "windows-amd64": ("win32", "AMD64"),
    "windows-arm64": ("win32", "ARM64"),
}

HOOK = """\
repos:
  - repo: local
    hooks:
      - id: unleak
        name: unleak
        entry: unleak check --force-exclude
        language: python
        types_or: [python, jupyter]
        require_serial: true
        additional_dependencies:
"""


def checksum(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def hook(wheels: dict[str, Path], url: str) -> str:
    """Return a pre-commit set-up under which pip takes the one wheel that fits, and checks its hash."""
    text = HOOK
    for name, wheel in wheels.items():
        marker = "sys_platform == '{}' and platform_machine == '{}'".format(*PLATFORMS[name])
        requirement = f"unleak @ {url.rstrip('/')}/{wheel.name}#sha256={checksum(wheel)} ; {marker}"
        text += f"          - {json.dumps(requirement)}\n"
    return text


def extension_version(vsix: Path) -> str:
    with zipfile.ZipFile(vsix) as archive:
        return str(json.loads(archive.read("extension/package.json"))["version"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, default=Path("dist"), metavar="DIR", help="default: dist")
    parser.add_argument("--url", help="where the files will be, for the pre-commit set-up; default: in DIR")
    parser.add_argument("--tag", help="stop unless this is the version with a v before it")
    parser.add_argument("--platform", action="append", choices=PLATFORMS, help="default: all; can be repeated")
    parser.add_argument("--extension", type=Path, metavar="VSIX", help="add the VS Code extension that npm has built")
    args = parser.parse_args()
    folder, extension = args.output.resolve(), args.extension and args.extension.resolve()
    os.chdir(Path(__file__).resolve().parent.parent)
    version = unleak_build.version()
    if args.tag not in (None, f"v{version}"):
        parser.error(f"the tag is {args.tag}, but cmd/unleak/main.go has the version {version}")
    try:
        if extension and (its := extension_version(extension)) != version:
            parser.error(f"the extension has the version {its}, but cmd/unleak/main.go has {version}")
    except (OSError, zipfile.BadZipFile, KeyError, ValueError) as error:
        parser.error(f"{extension} is no VS Code extension: {error}")
    # All that is in the folder gets published, so nothing of an earlier build may be.
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        parser.error(f"{folder} is not an empty folder")

    unleak_build.build_sdist(str(folder))
    if extension:
        shutil.copyfile(extension, folder / f"unleak-{version}.vsix")
    wheels = {}
    for name in args.platform or PLATFORMS:
        wheels[name] = unleak_build.write_wheel(folder, unleak_build.Target(*name.split("-")))
        print(wheels[name], flush=True)
    (folder / "pre-commit-config.yaml").write_bytes(hook(wheels, args.url or folder.as_uri()).encode())
    sums = "".join(f"{checksum(path)}  {path.name}\n" for path in sorted(folder.iterdir()))
    (folder / "SHA256SUMS").write_bytes(sums.encode())


if __name__ == "__main__":
    main()
