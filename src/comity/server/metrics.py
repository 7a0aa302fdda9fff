"""What the server counts, for Prometheus and for its owner."""

from collections import Counter
from threading import Lock

import prometheus_client as prometheus

from comity.store.database import Store
from comity.store.keys import count_refusals

_SECONDS = (0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.8, 3, 10)


class Metrics:
    def __init__(self) -> None:
        registry = self.registry = prometheus.CollectorRegistry()
        prometheus.ProcessCollector(registry=registry)
        self.requests = prometheus.Histogram(
            "comity_request_seconds",
            "Requests answered",
            ["route", "status"],
            registry=registry,
            buckets=_SECONDS,
        )
        self.texts = prometheus.Counter("comity_texts", "Texts scored", registry=registry)
        self.messages = prometheus.Counter(
            "comity_messages", "Chat messages judged", ["flagged"], registry=registry
        )
        self.waiting = prometheus.Gauge(
            "comity_waiting_characters", "Work accepted", ["lane"], registry=registry
        )
        self._refusals = prometheus.Counter(
            "comity_refusals", "Requests refused", ["caller", "cause"], registry=registry
        )
        self._unsaved: Counter[tuple[str, str]] = Counter()
        self._counting, self._saving = Lock(), Lock()

    def refused(self, caller: str, cause: str) -> None:
        self._refusals.labels(caller, cause).inc()
        with self._counting:
            self._unsaved[caller, cause] += 1

    def save_refusals(self, store: Store) -> None:
        """If the store fails, the counts wait for the next call."""
        with self._saving:
            with self._counting:
                counts = self._unsaved.copy()
            if counts:
                with store.write() as connection:
                    count_refusals(connection, counts)
                with self._counting:
                    self._unsaved -= counts
