from validation_assets.capabilities.truth.checks.trial_check import TrialCheck, such_as
from validation_assets.capabilities.truth.planted import Trial
from validation_assets.records.finding import Finding
from validation_assets.records.verdict import Verdict


class RowCount(TrialCheck):
    """Detects a training table that does not have exactly one row for each row of the entity table.

    Rows are matched by key, so lost rows cannot hide behind repeated ones. An inner join or a `dropna` loses
    entities without events or with gaps, and the model then never sees their kind. Use a left join.
    """

    check: str = "row_count_eq_n_entities"

    def judge(self, trial: Trial) -> Finding:
        kinds = {"Lost": trial.lost, "Repeated": trial.repeated, "Unknown": trial.unknown}
        faults = [f"{kind}: {rows.count:,} {such_as(rows)}." for kind, rows in kinds.items() if rows.count]
        message = " ".join(
            [f"The table has {trial.rows:,} rows for {trial.expected_rows:,} expected.", *faults]
        )
        details = {"expected": trial.expected_rows} | {
            kind.lower(): rows.count for kind, rows in kinds.items()
        }
        if trial.too_few:
            return self.no_table(message, **details).model_copy(update={"value": trial.rows})
        return self.finding(
            Verdict.FAIL if faults else Verdict.PASS, message, value=trial.rows, details=details
        )
