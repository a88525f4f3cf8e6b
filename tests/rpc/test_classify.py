import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from urllib.request import urlopen

import grpc
import numpy as np
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from benchmarks.rig.clips import synthetic_chips
from benchmarks.rig.daemon import Daemon
from benchmarks.rig.processes import wait_for
from edge_service.client import Chip, Client, ServerError
from edge_service.formats.photos import decode_photo, encode_jpeg
from edge_service.limits import MAX_BATCH, MAX_MESSAGE_BYTES, MAX_STREAMS
from edge_service.lookout.lookout import Lookout
from edge_service.models.pixels import resize
from edge_service.rpc.chip_messages import chip_fields
from edge_service.rpc.generated import classify_pb2 as pb
from tests.support import needs

SERVICE = "/bergwatch.v1.ClassifyService/"


@pytest.fixture
def channel(station):
    with grpc.insecure_channel(station.address) as channel:
        yield channel


def classify_chips(channel, fields):
    request = pb.ClassifyChipsRequest(chips=fields).SerializeToString()
    return pb.ClassifyChipsResponse.FromString(
        channel.unary_unary(SERVICE + "ClassifyChips")(request)
    ).results


def test_encoded_raw_and_in_process_give_the_same_scores(client, ice_model, voyage):
    jpeg = encode_jpeg(resize(voyage.frame(15), (1920, 1080)))
    picture = decode_photo(jpeg)
    here = Lookout(ice_model).look(picture)
    for there in (client.classify_photo(jpeg), client.classify_photo(picture)):
        assert (there.scores, there.detected) == (here.scores, here.detected)
        assert "floebit" in there.not_assessed


@pytest.mark.parametrize(
    ("photo", "code"),
    [
        (b"", "INVALID_ARGUMENT"),
        (b"\xff\xd8\xffrubbish", "INVALID_ARGUMENT"),
        (np.zeros((9, 9), np.uint8), "INVALID_ARGUMENT"),
        (np.zeros((MAX_MESSAGE_BYTES // 3000 + 1, 1000, 3), np.uint8), "RESOURCE_EXHAUSTED"),
    ],
    ids=["empty", "corrupt", "wrong size", "too large"],
)
def test_a_bad_photo_gets_its_status_and_the_daemon_lives(client, photo, code):
    with pytest.raises(ServerError) as caught:
        client.classify_photo(photo)
    assert caught.value.code.name == code
    assert client.status().ice_model


def test_in_a_batch_over_four_megabytes_a_bad_chip_fails_alone(channel, ship):
    good = chip_fields(Chip("good", ship))
    bad = [
        good | {"bands": b"123"},
        chip_fields(Chip("nan", ship * np.nan)),
        good | {"position": {"latitude": 99}},
    ]
    results = classify_chips(channel, [*bad, *[good] * 100])
    assert [bool(result.error) for result in results] == [True] * 3 + [False] * 100
    assert {result.decision for result in results[3:]} == {pb.DECISION_SHIP}


def test_past_the_batch_limit(channel):
    with pytest.raises(grpc.RpcError) as caught:
        classify_chips(channel, [{}] * (MAX_BATCH + 1))
    assert caught.value.code() == grpc.StatusCode.RESOURCE_EXHAUSTED


def test_streamed_and_concurrent_calls_each_get_their_own_answers(channel, sar_model):
    chips = [Chip(str(n), bands) for n, bands in enumerate(synthetic_chips(40)[0])]
    expected = [
        (verdict.id, pytest.approx(verdict.p_iceberg, abs=1e-5))
        for verdict in sar_model.classify(chips)
    ]
    requests = (
        pb.StreamChipsRequest(chips=[chip_fields(chip)]).SerializeToString() for chip in chips
    )
    stream = channel.stream_stream(SERVICE + "StreamChips", None, pb.StreamChipsResponse.FromString)
    assert [
        (r.id, r.p_iceberg) for response in stream(requests) for r in response.results
    ] == expected
    with ThreadPoolExecutor(16) as pool:
        singles = pool.map(lambda chip: classify_chips(channel, [chip_fields(chip)])[0], chips)
        assert [(result.id, result.p_iceberg) for result in singles] == expected


def test_streams_are_limited_and_never_crowd_out_other_calls(channel, client, ship):
    wait_for(lambda: not client.status().receivers)
    follow = channel.unary_stream("/bergwatch.v1.WatchService/StreamAlerts")
    streams = [follow(b"") for _ in range(MAX_STREAMS)]
    wait_for(lambda: len(client.status().receivers) == MAX_STREAMS)
    assert follow(b"").code() == grpc.StatusCode.RESOURCE_EXHAUSTED
    assert health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest()).status == 1
    assert next(client.classify_chips([Chip("a", ship)])).decision == "ship"
    for stream in streams:
        stream.cancel()
    wait_for(lambda: not client.status().receivers)


def test_with_one_of_two_daemons_killed_every_chip_is_answered_once_in_order(station, tmp_path):
    bands = synthetic_chips(64, side=50)[0]
    with (
        Daemon(tmp_path, settings='page.listen = "127.0.0.1:0"') as doomed,
        Client([doomed.address, station.address]) as client,
    ):
        ids = []
        for answer in client.classify_chips(Chip(str(n), bands[n % 64]) for n in range(6000)):
            ids.append(int(answer.id))
            assert answer.decision
            if len(ids) == 2500:
                assert (
                    "bergwatch_chips_total 0.0"
                    not in urlopen(f"{doomed.page}metrics").read().decode()
                )
                doomed.kill()
    assert ids == list(range(6000))


@needs("grpcurl")
def test_grpcurl_can_list_and_call(station):
    def grpcurl(what):
        return subprocess.check_output(["grpcurl", "-plaintext", station.address, what], text=True)

    assert {"bergwatch.v1.ClassifyService", "grpc.health.v1.Health"} < set(grpcurl("list").split())
    models = json.loads(grpcurl("bergwatch.v1.ClassifyService/ListModels"))["models"]
    assert [
        json.loads(model.get("card_json") or model["cardJson"])["kind"] for model in models
    ] == ["ice", "sar"]


def test_a_photo_scores_the_same_alone_and_in_a_crowd(client, voyage):
    jpeg = encode_jpeg(voyage.frame(12))
    alone = client.classify_photo(jpeg)
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(client.classify_photo, [jpeg] * 6)) == [alone] * 6
