"""The probe that puts a domain's rules to a fitted model."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Literal, Self

import numpy as np
import pandas as pd
from pydantic import PrivateAttr

from validation_assets.capabilities.rules.domain.arithmetic import codes_of
from validation_assets.capabilities.rules.domain.schema import Domain
from validation_assets.capabilities.rules.search.memory import Memory, remember
from validation_assets.capabilities.rules.search.settings import Search
from validation_assets.capabilities.rules.search.starts import Starts, row_keys, starts_of
from validation_assets.capabilities.rules.search.verify import verify
from validation_assets.records.dataset import Array, Dataset
from validation_assets.records.hashing import fingerprint, stream
from validation_assets.records.history import EarlierRun, Probed
from validation_assets.records.predictor import Predictor
from validation_assets.records.probe import Probe, Subject

_DISAGREEMENT = 0.01


class RuleSearch(Probe):
    """Looks for counterexamples to each rule, from the rows of the table."""

    probe: Literal["rules"] = "rules"
    domain: Domain
    search: Search
    backends: tuple[str, ...] = ()
    """By default all."""

    recalls = True
    _memory: Memory = PrivateAttr(default_factory=Memory)

    def informed(self, runs: Sequence[EarlierRun], model: Probed) -> Self:
        name = fingerprint(self.model_dump(mode="json", include={"domain", "search"}), model.fit)
        signatures = set(map(self.domain.signature, self.domain.rules))
        informed = self.model_copy()
        informed._memory = remember(runs, model, name, signatures, replay=self.search.replay)
        return informed

    def identity(self) -> object:
        return super().identity(), list(self.domain.rules), self._memory.identity()

    def run(self, subject: Subject) -> dict[str, pd.DataFrame]:
        if self.backends and subject.backend not in self.backends:
            return {}
        predictor = subject.load_predictor()
        if not self.backends and set(predictor.settings) == {"constant"}:
            return {"rule_baselines": pd.DataFrame({"baseline": [True]})}
        return self.tables(subject.dataset, predictor, subject.backend)

    def tables(self, dataset: Dataset, predictor: Predictor, backend: str) -> dict[str, pd.DataFrame]:
        """In each table the column `run` is empty for this run, or else names an earlier one."""
        everyone = starts_of(self.domain, dataset, predictor)
        keys, copies = row_keys(everyone)
        names = pd.DataFrame(
            {"key": keys, "copy": copies, "id": dataset.rows["id"], "row": np.arange(len(keys))}
        )
        faults = {name: outside for name, outside in everyone.faults() if outside.any()}
        outside = np.any([np.zeros(len(keys), dtype=bool), *faults.values()], axis=0)
        inside = stream(self.search.seed, "starting rows").permutation(np.flatnonzero(~outside))
        drawn = np.sort(inside[: self.search.rows_to_draw(len(inside))])
        starts = everyone.take(drawn)
        wrong = _mispredicted(starts, dataset.rows["y"].take(drawn))
        census = names[["key", "row"]].assign(
            out_of_domain=outside, mispredicted=np.isin(names["row"], drawn[wrong])
        )
        census = census[outside | census["row"].isin(drawn)]
        if self.search.skip_mispredicted:
            drawn, starts = drawn[~wrong], starts.take(np.flatnonzero(~wrong))

        parts = defaultdict(list, rule_starts=[census], rule_runs=[self._about(everyone, dataset, backend)])
        counts = [int(rows.sum()) for rows in faults.values()]
        parts["rule_exclusions"].append(
            pd.DataFrame({"constraint": pd.Series(list(faults), dtype=object), "rows": counts})
        )
        names, thresholds = names.take(drawn).reset_index(drop=True), predictor.split_points()
        for rule in self.domain.rules:
            for name, table in verify(
                starts, names, rule, self.search, thresholds, self._memory.stored
            ).items():
                parts[name].append(table)
        return {
            name: _stacked([*self._memory.counted.get(name, ()), *(table.assign(run="") for table in own)])
            for name, own in parts.items()
        }

    def _about(self, starts: Starts, dataset: Dataset, backend: str) -> pd.DataFrame:
        about, settings, model = starts.predictor.settings, self.search, self._memory.model
        record = {
            "search": self._memory.search,
            "version_key": model.version,
            "signatures": json.dumps([self.domain.signature(rule) for rule in self.domain.rules]),
            "model": str(about.get("model") or backend),
            "version": str(about.get("version") or model.version[:12]),
            "framework": str(about.get("framework") or model.framework),
            "learns": model.learns,
            "searcher": settings.searcher.searcher,
            "parameters": json.dumps(settings.searcher.model_dump(exclude={"searcher"})),
            "pop_size": settings.pop_size,
            "max_iters": settings.max_iters,
            "search_seed": settings.seed,
            "labelled": bool(dataset.rows["y"].notna().any()),
            "unread": json.dumps([name for name in self.domain.inputs if name not in starts.schema.features]),
            "disagreeing": json.dumps(_disagreeing(starts)),
        }
        return pd.DataFrame([record])


def _mispredicted(starts: Starts, y: pd.Series) -> Array:
    """It decides on another class, or errs by more than the tolerance. A blank label is not wrong."""
    truth, target = starts.schema.encode(y), starts.domain.variables[starts.domain.target]
    if starts.schema.classes:
        threshold = starts.predictor.threshold
        decided = starts.answers.argmax(axis=1) if threshold is None else starts.answers[:, 1] >= threshold
        return np.asarray((decided != truth) & (truth >= 0))
    return np.asarray(np.abs(starts.answers[:, 0] - truth) > target.insignificant_variation * target.width)


def _disagreeing(starts: Starts) -> dict[str, int]:
    """How many rows hold another value than a derived variable's formula gives, beyond rounding."""
    counts = {}
    for name in (name for name in starts.domain.derived if name in starts.table):
        held, computed = codes_of(starts.table[name]), starts.values[name]
        spread = np.ptp(known) if len(known := held[np.isfinite(held)]) else 0
        allowed = _DISAGREEMENT * spread * (starts.domain.variables[name].type != "CAT")
        counts[name] = int((np.abs(held - computed) > allowed + 1e-9 * np.abs(held)).sum())
    return {name: count for name, count in counts.items() if count}


def _stacked(tables: list[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat([table for table in tables if len(table)] or tables[-1:], ignore_index=True)
