import shutil

import pytest
from hypothesis import HealthCheck, settings

from benchmarks.rig.clips import encode, synthetic_chips, voyage_frames
from benchmarks.rig.daemon import Daemon
from edge_service.camera.simulation import Voyage
from edge_service.client import Client
from edge_service.models.ice import IceModel
from edge_service.models.sar import SarModel
from edge_service.models.session import load_model

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def ice_model():
    return load_model(IceModel)


@pytest.fixture(scope="session")
def sar_model():
    return load_model(SarModel)


@pytest.fixture(scope="session")
def voyage():
    return Voyage()


@pytest.fixture
def ship():
    """The bands of a chip that is plainly a ship."""
    return synthetic_chips(1)[0][0]


def _clip(factory, spans):
    if not shutil.which("ffmpeg"):
        pytest.skip("not installed: ffmpeg")
    return encode(factory.mktemp("clip") / "clip.mp4", voyage_frames(spans, 10), 10)


@pytest.fixture(scope="session")
def sea_clip(tmp_path_factory):
    return _clip(tmp_path_factory, [(-4, 4)])


@pytest.fixture(scope="session")
def berg_clip(tmp_path_factory):
    return _clip(tmp_path_factory, [(12, 15), (12, 15)])


@pytest.fixture(scope="session")
def station(tmp_path_factory):
    """A daemon with no camera, for tests that change nothing in it."""
    with Daemon(tmp_path_factory.mktemp("station")) as daemon:
        yield daemon


@pytest.fixture
def client(station):
    with Client(station.address) as client:
        yield client
