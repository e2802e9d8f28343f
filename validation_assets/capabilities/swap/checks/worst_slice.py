from collections.abc import Iterator, Sequence

import numpy as np
from pydantic import Field

from validation_assets.checks.base import Output
from validation_assets.checks.paired import Limit, QualityCheck, better_or_worse
from validation_assets.records.errors import listed
from validation_assets.records.evidence import Evidence
from validation_assets.records.exhibit import Table
from validation_assets.records.finding import Finding
from validation_assets.records.long_arrays import picked
from validation_assets.records.verdict import Verdict
from validation_assets.stats.gap import gap_verdict
from validation_assets.stats.metrics import Metric
from validation_assets.stats.pairing import Pairing
from validation_assets.stats.slices import MISSING, RARE, Cut, SliceDrop, cut, slice_drops

FEWEST_ROWS = 30
_EXTRA_MARGINS = 4
_MOST_EXPLORED, _MOST_QUANTITIES, _MOST_SHOWN = 120, 8, 15
_MOST_RESAMPLED = 8
"""Slices explored for a metric that needs a bootstrap in each."""
_ROWS_TO_RANK = 20_000
_URGENCY = (Verdict.FAIL, Verdict.INCONCLUSIVE, Verdict.PASS)


class WorstSlice(QualityCheck):
    """Detects a part of the rows on which the candidate is much worse, though the average hides it.

    The bounds hold for all slices at once, so looking at many does not raise false alarms. Declared slices
    must pass. Those found automatically are exploratory: they can fail a swap, but never hold back a PASS.
    Train on more of the slice's rows, or keep the incumbent for them.
    """

    check: str = "worst_slice"
    limit: Limit | None = None
    """The largest drop in any slice. By default four of the metric's margins above the overall limit."""
    slices: tuple[str, ...] = ()
    """Columns whose every slice must pass."""
    min_slice_n: int = Field(FEWEST_ROWS, ge=2)
    """The fewest rows that make a slice."""
    overall_limit: Limit | None = None
    """The limit of `quality_drop`, where it is not the default."""

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        metric, pairing = self.chosen(evidence), self.pairing(evidence)
        if not pairing.folds:
            yield self.unpaired(asked=bool(self.slices) or self.limit is not None)
            return
        declared = [cut(evidence.examples[name], pairing.tested, self.min_slice_n) for name in self.slices]
        if empty := [each.column for each in declared if set(each.labels) <= {RARE, MISSING}]:
            message = f"No value of {listed(empty)} has {self.min_slice_n} rows."
            yield self.finding(Verdict.NOT_CHECKED, message, subject=tuple(empty))
            declared = [each for each in declared if each.column not in empty]
        margin = pairing.margin(metric)
        default = round(max(self.overall_limit or 0, margin) + _EXTRA_MARGINS * margin, 12)
        limit = default if self.limit is None else self.limit
        room = _MOST_RESAMPLED if metric.resampled else _MOST_EXPLORED
        findings, lines, family = [], [], 0
        for cuts, exploratory in ((declared, False), (self._explore(evidence, pairing, room), True)):
            family += sum(len(each.labels) for each in cuts)
            drops = sorted(slice_drops(metric, pairing, cuts, family), key=lambda each: _rank(each, limit))
            if drops := [each for each in drops if not exploratory or each.drop.low is not None]:
                unsliced = {each.column: int(len(pairing.tested) - each.sizes.sum()) for each in cuts}
                findings.append(self._worst(metric, pairing, drops, exploratory, unsliced, default))
                lines += [_line(each, exploratory, limit) for each in drops[:_MOST_SHOWN]]
        yield from sorted(findings, key=lambda finding: finding.verdict is not Verdict.FAIL)
        if lines:
            yield Table(
                title="Slices",
                caption=f"The {'relative ' * metric.relative}drop by {metric.label}, worst first: "
                f"{len(lines)} of {family} slices. The bounds hold for all of a kind at once.",
                columns=("Column", "Slice", "Kind", "Rows", "Drop", "Low", "High", "Verdict"),
                rows=tuple(lines),
            )
        elif not empty:
            yield self.inapplicable(
                f"No column gives slices of {self.min_slice_n} rows to compare", self.limit
            )

    def _worst(
        self,
        metric: Metric,
        pairing: Pairing,
        drops: Sequence[SliceDrop],
        exploratory: bool,
        unsliced: dict[str, int],
        default: float,
    ) -> Finding:
        worst = drops[0]
        size = better_or_worse(worst.drop, share=metric.relative)
        left_out = [
            f"{count:,} by {column}" for column, count in unsliced.items() if count and not exploratory
        ]
        kind = "exploratory" if exploratory else "declared"
        finding = self.judged(
            worst.drop,
            self.limit,
            f"Of {len(drops)} {kind} slice{'s' * (len(drops) > 1)} the worst is "
            f"{worst.column}: {worst.label} ({worst.rows:,} rows). There, by {metric.label}, "
            f"{self.candidate} is {size}",
            default=default,
            required=not exploratory,
            share=metric.relative,
            noun=f"such {pairing.unit_noun}",
            subject=(worst.column, worst.label),
            details={"exploratory": exploratory, "slices": len(drops), "rows_in_no_slice": left_out},
        )
        finding = self.at_thresholds(finding, pairing) if metric.takes_labels else finding
        if not left_out:
            return finding
        unjudged = f"Rows in no slice of {self.min_slice_n} were not judged: {listed(left_out)}."
        return finding.model_copy(update={"message": f"{finding.message} {unjudged}"})

    def _explore(self, evidence: Evidence, pairing: Pairing, room: int) -> list[Cut]:
        """Gaps and categories, and quarters of the quantities that the answers follow most.

        The choice never looks at the labels, or the bounds would have to cover the slices passed over too.
        """
        rows, old, new = pairing.stacked
        sample = np.arange(0, len(rows), len(rows) // _ROWS_TO_RANK + 1)
        answers = np.column_stack([picked(old, sample), picked(new, sample)])
        looked_at = np.arange(len(answers))

        def importance(name: str) -> float:
            codes = (
                cut(evidence.examples[name].take(rows[sample]), looked_at, 2 * FEWEST_ROWS).codes.astype(
                    np.intp
                )
                + 1
            )
            sizes = np.maximum(np.bincount(codes), 1)
            return sum(float((np.bincount(codes, own - own.mean()) ** 2 / sizes).sum()) for own in answers.T)

        names = [
            name
            for name, kind in evidence.facts.features.items()
            if kind != "text" and name not in self.slices
        ]
        cuts, quantities = [], 0
        for name in sorted(names, key=importance, reverse=True):
            found = cut(evidence.examples[name], pairing.tested, self.min_slice_n)
            quantities += found.by_quantile
            if found.by_quantile and quantities > _MOST_QUANTITIES:
                found = found.only([part for part, label in enumerate(found.labels) if label == MISSING])
            parts = [
                part
                for part in np.argsort(-found.sizes, kind="stable")
                if found.sizes[part] < len(pairing.tested)
            ]
            if kept := parts[: min(room, _MOST_EXPLORED // 3)]:
                cuts.append(found.only(kept))
            if not (room := room - len(kept)):
                break
        return cuts


def _rank(each: SliceDrop, limit: float) -> tuple[int, float]:
    verdict = gap_verdict(each.drop, limit)
    harm = each.drop.low if verdict is Verdict.FAIL else each.drop.value
    return _URGENCY.index(verdict), np.inf if harm is None else -harm


def _line(each: SliceDrop, exploratory: bool, limit: float) -> tuple[str | float | None, ...]:
    kind, drop = "exploratory" if exploratory else "declared", each.drop
    return (
        each.column,
        each.label,
        kind,
        each.rows,
        drop.value,
        drop.low,
        drop.high,
        gap_verdict(drop, limit).value,
    )
