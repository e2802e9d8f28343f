import pytest

from validation_assets import audit
from validation_assets.store.run import Run

pytestmark = pytest.mark.e2e


def test_telco(real_data, tmp_path):
    result = audit(real_data / "Telco-Customer-Churn.csv", target="Churn", out=tmp_path)
    (case,) = result.cases
    facts = Run.open(case.run_dir).report.facts
    auc = {metric.backend: metric.value for metric in case.metrics if metric.metric == "auc"}
    assert auc == pytest.approx({"dummy": 0.5, "linear": 0.84, "histgb": 0.84, "lightgbm": 0.84}, abs=0.01)
    assert (result.exit_code, facts.features["TotalCharges"], list(facts.left_out)) == (
        0,
        "number",
        ["customerID"],
    )


@pytest.mark.parametrize(
    ("name", "arguments", "rows"),
    [
        ("titanic3.csv", {"target": "survived"}, 1309),
        ("parkinsons.csv", {"target": "status"}, 195),
        ("bank-additional.csv", {"target": "y"}, 4119),
        ("bike_hour.csv", {"target": "cnt", "time": "dteday"}, 17379),
    ],
)
def test_each_gives_a_complete_dossier(real_data, tmp_path, name, arguments, rows):
    (case,) = audit(real_data / name, out=tmp_path, **arguments).cases
    assert (case.complete, case.rows) == (True, rows)
    assert 10_000 < case.dossier.stat().st_size < 1_000_000
