import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn.metrics import log_loss

from tests.stats.builders import binary, noisy
from validation_assets import InputError, compare, run
from validation_assets.cli.main import main

ROWS = 1500
Y, LOGIT = binary(ROWS)
OLD = pd.DataFrame(
    {"id": np.arange(ROWS), "y": Y, "prediction": noisy(LOGIT, 0.2, 1), "site": np.arange(ROWS) % 3}
)
NEW = OLD.assign(prediction=noisy(LOGIT, 0.2, 2))


def quality(old, new, **options):
    return next(each for each in compare(old, new, **options).findings if each.check == "quality_drop")


def assay(capsys, *arguments):
    with pytest.raises(SystemExit) as ended:
        main([str(each) for each in arguments])
    printed = capsys.readouterr()
    return ended.value.code, printed.out or printed.err


@pytest.mark.parametrize(
    ("old", "new", "low", "high", "code"),
    [
        ("wfns", "s100b", 0.0104061770, 0.1742144192, 1),
        ("ndka", "wfns", -0.3600405635, -0.0634011709, 0),
        ("ndka", "s100b", -0.2876917446, 0.0488706064, 3),
    ],
)
def test_the_asah_pairs_match_proc(real_data, tmp_path, capsys, old, new, low, high, code):
    table = pd.read_csv(real_data / "aSAH.csv")
    for name in (old, new):
        answers = pd.DataFrame({"id": table.index, "y": table["outcome"], "prediction": table[name]})
        answers.to_csv(tmp_path / f"{name}.csv", index=False)
    files = "--incumbent", tmp_path / f"{old}.csv", "--candidate", tmp_path / f"{new}.csv"
    ended, text = assay(
        capsys, "swap", *files, "--metric", "auc", "--max-drop", 0, "--out", tmp_path, "--json"
    )
    finding = next(
        each for each in json.loads(text)["cases"][0]["findings"] if each["check"] == "quality_drop"
    )
    assert (ended, finding["method"]) == (code, "delong")
    assert (finding["low"], finding["high"]) == pytest.approx((low, high), abs=1e-6)


