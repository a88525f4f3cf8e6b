"""Builds a tar file that installs bergwatch on a ship with no network."""

import argparse
import hashlib
import platform
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# pip takes these tags literally. glibc 2.28 is that of Debian 10 and RHEL 8.
_LINUX_TAGS = ("manylinux2014", *(f"manylinux_2_{minor}" for minor in range(17, 29)))


def build(folder: Path, arch: str, python: str) -> None:
    wheels, pip = folder / "wheels", [sys.executable, "-m", "pip", "-q"]
    subprocess.run([*pip, "wheel", "--no-deps", "-w", wheels, ROOT], check=True)
    target = [f"--platform={tag}_{arch}" for tag in _LINUX_TAGS] + [f"--python-version={python}"]
    wanted = [*map(str, wheels.iterdir()), "pip"]  # the ship's Python may have no pip
    subprocess.run(
        [*pip, "download", "--only-binary=:all:", *target, "-d", wheels, *wanted], check=True
    )
    pins = []
    for wheel in sorted(wheels.iterdir()):
        name, version, *_ = wheel.name.split("-")
        pins.append(
            f"{name}=={version} --hash=sha256:{hashlib.sha256(wheel.read_bytes()).hexdigest()}\n"
        )
    (folder / "requirements.txt").write_text("".join(pins))
    (folder / "target").write_text(f"{arch} {python}\n")
    for name in ("install.sh", "bergwatch.service", "settings.toml"):
        shutil.copy(ROOT / "deploy" / name, folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--arch", choices=("x86_64", "aarch64"), default="x86_64")
    here = ".".join(platform.python_version_tuple()[:2])
    parser.add_argument("--python", default=here, help=f"the ship's Python (default {here})")
    parser.add_argument("--out", type=Path, default=Path("dist"), help="the folder to write to")
    arguments = parser.parse_args()
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    name = f"bergwatch-{version}-{arguments.arch}"
    with tempfile.TemporaryDirectory() as scratch:
        build(Path(scratch, name), arguments.arch, arguments.python)
        print(shutil.make_archive(str(arguments.out / name), "tar", scratch, name))


if __name__ == "__main__":
    main()
