"""Predictions, production logs, and the settings of a decision."""

import re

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
    expected = ["0.3", *(f"{share:.1%}" for share in shares), alarms.sum(), misses.sum(), f"{cost:.3g}"]
    assert last_column(page) == list(map(str, expected))


def last_column(page):
    grid = page.text.partition('id="effect"')[2].partition("<tbody>")[2].partition("</tbody>")[0]
    cells = (row.rpartition("<td")[2].partition(">")[2] for row in grid.split("</tr>")[:-1])
    return [" ".join(re.sub("<[^>]+>", " ", cell).split()) for cell in cells]


def test_a_table_gets_its_view_from_a_quick_fit_at_the_threshold_that_costs_imply(client):
    fields = {"target": "label", "false_positive": "1", "false_negative": "3"}
    shown = words(client.get(f"{upload(client, small_table()).url.path}/configure", params=fields))
    assert "one quick linear fit" in shown and "Threshold 0.25 from the costs" in shown


def test_the_quick_fit_is_cut_where_the_candidate_is(client):
    fields = {"target": "label", "backends": "weak", "incumbent": "dummy", "candidate": "weak"}
    fields |= {"threshold": "0.2", "incumbent_threshold": "0.7"}
    page = client.get(f"{upload(client, small_table()).url.path}/configure", params=fields)
    assert last_column(page)[0] == "0.2"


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


def test_a_model_is_not_compared_with_itself_unless_its_threshold_changes(client, store):
    table = scored().assign(new=scored(noise=3)["prediction"])
    fields = {f"{side}_table": key_of(client, table, f"{side}.csv") for side in ("incumbent", "candidate")}
    assert "Both sides hold the same" in words(client.get("/predictions", params=fields))
    for more in ({}, {"threshold": "0.3"}, {"threshold": "0.3", "incumbent_threshold": "0.3"}):
        refused = client.post("/predictions/configure", data=fields | more)
        assert "a PASS would mean nothing" in words(refused) and not (store / "experiments").exists()
    for more in ({"incumbent_threshold": "0.3"}, {"prediction": "prediction", "candidate_prediction": "new"}):
        assert client.get("/predictions/configure", params=fields | more).status_code == 200


def test_each_column_that_was_not_found_is_asked_for_at_its_field(client):
    table = scored().rename(columns={"id": "loan", "y": "bad", "prediction": "pd"})
    fields = dict.fromkeys(("incumbent_table", "candidate_table"), key_of(client, table, "own.csv"))
    page = client.get("/predictions", params=fields)
    assert set(mistakes(page)) == {"id", "target", "prediction"} and "is not a column" not in words(page)


@pytest.mark.parametrize(
    ("fields", "field", "message"),
    [
        ({"primary": "expected_cost"}, "false_positive", "needs both costs"),
        ({"primary": "rmse"}, "primary", "not a metric of a binary task"),
        ({"incumbent_threshold": "20", "threshold": "0.2"}, "incumbent_threshold", "write 0.2"),
        ({"false_positive": "1", "false_negative": "sex"}, "false_negative", "not a finite number"),
        ({"id": "amount"}, "id", "repeated"),
        ({"target": "y", "prediction": "y"}, "prediction", "is the “Target” already"),
    ],
)
def test_a_mistake_about_predictions_stands_at_its_field_alone(client, pair, fields, field, message):
    found = mistakes(client.get("/predictions/configure", params=pair | fields))
    assert list(found) == [field] and message in found[field]


@pytest.fixture
def log(client):
    tables = {"reference_table": scored(), "production_table": logged()}
    fields = {field: key_of(client, table, f"{field}.csv") for field, table in tables.items()}
    return fields | {"target": "y", "prediction": "prediction", "time": "day", "period": "week"}


def test_a_log_is_not_its_own_reference(client, log):
    page = client.get("/log/configure", params=log | {"reference_table": key_of(client, logged(), "r.csv")})
    assert "the reference again" in mistakes(page)["production_table"]


def test_a_log_needs_dates(client, log):
    assert "holds numbers" in mistakes(client.get("/log", params=log | {"time": "amount"}))["time"]


def test_a_log_of_scores_reaches_the_step_where_its_metric_is_chosen(client, log):
    fields = log | {"prediction": "risk"}
    assert "choose AUC" in mistakes(client.get("/log/configure", params=fields))["primary"]
    page = client.get("/log/configure", params=fields | {"primary": "auc", "threshold": "-1"})
    assert last_column(page)[0] == "-1" and "Slide the threshold" not in page.text


def test_a_log_takes_no_model_and_no_path(client, log):
    case = shown_case(client.get("/log/configure", params=log | {"model": "m.pkl", "labels": "l.csv"}))
    assert set(case["data"]) == {"reference", "production", "target", "prediction", "time", "period"}
    assert (
        "no longer in the store"
        in mistakes(client.get("/log", params=log | {"reference_table": "../r.csv"}))["reference_table"]
    )
