"""Prometheus metrics, read from the watch when they are asked for."""

from collections import Counter
from collections.abc import Iterator

from prometheus_client import CollectorRegistry, Metric, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily

from edge_service.alerts.alert import PRIORITIES
from edge_service.watch.core import Watch


class Metrics:
    def __init__(self, watch: Watch) -> None:
        self._watch, self._registry = watch, CollectorRegistry()
        self._registry.register(self)
        ProcessCollector(registry=self._registry)

    def render(self) -> bytes:
        return generate_latest(self._registry)

    def collect(self) -> Iterator[Metric]:
        status, classifier = self._watch.status(), self._watch.classifier
        for family, field, text in (
            (GaugeMetricFamily, "watching", "1 while frames are scored and nothing is wrong"),
            (GaugeMetricFamily, "frame_age_s", "Age of the last frame scored, in seconds"),
            (CounterMetricFamily, "frames_scored", "Frames scored"),
        ):
            metric = family(f"bergwatch_camera_{field}", text, labels=["camera"])
            for camera in status.cameras:
                if (value := getattr(camera, field)) is not None:
                    metric.add_metric([camera.name], value)
            yield metric
        counts = Counter(event.alert.priority for event in status.standing)
        standing = GaugeMetricFamily(
            "bergwatch_standing_alerts", "By priority", labels=["priority"]
        )
        for priority in PRIORITIES:
            standing.add_metric([priority], counts[priority])
        yield standing
        yield GaugeMetricFamily("bergwatch_receivers", "Who is sent alerts", len(status.receivers))
        yield GaugeMetricFamily(
            "bergwatch_journal_durable", "0 while in memory only", status.durable
        )
        yield GaugeMetricFamily(
            "bergwatch_journal_sequence", "The last event", status.cursor.sequence
        )
        yield CounterMetricFamily("bergwatch_photos", "Photos classified", classifier.photos_done)
        yield CounterMetricFamily("bergwatch_chips", "Chips classified", classifier.chips_done)
