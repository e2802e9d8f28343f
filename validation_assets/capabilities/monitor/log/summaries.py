"""The summaries of a log's periods: from the cache, or from the rows of those that are new or changed."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any

import numpy as np

from validation_assets.capabilities.monitor.group_sums import GroupCounter
from validation_assets.capabilities.monitor.log.labels import LabelJoin
from validation_assets.capabilities.monitor.log.layout import MODEL, REFERENCE
from validation_assets.capabilities.monitor.log.scan import LogScan, PeriodSpill, hash_of_parts
from validation_assets.capabilities.monitor.log.summary import PeriodSummariser
from validation_assets.capabilities.monitor.meter import Gauge, Meter
from validation_assets.capabilities.monitor.periods import calendar, day_number, first_days, refuse_crowded
from validation_assets.capabilities.monitor.source import ProductionLog
from validation_assets.config.own_code import all_code
from validation_assets.config.user_code import code_identity
from validation_assets.records.errors import InputError, listed
from validation_assets.records.hashing import fingerprint, library_version, table_hash
from validation_assets.records.storage import WorkCache

_LIBRARIES = ("duckdb", "numpy", "pandas", "pyarrow", "scikit-learn", "scipy")


@dataclass(frozen=True)
class LogSummaries:
    by_period: dict[int, dict[str, Any]]
    fresh: list[int]
    """The periods that were summarised now, and not taken from the cache."""
    undated: int
    sources: dict[str, str]
    notes: list[str]


@dataclass
class SummaryPlan:
    source: ProductionLog
    meter: Meter
    gauges: list[Gauge]
    amounts: list[str]
    counter: GroupCounter | None

    def summaries(self, cache: WorkCache) -> LogSummaries:
        with self._scanned(cache) as (scan, labels):
            contents = {period: own for period, own in scan.contents().items() if self._is_wanted(period)}
            for period, (count, _) in sorted(contents.items()):
                refuse_crowded(period, count, self.source.period)
            label_contents = labels.contents() if labels else {}
            names = {
                period: fingerprint("period", self._basis, period, content, label_contents.get(period))
                for period, content in contents.items()
            }
            calendar(min(names, default=0), max(names, default=0), self.source.period)
            found = {period: entry.record for period, name in names.items() if (entry := cache.find(name))}
            if fresh := [period for period in names if period not in found]:
                scan.fetch(fresh)
                if labels:
                    labels.fetch(fresh)
                scorer = self.source.scorer(self.meter.baseline.layout)
                summariser = PeriodSummariser(self.meter, self.gauges, self.amounts, scorer, self.counter)
            for period in fresh:
                rows = scan.spill.take(period)
                found[period] = summariser.summary(labels.labelled(rows, period) if labels else rows)
                del rows
                with cache.staging() as folder:
                    cache.commit(folder, names[period], found[period])
        records = {file: index.record for file, index in scan.indexes.items()}
        hashes = {file: record["hash"] for file, record in records.items()}
        sources = {str(scan.source): hash_of_parts(scan.source, hashes)}
        notes = []
        if labels:
            sources[str(labels.source)] = labels.digest
            if labels.count and not label_contents:
                notes.append(f"None of the {labels.count:,} ids in {labels.source.name} is in the log.")
        undated = sum(record["undated"] for record in records.values())
        return LogSummaries(dict(sorted(found.items())), fresh, undated, sources, notes)

    @contextmanager
    def _scanned(self, cache: WorkCache) -> Iterator[tuple[LogScan, LabelJoin | None]]:
        source, layout = self.source, self.meter.baseline.layout
        with cache.staging() as folder:
            scan = LogScan(
                source.production, layout, cache, PeriodSpill(folder), self._reading, bool(source.labels)
            )
            present = {name for index in scan.indexes.values() for name in index.record["columns"]}
            answers = [own for backend, own in layout.answers.items() if backend != MODEL or not source.model]
            needed = [
                layout.id,
                layout.group,
                layout.weight,
                *self.amounts,
                *(self.counter.fairness.groups if self.counter else ()),
                *(n for own in answers for n in own),
            ]
            if present and (absent := [f'"{name}"' for name in needed if name and name not in present]):
                raise InputError(f"{source.production.name}: has no column {listed(absent)}.")
            yield scan, LabelJoin(source.labels, scan) if source.labels else None

    def _is_wanted(self, period: int) -> bool:
        start, as_of = self.source.start, self.source.as_of
        if start and period < first_days(np.array([day_number(start)]), self.source.period)[0]:
            return False
        return not as_of or period <= day_number(as_of)

    @cached_property
    def _reading(self) -> str:
        versions = [library_version(name) for name in _LIBRARIES]
        return fingerprint(all_code(), versions, self.meter.baseline.layout)

    @cached_property
    def _basis(self) -> str:
        """No limit is part of it, so changing one reads nothing again."""
        evidence, model = self.meter.evidence, self.source.model
        reference = [table_hash(evidence.tables[name]) for name in ("examples", "rows", "predictions")]
        rules = [vars(evidence.rule(backend, REFERENCE, 0)) for backend in self.source.own_backends()]
        imported = sorted({code_identity(each.metric) for each in self.gauges if ":" in each.metric})
        # Nothing vouches for a live model, whose weights may have changed since yesterday.
        scoring = model and [
            model.identity(),
            model.live and date.today(),
            *map(library_version, model.libraries),
        ]
        groups = self.counter and self.counter.fairness.model_dump(include={"groups", "favourable", "bands"})
        return fingerprint(
            self._reading, reference, rules, evidence.policy, self.gauges, imported, scoring, groups
        )
