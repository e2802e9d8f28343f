import numpy as np
import pandas as pd
import pytest

from tests.capabilities.monitor.streams import date, found, log, people, since, true_score, watch
from validation_assets import audit
from validation_assets.cli.terminal import print_result

FAULTS = {
    "new unit": ("income", "rescaled", lambda column: column * 1000),
    "smaller unit": ("visits", "rescaled", lambda column: column / 60),
    "sentinel": ("age", "out_of_range", lambda column: column.where(column.index % 10 > 0, -999)),
    "recoded": ("plan", "new_categories", lambda column: column.replace("pro", "PRO")),
    "gaps": ("visits", "gaps", lambda column: column.where(column.index % 3 > 0)),
    "lost": ("plan", "gaps", lambda column: column.where(column.index < 0)),
    "constant": ("age", "constant", lambda column: column * 0 + 45),
    "retyped": ("age", "retyped", lambda column: column.map("about {}".format)),
    "no probability": ("score", "retyped", lambda column: column * 100),
    "recoded label": ("churned", "unknown_labels", lambda column: column + 2),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_named_alone_in_its_first_period(tmp_path, fault):
    column, kind, spoil = FAULTS[fault]
    table = log(4)
    table[column] = table[column].where(~since(table, 2), spoil(table[column]))
    if column == "income":
        table["score"] = true_score(table) * ~since(table, 2)
    finding = found(watch(tmp_path, table), "feed_intact")
    assert (finding.verdict, finding.family, finding.subject) == ("FAIL", "monitor", (column,))
    assert (finding.details["first_period"], finding.details["faults"]) == (date(2), {column: kind})


def test_a_result_leads_with_the_cause_and_says_whose_metrics_it_shows(tmp_path, capsys):
    table = log(6)
    table.loc[since(table, 2), "income"] *= 1000
    table.loc[since(table, 2), "score"] = 0.02 + table["score"] / 100
    print_result(result := watch(tmp_path, table))
    said = " ".join(capsys.readouterr().out.split())
    assert said.index("FAIL feed_intact") < said.index("FAIL quality_holds")
    assert "e+0" not in said and "log loss is worse than the reference's" in said
    assert all("on the reference" in text for text in (said, repr(result), result._repr_html_()))


def test_a_repair_ends_the_alarm_and_the_calendar_raises_none(tmp_path):
    table, reference = log(8), people(3000)
    table.loc[since(table, 2) & ~since(table, 4), "income"] *= 1000
    table = table.assign(weekday=table["at"].dt.day_name(), year=2024, weather=table["at"].dt.day)
    days = pd.Series(pd.date_range("2023-01-01", periods=3000, freq="h"))
    reference = reference.assign(weekday=days.dt.day_name(), year=2023, weather=days.dt.day)
    finding = found(watch(tmp_path, table, reference), "feed_intact")
    assert finding.verdict == "PASS"
    assert finding.details["alarms"] == [{"subject": "income", "first_period": date(2), "ended": date(4)}]


@pytest.mark.parametrize(("as_of", "verdict"), [(20, "PASS"), (25, "FAIL")])
def test_weekends_are_no_silence_but_a_stopped_log_is(tmp_path, as_of, verdict):
    table = log(19, 60)
    finding = found(watch(tmp_path, table[table["at"].dt.dayofweek < 5], as_of=date(as_of)), "feed_intact")
    assert (finding.verdict, finding.subject) == (verdict, ("at",) * (verdict == "FAIL"))


def test_in_a_test_file_or_beside_a_reference_it_is_a_suspicion_that_a_review_settles(tmp_path):
    train, test = (people(400, seed).drop(columns="score").assign(month=seed + 1) for seed in (0, 1))
    broken = test.assign(income=test["income"] * 1000, plan=test["plan"].str.upper())
    given = {"target": "churned", "backends": ["dummy"], "out": tmp_path}
    finding = found(audit(train, test=broken, **given), "feed_intact")
    assert (finding.verdict, finding.required, finding.subject) == ("INCONCLUSIVE", True, ("income", "plan"))
    review = {"reviewed": [{"columns": ["income", "plan"], "reason": "Known."}]}
    settled = found(audit(broken, reference=train, cv="holdout", settings=review, **given), "feed_intact")
    assert (settled.verdict, settled.subject) == ("PASS", ("income", "plan"))
    assert found(audit(train, cv="holdout", **given), "feed_intact").verdict == "NOT_APPLICABLE"


def test_a_saved_model_s_table_is_checked_against_its_reference(tmp_path):
    table, given = people(600, 1).drop(columns="score"), {"target": "churned", "out": tmp_path}
    given |= {"models": {"production": true_score}, "reference": people(900).drop(columns="churned")}
    assert found(audit(table, **given), "feed_intact").verdict == "PASS"
    broken = table.assign(income=table["income"] * 1000, plan=table["plan"].factorize()[0])
    result = audit(broken, **given)
    assert result.verdict != "PASS"
    assert found(result, "feed_intact").details["faults"] == {"income": "rescaled", "plan": "retyped"}


def test_shift_explains_and_blocks_only_by_a_limit(tmp_path):
    table = log(6)
    table["age"] = np.where(
        since(table, 3), np.maximum(table["age"], table["age"][::-1].values), table["age"]
    )
    shown = found(watch(tmp_path, table), "shift")
    assert (shown.verdict, shown.required, shown.subject) == ("NOT_CHECKED", False, ("age",))
    assert shown.details["effects"]["age"] > 0.1
    for limit, verdict in ((0.03, "FAIL"), (0.5, "PASS")):
        assert found(watch(tmp_path, table, thresholds={"max_shift": limit}), "shift").verdict == verdict
