import json
import shutil
import subprocess
from pathlib import Path

import pytest

from benchmarks.rig.daemon import BERGWATCH

ROOT = Path(__file__).parents[2]
DATA = ROOT.parent / "shared/data"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the real data is not in ../shared/data")


def needs(*programs):
    missing = [program for program in programs if not shutil.which(program)]
    return pytest.mark.skipif(bool(missing), reason=f"not installed: {', '.join(missing)}")


def bergwatch(*arguments, **options):
    command = [*BERGWATCH, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=180, **options)
    assert "Traceback" not in done.stderr, done.stderr
    return done


def json_lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def assert_fails_in_one_line(done, words):
    assert done.returncode == 1
    assert len(done.stderr.splitlines()) == 1, done.stderr
    assert words in done.stderr


def camera_table(source, name="bow", **more):
    fields = {"name": name, "source": str(source), **more}
    return "[[cameras]]\n" + "".join(
        f"{key} = {json.dumps(value)}\n" for key, value in fields.items()
    )


def kaggle_record(id, bands, **more):
    return {
        "id": id,
        "band_1": bands[0].ravel().tolist(),
        "band_2": bands[1].ravel().tolist(),
        **more,
    }
