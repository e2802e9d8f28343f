"""Predictions, production logs, and the settings of a decision."""

import numpy as np
import pytest

from tests.support import small_table
from tests.workbench.support import key_of, logged, mistakes, scored, shown_case, upload, words

COSTS = {"false_positive": "300", "false_negative": "amount"}


@pytest.fixture
def pair(client):
    tables = {"incumbent_table": scored(noise=1), "candidate_table": scored()}
    return {field: key_of(client, table, f"{field}.csv") for field, table in tables.items()}


def test_the_fields_of_a_decision_make_its_sections(client, pair):
    fields = COSTS | {"threshold": "0.3", "incumbent_threshold": "0.5", "weight": "amount"}
    fields |= {"floor_metric": "log_loss", "floor": "0.6", "floor_slices": "sex"}
    fields |= {"protected": "sex", "favourable": "0", "min_selection_ratio": "0.8"}
    case = shown_case(client.get("/predictions/configure", params=pair | fields))
    costs = {"false_positive": 300, "false_negative": "amount"}
    assert case["decision"] == {"threshold": {"incumbent": 0.5, "candidate": 0.3}, "costs": costs}
    assert case["require"] == {"log_loss": {"at_most": 0.6, "slices": ["sex"]}}
    assert case["fairness"] == {"groups": ["sex"], "favourable": "0", "min_selection_ratio": 0.8}
    assert case["weight"] == "amount"


@pytest.mark.parametrize("weight", ["", "amount"])
def test_the_view_of_a_threshold_counts_what_it_does(client, pair, weight):
    page = client.get("/predictions/configure", params=pair | COSTS | {"threshold": "0.3", "weight": weight})
    rows = scored()
    flagged, positive = rows["prediction"] >= 0.3, rows["y"] == 1
    weights = rows["amount"] if weight else np.ones(len(rows))
    shares = [
        np.average(part[whole], weights=weights[whole])
        for part, whole in ((flagged, rows["id"] >= 0), (flagged, positive), (positive, flagged))
    ]
    alarms, misses = flagged & ~positive, ~flagged & positive
    cost = np.average(300 * alarms + rows["amount"] * misses, weights=weights)
    percents = " ".join(f"{share:.1%}" for share in shares)
    expected = f"candidate at 0.3 {percents} {alarms.sum()} {misses.sum()} {cost:.3g}"
    assert expected in words(page)


def test_a_table_gets_its_view_from_a_quick_fit_at_the_threshold_that_costs_imply(client):
    fields = {"target": "label", "false_positive": "1", "false_negative": "3"}
    shown = words(client.get(f"{upload(client, small_table()).url.path}/configure", params=fields))
    assert "one quick linear fit" in shown and "linear at 0.25, from the costs" in shown


def test_a_threshold_that_no_longer_applies_is_shown_to_be_cleared(client):
    page = client.get("/datasets/example.diabetes/configure", params={"target": "target", "threshold": "0.2"})
    assert "are for classes" in mistakes(page)["threshold"]


def test_both_predictions_may_be_columns_of_one_file(client):
    table = (
        scored().rename(columns={"prediction": "new", "y": "bad"}).assign(old=scored(noise=1)["prediction"])
    )
    fields = dict.fromkeys(("incumbent_table", "candidate_table"), key_of(client, table, "both.csv"))
    fields |= {"target": "bad", "prediction": "old", "candidate_prediction": "new"}
    assert shown_case(client.get("/predictions/configure", params=fields))["data"]["columns"] == {
        "y": "bad",
        "prediction": ["old", "new"],
    }


def test_a_log_takes_no_model_and_no_path(client):
    fields = {
        "reference_table": key_of(client, scored(), "r.csv"),
        "production_table": key_of(client, logged(), "p.csv"),
    }
    fields |= {"target": "y", "prediction": "prediction", "time": "day", "period": "week"}
    case = shown_case(client.get("/log/configure", params=fields | {"model": "m.pkl", "labels": "l.csv"}))
    assert set(case["data"]) == {"reference", "production", "target", "prediction", "time", "period"}
    assert (
        "no longer in the store"
        in mistakes(client.get("/log", params=fields | {"reference_table": "../r.csv"}))["reference_table"]
    )
