"""With the real tritonclient, in a process of its own: its copy of the protos clashes with ours."""

import json
import os
import subprocess

import numpy as np
import pytest

from edge_service.client import Chip
from edge_service.formats.photos import encode_jpeg

PYTHON = os.environ.get("TRITONCLIENT_PYTHON")
SCRIPT = """
import json, sys
import numpy as np
import tritonclient.grpc as triton

client = triton.InferenceServerClient(sys.argv[1])

def infer(model, name, datatype, array, **options):
    tensor = triton.InferInput(name, array.shape, datatype)
    tensor.set_data_from_numpy(array)
    return client.infer(model, [tensor], **options)

sar = infer("sar", "bands", "FP32", np.load("chips.npy"), priority=1)
ice = infer("ice", "photos", "BYTES", np.array([open("berg.jpg", "rb").read(), b"junk"], object))
try:
    infer("other", "bands", "FP32", np.load("chips.npy"))
except triton.InferenceServerException as error:
    missing = error.status()
labels = map(bytes.decode, ice.as_numpy("labels"))
print(json.dumps({
    "ready": [client.is_server_live(), client.is_server_ready()]
    + [client.is_model_ready(name) for name in ("ice", "other")],
    "names": [client.get_server_metadata().name, client.get_model_metadata("sar").inputs[0].name],
    "p": float(sar.as_numpy("p_iceberg")[0]),
    "decisions": [text.decode() for text in sar.as_numpy("decision")],
    "scores": dict(zip(labels, ice.as_numpy("scores")[0].tolist())),
    "failed": [bool(text) for text in ice.as_numpy("error")],
    "missing": missing,
}))
"""


@pytest.mark.skipif(
    not PYTHON, reason="TRITONCLIENT_PYTHON does not name a Python with tritonclient"
)
def test_tritonclient_gets_the_same_answers_as_our_own_client(
    station, client, ship, voyage, tmp_path
):
    jpeg = encode_jpeg(voyage.frame(15))
    (tmp_path / "berg.jpg").write_bytes(jpeg)
    np.save(tmp_path / "chips.npy", np.stack([ship, ship * np.nan]))
    output = subprocess.check_output([PYTHON, "-c", SCRIPT, station.address], cwd=tmp_path)
    assert json.loads(output) == {
        "ready": [True, True, True, False],
        "names": ["bergwatch", "bands"],
        "p": pytest.approx(next(client.classify_chips([Chip("", ship)])).p_iceberg),
        "decisions": ["ship", "error"],
        "scores": pytest.approx(client.classify_photo(jpeg).scores),
        "failed": [False, True],
        "missing": "StatusCode.NOT_FOUND",
    }
