from collections.abc import Iterator

import numpy as np
import pandas as pd

from validation_assets.capabilities.swap.checks.changes import (
    CONFIDENT_PROB,
    KINDS,
    Changes,
    changes_in,
    has_probabilities,
    near_boundary,
    target_spread,
)
from validation_assets.checks.base import Output
from validation_assets.checks.paired import Positive, Share, SwapCheck, shown, with_interval
from validation_assets.records.dataset import Array
from validation_assets.records.evidence import Evidence
from validation_assets.records.exhibit import Export, Table
from validation_assets.records.long_arrays import is_rising, picked, rowwise, where_true
from validation_assets.stats.ordering import largest
from validation_assets.stats.pairing import Pairing
from validation_assets.stats.predictions import true_class_probability

_MOST_EXPORTED, _MOST_SHOWN = 100_000, 10


class Disagreement(SwapCheck):
    """Measures the share of answers that the swap would change, split into fixed, broken and both wrong.

    Users notice a changed answer even where quality is equal. Retraining alone changes some, so set a limit
    only above the incumbent's own churn, which the finding shows where a row was tested twice.
    """

    check: str = "disagreement"
    limit: Share | None = None
    """The largest share of changed answers. Without it the check decides nothing."""
    regression_gap_std: Positive = 0.25
    """Two values differ when they are further apart than this many standard deviations of the target."""
    near_margin: Share = 0.2
    """A row is near the boundary when either model's two likeliest classes are closer than this."""
    confident_prob: Share = CONFIDENT_PROB
    """An exported row is marked confident when both models give their class at least this."""

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        pairing, task = self.pairing(evidence), evidence.facts.task
        if not pairing.folds:
            yield self.unpaired(asked=self.limit is not None)
            return
        tolerance = self.regression_gap_std * target_spread(pairing) if task == "regression" else 0.0
        if (changes := changes_in(pairing, task, tolerance)) is None:
            yield self.inapplicable(f"No class is decided: {pairing.obstacle}", self.limit)
            return
        rows = pairing.stacked[0]
        old = pairing.stacked_decisions[0] if evidence.facts.classes else pairing.stacked[1]
        rate = pairing.rate(changes.differs, "share of answers that change")
        counts: dict[str, float] = dict(changes.counts(changes.differs))
        split = ", ".join(f"{count:,} {kind}" for kind, count in counts.items() if count)
        said = f"The swap changes {with_interval(rate, share=True)} of answers" + (
            f": {split}" if split else ""
        )
        order = rows[:0] if is_rising(rows) else np.argsort(rows, kind="stable")
        if (
            len(again := np.flatnonzero(np.diff(rows[order]) == 0))
            and self.incumbent not in evidence.fixed_backends
        ):
            changed = np.abs(old[order[again]] - old[order[again + 1]]) > tolerance
            churn = float(np.average(changed, weights=pairing.weights(rows[order[again]])))
            counts["retraining churn"] = churn
            said += f"; retraining {self.incumbent} alone changes {shown(churn, share=True)}"
        near = None
        if evidence.facts.classes and has_probabilities(pairing):
            near = near_boundary(pairing, self.near_margin)
            counts["near the boundary"] = int((near & changes.differs).sum())
        details = {key.replace(" ", "_"): value for key, value in counts.items()}
        finding = self.judged(rate, self.limit, said, share=True, noun=pairing.unit_noun, details=details)
        finding = self.within_its_time(finding, pairing)
        yield self.at_thresholds(finding, pairing) if evidence.facts.classes else finding
        if changes.differs.any():
            yield from self._examples(evidence, pairing, changes, near)

    def _examples(
        self, evidence: Evidence, pairing: Pairing, changes: Changes, near: Array | None
    ) -> Iterator[Output]:
        rows, *answers = pairing.stacked
        changed = where_true(changes.differs)
        decisions = pairing.stacked_decisions if evidence.facts.classes else ()

        def sureness(side: int, at: Array) -> Array:
            return true_class_probability(decisions[side][at], picked(answers[side], at))

        def boldness(at: Array) -> Array:
            return np.asarray(changes.size[at] if near is None else sureness(0, at) + sureness(1, at))

        kept = changed[largest(rowwise(boldness, changed), _MOST_EXPORTED)]
        unused = "y" if evidence.facts.task == "generation" else None
        keys = [key for key in ("id", "group", "y") if key in evidence.rows and key != unused]
        table = evidence.rows.take(rows[kept])[keys].reset_index(drop=True)
        if len(pairing.folds) > 1:
            fold_of = np.searchsorted(
                np.cumsum([len(fold.rows) for fold in pairing.folds]), kept, side="right"
            )
            table["split"] = np.array([fold.split for fold in pairing.folds])[fold_of]
            table["seed"] = np.array([fold.seed for fold in pairing.folds])[fold_of]
        for side, role in enumerate(("incumbent", "candidate")):
            table[role] = (
                np.array(evidence.facts.classes)[decisions[side][kept]] if decisions else answers[side][kept]
            )
            if near is not None:
                table[f"{role}_probability"] = sureness(side, kept)
        table["change"] = np.array(KINDS)[changes.kind[kept]]
        if near is not None:
            table["confident"], table["near_boundary"] = changes.size[kept] >= self.confident_prob, near[kept]
        first = table.drop(columns=["seed", "confident"], errors="ignore").drop_duplicates("id")[:_MOST_SHOWN]
        caption = f"Of {len(changed):,} answers that differ between {self.incumbent} and {self.candidate}."
        if near is not None:
            # The export gives each model's probability of its own class; side by side, that would mislead.
            shown_rows, binary = kept[first.index], evidence.facts.task == "binary"
            about = np.ones(len(first), dtype=np.int64) if binary else pairing.y[rows[shown_rows]]
            for role, stated in zip(("incumbent", "candidate"), answers, strict=True):
                first[f"{role}_probability"] = true_class_probability(about, stated[shown_rows])
            of_what = f"“{evidence.facts.classes[-1]}”" if binary else "the true class"
            caption += f" Both probabilities are those of {of_what}."
        yield Table(
            title="The largest changes",
            caption=caption,
            section="examples",
            columns=tuple(name.replace("_", " ") for name in first.columns),
            rows=tuple(first.itertuples(index=False, name=None)),
        )
        features = evidence.examples.take(rows[kept])[list(evidence.facts.features)].reset_index(drop=True)
        features = features.rename(columns=lambda name: f"{name} (feature)" if name in table else name)
        which = (
            "Every answer that changes" if len(kept) == len(changed) else f"The {len(kept):,} largest changes"
        )
        caption = f"{which}. The file holds feature values: share it only as you would the data."
        yield Export("disagreements", pd.concat([table, features], axis=1), caption)
