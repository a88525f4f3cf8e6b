"""A Markdown report with its plots and pictures, in one folder."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from matplotlib.figure import Figure

from edge_service.models.pixels import Picture

_COLUMNS = 4


class Report:
    def __init__(self, folder: Path, title: str) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.path = folder / "report.md"
        self._parts = [f"# {title}"]

    def section(self, heading: str, text: str) -> None:
        self._parts += [f"## {heading}", text]

    def table(self, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        lines = [header, ["---"] * len(header), *([_cell(value) for value in row] for row in rows)]
        self._parts.append("\n".join(f"| {' | '.join(line)} |" for line in lines))

    def figure(self, name: str, figure: Figure) -> None:
        file = f"{name.lower().replace(' ', '-')}.png"
        figure.savefig(self.path.with_name(file), dpi=100)
        self._parts.append(f"![{name}]({file})")

    def pictures(self, name: str, captioned: Sequence[tuple[Picture, str]]) -> None:
        if not captioned:
            return
        rows = -(-len(captioned) // _COLUMNS)
        figure = Figure(figsize=(12, 2.4 * rows + 0.3), layout="constrained")
        figure.suptitle(name)
        for place, (picture, caption) in enumerate(captioned, 1):
            axes = figure.add_subplot(rows, _COLUMNS, place)
            axes.imshow(picture[..., ::-1])
            axes.set_title(caption, fontsize=8, parse_math=False)
            axes.set_axis_off()
        self.figure(name, figure)

    def write(self) -> None:
        self.path.write_text("\n\n".join(self._parts) + "\n", encoding="utf-8")


def _cell(value: object) -> str:
    if isinstance(value, float):
        return "-" if value != value else f"{value:.3f}"
    return re.sub(r"[|<\n]", " ", str(value))
