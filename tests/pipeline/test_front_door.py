"""Ways in which a command could end with a code that is not its verdict, or leave something behind."""

import json
import signal
import subprocess
import sys
import time

import pandas as pd
import pytest

from tests.support import assay, small_table
from validation_assets import audit
from validation_assets.api.audit import case_yaml
from validation_assets.case.pack import load_cases
from validation_assets.case.translate import build_case
from validation_assets.cli.options import comma_list
from validation_assets.records.errors import InputError
from validation_assets.records.hashing import table_hash
from validation_assets.store.run import manifest_text, run_id_of


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    small_table().to_csv("table.csv", index=False)
    return tmp_path


def write_case(folder, estimator):
    backend = {"backend": "sklearn", "estimator": estimator}
    case = {"data": {"file": "table.csv", "target": "label"}, "backends": [backend]}
    (folder / "case.yaml").write_text(json.dumps(case))


@pytest.mark.parametrize("verb", ["run", "lint"])
def test_a_module_that_exits_on_import_is_no_pass(here, capsys, verb):
    (here / "exits_at_once.py").write_text("import sys\nsys.exit(0)\n")
    write_case(here, "exits_at_once:Model")
    ended = assay(capsys, verb, "case.yaml")
    assert (ended.code, "sys.exit(0)" in ended.err) == (2, True)


@pytest.mark.parametrize("ending", [SystemExit(0), EOFError()])
def test_nothing_else_sets_the_exit_code(monkeypatch, capsys, ending):
    def end(*_, **__):
        raise ending

    monkeypatch.setattr("validation_assets.api.audit.launch", end)
    assert assay(capsys, "audit", "table.csv", "--target", "label").code == 4


@pytest.mark.e2e
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_is_no_fail(here, stop):
    (here / "slow.py").write_text(
        "import time\nclass Model:\n"
        "    def fit(self, *_):\n        open('started', 'w')\n        time.sleep(600)\n"
    )
    write_case(here, "slow:Model")
    with subprocess.Popen(
        [sys.executable, "-m", "validation_assets", "run", "case.yaml", "--json"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as command:
        while not (here / "started").exists() and command.poll() is None:
            time.sleep(0.1)
        command.send_signal(stop)
        out, err = command.communicate(timeout=120)
    assert (command.returncode, out) == (130, "")
    assert "Interrupted" in err and "Traceback" not in err
    assert not (here / "assay-evidence" / "runs").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (
            ["audit", "table.csv", "--target", "label", "--save-case", "table.csv/case.yaml"],
            "cannot be written",
        ),
        (["audit", "table.csv", "--target", "label", "--seeds", ""], "seeds: cannot be empty."),
        (["audit", "~nobody-at-all/table.csv", "--target", "label"], "cannot be read"),
        (["audit", "table.csv", "--target", "label", "--out", "feature%2Fx"], "set DAGSTER_HOME"),
        (["new", "table.csv/pack"], "Cannot create"),
    ],
)
def test_bad_arguments_exit_2_before_any_work(here, capsys, arguments, message):
    ended = assay(capsys, *arguments)
    assert (ended.code, list(here.iterdir())) == (2, [here / "table.csv"])
    assert message in ended.err


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (small_table().to_numpy(), "must be a pandas DataFrame"),
        (small_table()[["a", "b"]], "not a column of the table."),
    ],
)
def test_a_bad_table_in_memory_leaves_nothing(here, table, message):
    with pytest.raises(InputError, match=message):
        audit(table, target="label", out="new/store")
    assert list(here.iterdir()) == [here / "table.csv"]


@pytest.mark.parametrize(
    ("own", "dropped", "categorical"),
    [
        ({"drop": ["b"]}, ("leak", "b"), ("zip",)),
        ({"drop": "zip", "categorical": ["a"]}, ("leak", "zip"), ("a",)),
        ({"keep": ["leak"]}, (), ("zip",)),
    ],
)
def test_arguments_add_to_what_a_dataset_folder_leaves_out(here, own, dropped, categorical):
    described = {"file": "table.csv", "target": "label", "task": "classification", "time_column": "t"}
    described |= {"drop_columns": ["leak"], "categorical_columns": ["zip"], "purge_gap": 5}
    (here / "dataset.json").write_text(json.dumps(described))
    case = build_case({"name": "c", "data": {"file": here} | own, "split": {"by": "random"}})
    assert (case.data.drop, case.data.categorical, case.split.purge_gap) == (dropped, categorical, 0)


def test_verify_notices_a_linked_folder(here, capsys):
    (here / "run").mkdir()
    (here / "run" / "manifest.json").write_text(manifest_text(run_id_of({}), {}))
    (here / "run" / "models").symlink_to(here)
    ended = assay(capsys, "verify", "run")
    assert (ended.code, "models was added" in ended.out) == (1, True)


def test_names_may_come_a_line_each():
    assert comma_list('a\nb, "km, total"\n') == ["a", "b", "km, total"]


def test_a_gap_is_not_hashed_as_the_word_none():
    assert table_hash(pd.DataFrame({"a": ["x", None]}, dtype=object)) != table_hash(
        pd.DataFrame({"a": ["x", "None"]}, dtype=object)
    )


@pytest.mark.parametrize(
    "settings",
    [
        {
            "data": {
                "file": "table.csv",
                "target": "1e3",
                "positive": "no",
                "drop": ["1.10", "007", "null", "~", "😀"],
            }
        },
        {"data": {"file": "table.csv", "target": "y", "group": {"column": "a: b", "pattern": r"(\d+)_#"}}},
        {"data": {"file": "table.csv", "test_file": "test.csv", "target": "y", "read": {"separator": "\t"}}},
        {"data": {"file": "table.csv", "target": "y", "time": "t"}, "split": {"purge_gap": 3}},
        {"data": {"file": "described"}},
        {"backends": ["dummy", {"backend": "linear", "name": "1e5", "params": {"C": 1e-05, "tol": 1e22}}]},
        {"swap": {"incumbent": "linear", "candidate": "histgb", "thresholds": {"max_ece_increase": 0.02}}},
    ],
)
def test_a_saved_case_reads_back_the_same(here, settings):
    (here / "described").mkdir()
    (here / "described" / "dataset.json").write_text('{"file": "t.csv", "target": "y", "task": "regression"}')
    case = build_case({"name": "c", "data": {"file": "table.csv", "target": "label"}} | settings)
    text = case_yaml(case, here / "described")
    (here / "described" / "c.yaml").write_text(text, encoding="utf-8")
    (again,) = load_cases(["described/c.yaml"]).or_raise()
    assert again.model_dump(exclude={"pack"}) == case.model_dump(exclude={"pack"})
    assert again.all_checks() == case.all_checks()
    assert str(here) not in text
