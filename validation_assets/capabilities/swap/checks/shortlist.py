from collections.abc import Iterator, Sequence

from validation_assets.capabilities.swap.checks.cost import cost_ratio, latency_of, memory_of
from validation_assets.checks.base import Output
from validation_assets.checks.paired import Limit, QualityCheck, pairing_of
from validation_assets.records.errors import listed
from validation_assets.records.evidence import Evidence, Fold
from validation_assets.records.exhibit import Table
from validation_assets.records.verdict import Verdict
from validation_assets.stats.gap import gap_interval, gap_verdict

_CHEAPER = 0.9


def _answers(folds: Sequence[Fold]) -> int:
    return sum(len(fold.rows) for fold in folds)


class Shortlist(QualityCheck):
    """Lists the backends that are a tenth faster or smaller than the incumbent and not measurably worse.

    It decides nothing. Name one of them as the candidate to put it through the other checks.
    """

    check: str = "shortlist"
    limit: Limit | None = None
    """The largest drop in quality, as for `quality_drop`."""

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        others = [name for name in evidence.backends if name != self.incumbent]
        if len(others) < 2 or self.incumbent not in evidence.backends:
            yield self.inapplicable("There are no further backends to choose from", None)
            return
        metric, whole = self.chosen(evidence), _answers(evidence.folds([self.incumbent]))
        lines, chosen = [], []
        for name in others:
            pairing = pairing_of(evidence, self.incumbent, name)
            drop = gap_interval(metric, pairing)
            margin = pairing.margin(metric)
            verdict = gap_verdict(drop, margin if self.limit is None else self.limit)
            ratios = [cost_ratio(evidence, self.incumbent, name, read) for read in (latency_of, memory_of)]
            gains = [
                word
                for word, ratio in zip(("faster", "smaller"), ratios, strict=True)
                if (ratio.high or 1) < _CHEAPER
            ]
            level = (
                verdict is Verdict.INCONCLUSIVE and drop.low is not None and drop.low <= 0 and not drop.reason
            )
            if fit := bool(gains) and _answers(pairing.folds) == whole and (verdict is Verdict.PASS or level):
                chosen.append(name)
            figures = drop.value, drop.low, drop.high, verdict.value, *(ratio.value for ratio in ratios)
            objection = "not shown to be as good" if gains else "not cheaper"
            lines.append((name, " and ".join(gains) if fit else objection, *figures))
        claim = f"faster or smaller than {self.incumbent} and not measurably worse by {metric.label}"
        yield self.finding(
            Verdict.PASS if chosen else Verdict.NOT_APPLICABLE,
            f"These are {claim}: {listed(chosen)}." if chosen else f"No backend was measured to be {claim}.",
            required=False,
            backend=None,
            subject=tuple(chosen),
        )
        yield Table(
            title="Cheaper alternatives",
            caption=f"Apart from the swap: could a backend do the work of {self.incumbent} for less? "
            f"A negative drop in {metric.label} is a gain.",
            columns=(
                "Backend",
                "Cheaper and no worse?",
                "Drop",
                "Low",
                "High",
                "Quality",
                "Latency ratio",
                "Memory ratio",
            ),
            rows=tuple(sorted(lines, key=lambda line: line[0] not in chosen)),
        )
