"""A part of the case file that asks for checks, and for the probes that feed them."""

from collections.abc import Sequence
from typing import ClassVar

import pandas as pd

from validation_assets.checks.base import Check
from validation_assets.records.attempts import Attempt
from validation_assets.records.dataset import Dataset
from validation_assets.records.evidence import DecisionPolicy, Evidence
from validation_assets.records.model import Model
from validation_assets.records.probe import Probe
from validation_assets.records.storage import Storage, WorkCache
from validation_assets.records.verdict import Verdict


class Section(Model):
    works_in_blocks: ClassVar[bool] = False
    """Its checks take rows beyond memory, since they make no array as long but through `long_arrays`."""

    def checks(self) -> Sequence[Check]:
        return ()

    def probes(self) -> Sequence[Probe]:
        return ()

    def stored_evidence(self, store: Storage) -> dict[str, pd.DataFrame]:
        """Evidence tables that are kept in the store between runs, such as people's grades."""
        return {}

    def summarise(self, evidence: Evidence, cache: WorkCache) -> Evidence:
        """With summaries of data that is too long to load. Only for a case that brings its predictions."""
        return evidence

    def backends_named(self) -> Sequence[str]:
        """Backends that the case must have."""
        return ()

    def validate_against(self, dataset: Dataset) -> None:
        """Raise `InputError` for settings that do not fit the data. Called before anything runs."""

    def attempt(self) -> Attempt | None:
        """The backend that it tries as a candidate, which wears out the test rows."""
        return None

    def primary_metric(self) -> str | None:
        """The metric that decides, if the section chooses one."""
        return None

    def metrics_named(self) -> Sequence[str]:
        """Metrics that the result must hold, beside those that every case of its task gets."""
        return list(filter(None, [self.primary_metric()]))

    def decision_policy(self) -> DecisionPolicy | None:
        """The thresholds and costs of the case, if the section sets them."""
        return None

    def answer(self, verdict: Verdict) -> str:
        """What the verdict of the whole case means for the question that the section asks."""
        return ""
