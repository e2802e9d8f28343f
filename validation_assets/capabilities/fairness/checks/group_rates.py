from collections.abc import Iterator, Sequence

from validation_assets.capabilities.fairness.checks.base import OneModelCheck, obstacle_to
from validation_assets.checks.base import Output
from validation_assets.checks.paired import pairing_of, shown, with_interval
from validation_assets.checks.thresholds import stating_thresholds, threshold_phrase
from validation_assets.records.decision import are_probabilities
from validation_assets.records.errors import listed
from validation_assets.records.estimate import Estimate
from validation_assets.records.evidence import Evidence
from validation_assets.records.exhibit import Plot, Series, Table
from validation_assets.records.finding import Finding
from validation_assets.records.verdict import Verdict
from validation_assets.stats.group_rates import RATES, Treatment, shared_level

_FIGURES = (*RATES, "calibration_gap")
_MOST_PLOTTED = 12

Figures = list[dict[str, Estimate]]
"""For each group, by the figure's name."""


class GroupRates(OneModelCheck):
    """Shows each protected group's rate of favourable decisions, its two error rates and its calibration.

    A model's intervals in one table hold all at once. It decides nothing: the other fairness checks do.
    """

    check: str = "group_rates"

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        favourable = self.favourable_in(evidence.facts.classes)[0]
        decision, by_backend = evidence.facts.classes[favourable], []
        if not (backends := self.judged_backends(evidence)):
            yield self.finding(Verdict.NOT_CHECKED, "No model was fitted.", required=False)
        for backend in backends:
            alone = pairing_of(evidence, backend, backend)
            if why := obstacle_to(evidence, alone):
                message = f"The rates of {backend} by group are unknown: {why}."
                yield self.finding(
                    Verdict.NOT_CHECKED, message, required=False, backend=backend, subject=self.groups
                )
            else:
                by_backend.append(self.treatments(evidence, alone, favourable))
        for treatments in zip(*by_backend, strict=True):
            measured = [(each, figures_of(each)) for each in treatments]
            yield from (self._summary(each, figures, decision) for each, figures in measured)
            groups = treatments[0].groups
            if len(groups.columns) == 1 and len(groups.labels) <= _MOST_PLOTTED:
                yield _plot(measured, decision)
            yield self._table(measured, decision)

    def _summary(self, treatment: Treatment, figures: Figures, decision: str) -> Finding:
        groups, pairing = treatment.groups, treatment.pairing
        named = dict(zip(groups.labels, figures, strict=True))
        rates = sorted(
            (rate, at) for at, own in named.items() if (rate := own["favourable"].value) is not None
        )
        least, most = (f"{shown(rate, share=True)} ({label})" for rate, label in (rates[0], rates[-1]))
        message = f'By {groups.name}, {pairing.candidate} decides "{decision}" for {least} to {most}.'
        if small := [label for label, own in named.items() if own["favourable"].reason]:
            message += f" Too small to judge, and so undecided: {listed(small)}."
        ends = {"value", "low", "high", "units"}
        lines = [
            {"group": label, "rows": rows}
            | {name: each.model_dump(include=ends) for name, each in own.items()}
            for (label, own), rows in zip(named.items(), treatment.sizes, strict=True)
        ]
        finding = self.finding(
            Verdict.NOT_CHECKED,
            message,
            required=False,
            backend=pairing.candidate,
            subject=groups.columns,
            value=rates[-1][0] - rates[0][0],
            details={"favourable": decision, "groups": lines, "undecided": small},
        )
        return stating_thresholds(finding, pairing.folds, [pairing.candidate])

    def _table(self, measured: Sequence[tuple[Treatment, Figures]], decision: str) -> Table:
        groups = measured[0][0].groups
        decided = "; ".join(
            f"{own.candidate} decides {threshold_phrase(own.folds, [own.candidate])}"
            for own in (treatment.pairing for treatment, _ in measured)
        )
        unnamed = " No favourable class is named, so this is the positive one." * (self.favourable is None)
        return Table(
            title=f"Rates by {groups.name}",
            caption=f'The favourable decision is "{decision}".{unnamed} Wrongly refused is a share of those '
            f'whose outcome was "{decision}", and wrongly favoured of the rest. The calibration gap is the '
            f"mean probability less the share of that outcome. Each model's intervals hold all at once; "
            f"{decided}.",
            columns=("Group", "Model", "Rows", *(name.replace("_", " ").capitalize() for name in _FIGURES)),
            rows=tuple(
                (label, each.pairing.candidate, each.sizes[at], *map(_cell, figures[at].values()))
                for at, label in enumerate(groups.labels)
                for each, figures in measured
            ),
        )


def figures_of(treatment: Treatment) -> Figures:
    pairing, count = treatment.pairing, len(treatment.groups.labels)
    level = shared_level(count * len(_FIGURES))
    columns = [[own.rate(level) for own in treatment.rates(name)] for name in RATES]
    if pairing.folds[0].rule(pairing.candidate).source != "labels" and are_probabilities(pairing.stacked[2]):
        columns.append(treatment.calibration(level))
    else:
        columns.append([Estimate(value=None)] * count)
    return [dict(zip(_FIGURES, line, strict=True)) for line in zip(*columns, strict=True)]


def _cell(found: Estimate) -> str:
    if found.value is None:
        return "undecided: no rows" if found.reason else "no probabilities"
    return with_interval(found, share=True) + ", undecided" * bool(found.reason)


def _plot(measured: Sequence[tuple[Treatment, Figures]], decision: str) -> Plot:
    groups = measured[0][0].groups
    step = min(0.12, 0.6 / len(measured))  # Side by side, so that no interval hides another.
    series = [
        Series(
            name=treatment.pairing.candidate,
            x=tuple(at + step * (turn - (len(measured) - 1) / 2) for at in range(1, len(figures) + 1)),
            y=tuple(own["favourable"].value for own in figures),
            low=tuple(own["favourable"].low for own in figures),
            high=tuple(own["favourable"].high for own in figures),
            style="points",
        )
        for turn, (treatment, figures) in enumerate(measured)
    ]
    return Plot(
        title=f"Favourable decisions by {groups.name}",
        caption=f"From the left: {'; '.join(groups.labels)}.",
        x_names=tuple(groups.labels),
        x_label=groups.name,
        y_label=f'Share decided "{decision}"',
        series=tuple(series),
    )
