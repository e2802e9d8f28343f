"""What a language model's answers take in tokens and in money."""

from collections.abc import Iterator
from typing import ClassVar

import pandas as pd

from validation_assets.checks.base import Output
from validation_assets.checks.paired import Positive, SwapCheck, shown, with_interval
from validation_assets.records.estimate import Estimate
from validation_assets.records.evidence import Evidence
from validation_assets.stats.means import mean_interval


class UsageCheck(SwapCheck):
    limit: Positive | None = None
    """The most that the candidate may take for one answer, on average."""

    columns: ClassVar[tuple[str, ...]]
    what: ClassVar[str]
    unknown: ClassVar[str]
    """Why it may not have been measured."""

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        new, old = (self._mean(evidence, name) for name in (self.candidate, self.incumbent))
        if new.value is None:
            why = f"The {self.what} of {self.candidate} is not known for every answer: {self.unknown}"
            yield self.inapplicable(why, self.limit)
            return
        beside = "" if old.value is None else f", against {shown(old.value)} for {self.incumbent}"
        said = f"The {self.what} of {self.candidate} is {with_interval(new)} an answer{beside}"
        yield self.judged(new, self.limit, said)

    def _mean(self, evidence: Evidence, backend: str) -> Estimate:
        calls = evidence.tables.get("outputs" if evidence.facts.task == "generation" else "calls")
        if calls is None:
            return Estimate(value=None)
        own: pd.DataFrame = calls[calls["backend"] == backend]
        used = own.reindex(columns=self.columns).sum(axis=1, skipna=False)
        # A call that was turned away has no count. Any other without one leaves the mean unknown.
        kept = used.notna() | ~own["status"].isin(["error", "refused"])
        rows = own.loc[kept, "row"].to_numpy()
        units = rows if evidence.groups is None else evidence.groups[rows]
        return mean_interval(
            used[kept].to_numpy(), units, estimand=f"mean {self.what} of an answer", level=evidence.level
        )


class TokensPerAnswer(UsageCheck):
    """Measures the tokens that a language model reads and writes for one answer, thinking included.

    A reasoning model may spend many times the incumbent's for the same answer. Shorten the prompt, or lower
    the model's effort.
    """

    check: str = "tokens_per_answer"

    columns = ("prompt_tokens", "completion_tokens")
    what = "number of tokens"
    unknown = "it is no language model, or its service reports none"


class CostPerAnswer(UsageCheck):
    """Measures what one answer of a language model costs, at its endpoint's `prices`.

    A model that is as good may still be too dear to serve. Shorten the prompt, or try a smaller model.
    """

    check: str = "cost_per_answer"

    columns = ("cost",)
    what = "cost"
    unknown = "it needs the endpoint's prices, and a service that reports tokens"
