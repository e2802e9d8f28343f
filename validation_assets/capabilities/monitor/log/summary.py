"""One period's rows, as the few numbers that every check needs of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from validation_assets.capabilities.monitor.baseline import score_of
from validation_assets.capabilities.monitor.group_sums import GroupCounter
from validation_assets.capabilities.monitor.log.cells import NO_KEY
from validation_assets.capabilities.monitor.log.layout import CHALLENGER, KEY, MODEL, TIME, UNIT, WEIGHT, Y
from validation_assets.capabilities.monitor.meter import AMPLE_ROWS, Gauge, Labelled, Meter, take
from validation_assets.capabilities.monitor.periods import days_of
from validation_assets.capabilities.monitor.scoring import LogScorer, mismatches
from validation_assets.records.dataset import Array
from validation_assets.records.decision import DecisionRule, are_probabilities
from validation_assets.records.hashing import content_hash
from validation_assets.stats.predictions import as_certain
from validation_assets.stats.skill import equal_to_target

SCORE = "assay:score"
_ROWS_COMPARED = 5_000
_ROWS_HASHED = 200
_FEWEST_ODD = 10
"""With fewer predictions than this that differ from the commonest, two periods can be equal by chance."""


@dataclass(frozen=True)
class PeriodSummariser:
    meter: Meter
    gauges: Sequence[Gauge]
    amounts: Sequence[str]
    """Columns of costs, which a row needs to be scored."""
    scorer: LogScorer | None
    counter: GroupCounter | None

    def summary(self, rows: pd.DataFrame) -> dict[str, Any]:
        """`measured` has an entry a gauge. Where that is None, `waiting` keeps the rows for later."""
        baseline, logged = self.meter.baseline, len(rows)
        rows = _latest_of_each_id(rows)
        scoring = self._score(rows) if self.scorer else {}
        answers, y = baseline.layout.answers_in(rows, MODEL), rows[Y].to_numpy()
        if baseline.layout.classes and are_probabilities(baseline.answers):
            answers = np.where(np.abs(answers - 0.5) > 0.5 + 1e-9, np.inf, answers)
        scores = score_of(answers)
        stakes = [rows[name].to_numpy() for name in (WEIGHT, *self.amounts) if name in rows]
        complete = np.logical_and.reduce(
            [np.isfinite(scores), *((each >= 0) & (each < np.inf) for each in stakes)]
        )
        arrived = ~np.isnan(y)
        usable = complete & np.isfinite(y)
        bins, bin_count = baseline.score_profile.bins(scores), baseline.score_profile.bin_count
        counts: dict[str, Any] = {
            "rows": len(rows),
            "repeated": logged - len(rows),
            "labelled": int(arrived.sum()),
            "unknown_labels": int(np.isinf(y).sum()),
            "usable": int(usable.sum()),
            "challenged": 0,
            "compared": 0,
            "mismatched": 0,
            "model_error": "",
            "days": np.unique(days_of(rows[TIME].to_numpy())).tolist(),
            "labelled_bins": np.bincount(bins[arrived], minlength=bin_count).tolist(),
        }
        tallies = {name: profile.tally(rows[name]) for name, profile in baseline.profiles.items()}
        tallies[SCORE] = baseline.score_profile.tally(scores)
        if WEIGHT in rows:
            usable &= rows[WEIGHT].to_numpy() > 0
        labelled = self.meter.labelled(self._needed_for_scoring(rows, usable))
        if CHALLENGER in labelled:
            answered = self.meter.members(Gauge("", CHALLENGER), labelled)
            counts["challenged"] = counts["usable"] - int((~answered).sum())
        summary = {
            "counts": counts | scoring | self._signs_of_copying(labelled),
            "tallies": tallies,
            "group_sums": self._by_group(rows, answers),
        }
        return summary | self._measured(labelled)

    def _signs_of_copying(self, labelled: Labelled) -> dict[str, Any]:
        """How many predictions only echo their labels, and a hash that shows a period sent twice."""
        layout, y = self.meter.baseline.layout, labelled[Y]
        answers = [labelled[backend] for backend in layout.answers]
        varies = bool((y != y[:1]).any())
        echoes = varies and any(equal_to_target(y, own, bool(layout.classes)) for own in answers)
        first = labelled[MODEL][:_ROWS_HASHED]
        commonest = np.unique(first, axis=0, return_counts=True)[1].max(initial=0)
        content = content_hash(first.tobytes() + y.tobytes()) if len(first) - commonest >= _FEWEST_ODD else ""
        return {"echoed": len(y) * echoes, "content": content}

    def _by_group(self, rows: pd.DataFrame, answers: Array) -> list[list[Any]]:
        if not self.counter:
            return []
        layout = self.meter.baseline.layout
        both = {backend: layout.answers_in(rows, backend) for backend in layout.answers} | {MODEL: answers}
        weights, units = (rows[name].to_numpy() if name in rows else None for name in (WEIGHT, UNIT))
        return self.counter.sums(rows, both, rows[Y].to_numpy(), weights, units)

    def _needed_for_scoring(self, rows: pd.DataFrame, usable: Array) -> pd.DataFrame:
        if usable.all():
            return rows
        features = set(self.meter.baseline.layout.columns) - {*self.meter.partitions, *self.amounts}
        return rows[[name for name in rows if name not in features]][usable]

    def _measured(self, labelled: Labelled) -> dict[str, Any]:
        measured, waits = [], np.zeros(len(labelled[Y]), dtype=bool)
        for gauge in self.gauges:
            members = self.meter.members(gauge, labelled)
            look = self.meter.look(gauge, labelled if members.all() else take(labelled, members))
            measured.append(look and [float(value) for value in look])
            if look is None and members.sum() < AMPLE_ROWS:
                waits |= members
        waiting = {name: values.tolist() for name, values in take(labelled, waits).items()}
        return {"measured": measured, "waiting": waiting if waits.any() else None}

    def _score(self, rows: pd.DataFrame) -> dict[str, Any]:
        """Fills in the model's answers where the period has none, and otherwise compares an even sample."""
        assert self.scorer
        layout = self.meter.baseline.layout
        logged = layout.answers_in(rows, MODEL)
        answered = np.flatnonzero(np.isfinite(score_of(logged)))
        try:
            if not len(answered):
                for name, values in layout.with_answers(MODEL, self.scorer.answers(rows)).items():
                    rows[name] = values
                return {}
            sample = answered[:: -(-len(answered) // _ROWS_COMPARED)]
            own = self.scorer.answers(rows.take(sample))
        except Exception as error:  # the user's model may raise anything, as on a category that is new to it
            return {"model_error": f"{type(error).__name__}: {error}"[:300]}
        if layout.labels_only and not self.scorer.predictor.labels_only:
            rule = DecisionRule(self.scorer.predictor.threshold)
            own = as_certain(rule.decide(own), own)
        return {"compared": len(sample), "mismatched": int(mismatches(logged[sample], own).sum())}


def _latest_of_each_id(rows: pd.DataFrame) -> pd.DataFrame:
    """By time, then by order in the log. It takes the latest label that any of its repeats has."""
    if KEY not in rows or not rows[KEY].duplicated().any():
        return rows
    keys = rows[[KEY, Y]].take(np.argsort(rows[TIME].to_numpy(), kind="stable"))
    named = keys[keys[KEY] != NO_KEY]
    rows.loc[named.index, Y] = named.groupby(KEY)[Y].ffill()
    return rows.drop(named.index[named[KEY].duplicated(keep="last")]).reset_index(drop=True)
