"""Every speed figure, beside its peers, in one run. Needs ffmpeg, mediamtx and the `dev` extra."""

import argparse
import json
import os
import platform
import re
import sys
import tempfile
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from benchmarks import cameras, scaling, serving
from benchmarks.measuring import Result
from benchmarks.peers.setup import build_models

PARTS = {
    part.__name__: part
    for part in (
        cameras.recorded,
        cameras.live,
        serving.calls,
        serving.start_up,
        scaling.commands,
        scaling.chip_files,
        scaling.journal,
        scaling.page,
    )
}


def machine() -> dict[str, object]:
    named = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    packages = ("bergwatch", "onnxruntime", "opencv-python-headless", "grpcio")
    about = {"cpu": named[1] if named else platform.machine(), "cores": os.cpu_count()}
    return (
        about | {"python": platform.python_version()} | {name: version(name) for name in packages}
    )


def chart(results: list[Result], path: Path) -> None:
    from matplotlib.figure import Figure

    compared = [result for result in reversed(results) if result.lead]
    leads = [result.lead or 0 for result in compared]
    figure = Figure(figsize=(9, 0.5 * len(compared) + 0.8), layout="constrained")
    axes = figure.subplots()
    names = [f"{result.work}\nagainst {result.peer}" for result in compared]
    bars = axes.barh(
        names, leads, color=["tab:blue" if lead >= 1 else "tab:grey" for lead in leads]
    )
    axes.bar_label(bars, fmt="%.1fx", padding=3)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.margins(x=0.1)
    axes.tick_params(axis="y", labelsize=8)
    axes.set_xlabel("bergwatch's lead (under 1, the other is ahead)")
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}")
    parser.add_argument("--json", action="store_true", help="write JSON Lines")
    parser.add_argument("--no-peers", action="store_true", help="size this box; installs nothing")
    parser.add_argument("--keep", type=Path, help="a folder to keep the peers and clips in")
    parser.add_argument("--chart", type=Path, help="a PNG to draw")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"no part is called {min(unknown)}")
    heading = f"{machine()}\n\n| work | unit | bergwatch | peer | lead |\n|---|---|---|---|---|"
    print(json.dumps(machine()) if arguments.json else heading, flush=True)
    results = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.keep or Path(scratch)).absolute()
        folder.mkdir(exist_ok=True)
        if not arguments.no_peers:
            build_models(folder)
        for name in arguments.parts or PARTS:
            for result in PARTS[name](folder, peers=not arguments.no_peers):
                results.append(result)
                line = json.dumps(asdict(result) | {"lead": result.lead})
                print(line if arguments.json else result, flush=True)
    if arguments.chart:
        chart(results, arguments.chart)


if __name__ == "__main__":
    main()
