"""Keeps the manual true. `python -m tests.test_docs` rewrites the settings reference."""

import json
import re
import subprocess
import sys
from typing import get_args

from pydantic import BaseModel

from edge_service.config import Settings, load_settings
from tests.support import ROOT

REFERENCE = ROOT / "docs/settings.md"
MARK = "<!-- The tables below are written from the code by `python -m tests.test_docs`. -->"


def tables(section=Settings, path="", heading="Top level"):
    rows, inner = [], []
    for name, field in section.model_fields.items():
        kind, brackets = field.annotation, "[{}]"
        if getattr(kind, "__origin__", None) is list:
            kind, brackets = get_args(kind)[0], "[[{}]]"
        if isinstance(kind, type) and issubclass(kind, BaseModel):
            inner.append(tables(kind, f"{path}{name}.", f"`{brackets.format(path + name)}`"))
            continue
        assert field.description, f"{path}{name} has no docstring"
        unset = field.default is None or field.default_factory
        default = (
            "required" if field.is_required() else "" if unset else f"`{json.dumps(field.default)}`"
        )
        rows.append((not field.is_required(), f"| `{name}` | {default} | {field.description} |\n"))
    body = "".join(row for _, row in sorted(rows, key=lambda row: row[0]))
    return f"\n## {heading}\n\n| key | default | meaning |\n|---|---|---|\n{body}" + "".join(inner)


def code_blocks(language):
    pages = (ROOT / "README.md", *(ROOT / "docs").glob("*.md"))
    return [
        block
        for page in pages
        for block in re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)
    ]


def test_the_settings_reference_is_the_codes():
    assert REFERENCE.read_text().partition(MARK + "\n")[2] == tables()


def test_every_example_of_settings_is_valid(tmp_path):
    shipped = re.sub(
        r"^#(?! )", "", (ROOT / "deploy/settings.toml").read_text(), flags=re.MULTILINE
    )
    for text in (shipped, *code_blocks("toml")):
        (tmp_path / "example.toml").write_text(text)
        assert load_settings(tmp_path / "example.toml").format == 1


def test_the_python_example_runs(station, tmp_path, voyage):
    from edge_service.formats.photos import encode_jpeg

    (tmp_path / "photo.jpg").write_bytes(encode_jpeg(voyage.frame(15)))
    (example,) = code_blocks("python")
    command = [sys.executable, "-u", "-c", example.replace("127.0.0.1:50051", station.address)]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as process:
        lines = [process.stdout.readline() for _ in range(3)]
        process.kill()
    assert ("iceberg" in lines[0], "review" in lines[1], "watching" in lines[2]) == (True,) * 3


def test_every_link_leads_somewhere():
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        for target in re.findall(r"\]\(([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


if __name__ == "__main__":
    REFERENCE.write_text(f"{REFERENCE.read_text().partition(MARK)[0]}{MARK}\n{tables()}")
