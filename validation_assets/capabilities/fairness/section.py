"""The checks that a case's `fairness` asks for."""

from collections.abc import Sequence

from validation_assets.capabilities.fairness.checks.disparity import EqualizedOddsGap, SelectionRatio
from validation_assets.capabilities.fairness.checks.group_harm import GroupHarm
from validation_assets.capabilities.fairness.checks.group_rates import GroupRates
from validation_assets.checks.base import Check
from validation_assets.checks.fairness import Fairness, Protected
from validation_assets.checks.section import Section
from validation_assets.records.dataset import Dataset


class FairTreatment(Section):
    settings: Fairness
    pair: tuple[str, str] | None = None
    """A swap's incumbent and candidate."""

    def checks(self) -> Sequence[Check]:
        own = self.settings
        who = own.model_dump(include=set(Protected.model_fields))
        bound = self.pair[1:] if self.pair else ()
        checks: list[Check] = [
            SelectionRatio(**who, backends=bound, limit=own.min_selection_ratio),
            EqualizedOddsGap(**who, backends=bound, limit=own.max_equalized_odds_gap),
            GroupRates(**who, backends=self.pair or ()),
        ]
        if not self.pair:
            return checks
        return [GroupHarm(**who, incumbent=self.pair[0], candidate=self.pair[1], limit=own.max_harm), *checks]

    def validate_against(self, dataset: Dataset) -> None:
        self.settings.refuse_unfit(dataset.facts, dataset.examples)
