from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.linear_model import LogisticRegression

from tests.capabilities.rules.builders import domain, table
from tests.support import assay
from validation_assets import InputError, check_rules, run

RULES = domain({"a": "inc"}, y={"type": "CAT", "values": ["no", "yes"]})


@pytest.fixture
def loans(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = table(300)
    approved = frame.a + np.random.default_rng(1).normal(0, 0.5, 300) > 0.5
    for name, sign in {"free.txt": 0, "monotone.txt": 1}.items():
        settings = {"objective": "binary", "verbose": -1, "monotone_constraints": [sign, 0], "num_threads": 1}
        lightgbm.train(settings, lightgbm.Dataset(frame[["a", "b"]], approved), 10).save_model(name)
    frame = frame.assign(y=np.where(approved, "yes", "no"))
    frame.to_csv("loans.csv", index=False)
    frame.drop(columns="y").to_csv("inputs.csv", index=False)
    Path("domain.yaml").write_text(yaml.safe_dump(RULES))
    return frame


def rules(capsys, model, *more, data="loans.csv"):
    return assay(capsys, "rules", "domain.yaml", "--model", model, "--data", data, "--json", *more)


def only(called):
    (case,) = called.json["cases"]
    return case, next(finding for finding in case["findings"] if finding["check"] == "rule_holds")


@pytest.mark.e2e
def test_a_fault_is_found_then_replayed_against_the_mended_model(loans, capsys):
    broken = rules(capsys, "free.txt", "--searcher", "pso", "--param", "c_1=1.5", "--seed-size", "50")
    assert (broken.code, only(broken)[1]["details"]["starting_rows"]) == (1, 50)
    stored = pd.read_csv(
        Path(only(broken)[0]["run_dir"], "exports", "counterexamples.csv"), float_precision="round_trip"
    )
    answers = lightgbm.Booster(model_file="free.txt").predict(stored[["after.a", "before.b"]].to_numpy())
    assert (answers == stored["answer_after"]).all()

    mended = rules(capsys, "monotone.txt", data="inputs.csv")
    case, finding = only(mended)
    assert (mended.code, case["metrics"], finding["details"]["mispredicted"]) == (0, [], None)
    assert (finding["details"]["status"], finding["details"]["still_violating"]) == ("proved", 0)
    assert finding["details"]["replayed"] == finding["details"]["stored"] > 0
    again, _ = only(rules(capsys, "monotone.txt", data="inputs.csv"))
    assert (again["run_id"], again["extra_cells"][0]["reused"]) == (case["run_id"], True)
    rebuilt, _ = only(assay(capsys, "report", case["run_dir"], "--out", "elsewhere", "--json"))
    assert rebuilt["findings"] == case["findings"]


@pytest.mark.e2e
def test_a_total_follows_the_model_to_another_path_but_not_to_another_positive_class(loans, capsys):
    def runs(model, *more):
        return only(rules(capsys, model, "--seed-size", "5", *more))[1]["details"].get("total_runs", 1)

    Path("moved.txt").write_bytes(Path("free.txt").read_bytes())
    labels = ("--classes", "no,yes")
    assert runs("free.txt", *labels) == 1
    assert runs("moved.txt", *labels, "--seed", "1") == 2
    assert runs("moved.txt", *labels, "--positive", "no") == 1


def test_bad_input_exits_2_and_writes_nothing(loans, capsys):
    loans.drop(columns="b").to_csv("short.csv", index=False)
    assert "needs columns" in rules(capsys, "free.txt", data="short.csv").err
    assert "Add --searcher" in rules(capsys, "free.txt", "--param", "c_1=1").err
    Path("domain.yaml").write_text(
        yaml.safe_dump(RULES | {"constraints": {"c": {"formula": "open('written', 'w')"}}})
    )
    assert rules(capsys, "free.txt").code == 2
    assert not Path("written").exists()
    assert not Path("assay-evidence").exists()


def test_a_model_in_memory_leaves_nothing_behind(loans):
    before = set(Path().iterdir())
    model = LogisticRegression().fit(loans[["a", "b"]], loans.y.map({"yes": "no", "no": "yes"}))
    result = check_rules(model, RULES, loans[loans.y == "yes"], seed_size=10)
    assert (result.verdict, result.findings[-1].value, result.cases[0].run_dir) == ("FAIL", 1, None)
    assert set(Path().iterdir()) == before
    with pytest.raises(InputError, match="not a model"):
        check_rules(object(), RULES, loans)


def test_a_case_puts_its_rules_to_every_backend_but_the_constant(loans):
    monotone = {"backend": "lightgbm", "name": "monotone", "params": {"monotone_constraints": {"a": 1}}}
    case = {"data": {"file": "loans.csv", "target": "y"}, "split": {"cv": "2x1"}, "default_checks": False}
    Path("case.yaml").write_text(
        yaml.safe_dump(case | {"backends": ["dummy", "lightgbm", monotone], "rules": "domain.yaml"})
    )
    result = run(".")
    findings = [each for each in result.findings if each.check == "rule_holds"]
    verdicts = {each.backend: each.verdict for each in findings}
    assert all("Only 1 of 2 fits was searched" in each.message for each in findings[1:])
    searched = pd.read_parquet(Path(result.cases[0].run_dir, "evidence", "rule_runs.parquet"))
    assert set(searched["framework"]) == {f"lightgbm {lightgbm.__version__}"}
    assert verdicts == {"dummy": "NOT_APPLICABLE", "lightgbm": "FAIL", "monotone": "PASS"}