def test_compare_writes_only_with_out(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    result = compare(OLD, NEW)
    assert (result.verdict, result.cases[0].run_dir, list(tmp_path.iterdir())) == ("PASS", None, [])
    (case,) = compare(OLD, NEW, out="store").cases
    differing = [
        own.check for own, other in zip(case.findings, result.cases[0].findings, strict=True) if own != other
    ]
    assert differing == ["attempts"]  # which only a store can count
    assert "site" in pd.read_csv(case.run_dir / "exports/disagreements.csv")
    assert assay(capsys, "verify", case.run_dir)[0] == 0
    assert quality("candidate", "incumbent", run=case.run_dir).value == -quality(OLD, NEW).value


WORDS = {0: "no", 1: "yes"}


@pytest.mark.parametrize(
    "reshape",
    [
        lambda table: table.sample(frac=1, random_state=int(1e6 * table["prediction"][0])),
        lambda table: table.set_index("id"),
        lambda table: table.assign(y=table["y"].map(WORDS)),
        lambda table: table.astype({"y": "boolean", "id": "Float64", "prediction": str}),
        lambda table: table.assign(p_0=1 - table["prediction"]).rename(columns={"prediction": "p_1"}),
        lambda table: table.assign(split="test", p_value=0.5),
    ],
)
def test_other_shapes_of_one_table_give_one_result(reshape):
    expected = quality(OLD, NEW)
    found = quality(reshape(OLD), reshape(NEW))
    assert (found.low, found.high) == pytest.approx((expected.low, expected.high))


def test_a_csv_file_pairs_with_parquet_and_with_a_frame(tmp_path):
    OLD.to_csv(tmp_path / "old.csv", index=False)
    NEW.to_parquet(tmp_path / "new.parquet")
    expected = pytest.approx(quality(OLD, NEW).high)
    assert quality(tmp_path / "old.csv", tmp_path / "new.parquet").high == expected
    assert quality(tmp_path / "old.csv", NEW).high == expected


def test_classes_are_matched_by_name():
    rng = np.random.default_rng(0)
    y, shares = rng.choice(list("abc"), 200), softmax(rng.normal(size=(2, 200, 3)), axis=2)
    old, new = (pd.DataFrame(own, columns=["p_a", "p_b", "p_c"]).assign(id=range(200), y=y) for own in shares)
    assert quality(old, new.iloc[:, ::-1]).value == pytest.approx(
        log_loss(y, shares[1]) - log_loss(y, shares[0])
    )
    with pytest.raises(InputError, match="sum to 1 in rows 1, 2"):
        compare(old, new.assign(p_a=2.0))
    with pytest.raises(InputError, match='holds d, for which there is no "p_<label>"'):
        compare(*(each.replace("c", "d") for each in (old, new)))


def test_splits_groups_and_values_are_recognised():
    def folded(table):
        return pd.concat(
            [table.assign(split=f"r{r}f" + ((table["id"] // (r + 1)) % 3).astype(str)) for r in (0, 1)]
        )

    finding = quality(folded(OLD), folded(NEW)[::-1])
    assert (finding.method, finding.details["cells"], finding.details["units"]) == ("corrected_t", 6, ROWS)
    assert quality(OLD.assign(group=OLD["id"] // 10), NEW).details["units"] == ROWS // 10
    assert quality(OLD.assign(y=LOGIT), NEW.assign(y=LOGIT.astype("float32"))).subject == ("rmse",)


def changed(column, value):
    return NEW.assign(**{column: NEW[column].astype(object).mask(NEW["id"] == 4, value)})


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (OLD, NEW[:-2], "2 ids are only in the incumbent's table: 1498, 1499"),
        (OLD[1:], NEW, "only in the candidate's table: 0"),
        (OLD, changed("y", 1 - Y[4]), 'target "y" differs between the two tables for 1 ids: 4'),
        (OLD, changed("id", 5), "repeated: 5"),
        (OLD, changed("id", None), '"id" is missing in rows 5'),
        (OLD, changed("y", None), '"y" is missing in rows 5'),
        (OLD, changed("prediction", np.inf), "not a finite number"),
        (OLD, changed("prediction", "yes"), r'not a finite number \("yes"\) in rows 5'),
        (OLD, changed("prediction", 7.0), "use --metric auc"),
        (OLD, NEW.rename(columns={"prediction": "predictions"}), 'Did you mean "predictions"'),
        (OLD, NEW.assign(Group=1), 'Rename "Group" to "group"'),
        (OLD, NEW[:0], "no rows"),
        (OLD, NEW.assign(split=1), 'has a "split" column'),
        (OLD.assign(split=OLD["id"] % 2), NEW.assign(split=NEW["id"] % 3), "in different splits"),
        (OLD.assign(group=1), NEW.assign(group=2), 'group "group" differs'),
        (OLD.assign(y="a"), NEW.assign(y="a"), "in every row"),
        (OLD, [1, 2], "must be a pandas DataFrame"),
    ],
)
def test_tables_that_cannot_be_paired_are_refused_by_name(old, new, words, tmp_path):
    with pytest.raises(InputError, match=words):
        compare(old, new, out=tmp_path)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_a_doubtful_positive_class_is_asked_for():
    old, new = (table.assign(y=table["y"].map({1: "no", 0: "yes"})) for table in (OLD, NEW))
    with pytest.raises(InputError, match='--positive "no"'):
        compare(old, new)
    assert quality(old, new, positive="no").value == pytest.approx(quality(OLD, NEW).value)


@pytest.mark.parametrize(
    ("thresholds", "words"),
    [
        ({"max_quality_dorp": 0.1}, 'Did you mean "max_quality_drop"'),
        ({"max_quality_drop": float("nan")}, "finite"),
        ({"max_quality_drop": True}, "valid number"),
        ({"max_disagreement": 5}, "less than or equal to 1"),
        ({"primary": "auroc"}, 'Did you mean "auc"'),
        ({"primary": "rmse"}, "not a metric of a binary task"),
        ({"slices": ["sit"]}, 'Did you mean "site"'),
        ({"slices": ["model"]}, "differs between the two tables"),
        ("absent.json", "Cannot read"),
    ],
)
def test_bad_thresholds_are_refused(thresholds, words):
    with pytest.raises(InputError, match=words):
        compare(OLD.assign(model="a"), NEW.assign(model="b"), thresholds=thresholds)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    OLD.to_csv("old.csv", index=False)
    NEW.to_csv("new.csv", index=False)
    (tmp_path / "limits.json").write_text(
        '\ufeff{\n\t"primary": "brier",\n\t"max_quality_drop": -1e-1\n}', "utf-8"
    )
    return tmp_path


def test_options_override_the_thresholds_file(folder, capsys):
    command = "swap", "--incumbent", "old.csv", "--candidate", "new.csv", "--thresholds", "limits.json"
    code, text = assay(capsys, *command)
    assert (code, "Brier" in text) == (1, True)
    assert assay(capsys, *command, "--max-drop", "0.1")[0] == 0
    (folder / "limits.json").write_text('{"max_quality_drop": 0, "max_quality_drop": 1}')
    assert assay(capsys, *command) == (2, "limits.json sets max_quality_drop more than once.\n")


def test_a_case_file_can_name_predictions_and_thresholds(folder):
    (folder / "release.yaml").write_text(
        "data: {predictions: {incumbent: old.csv, candidate: new.csv}}\n"
        "swap: {incumbent: incumbent, candidate: candidate, thresholds: limits.json, max_quality_drop: 0.1}\n"
    )
    (case,) = run("release.yaml").cases
    assert (case.verdict, case.primary_metric) == ("PASS", "brier")
