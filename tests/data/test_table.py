"""Labels, roles, dates and the columns that are left out."""

import json

import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError

from tests.data.tables import assert_same, customers, dataset_of, load, saved
from validation_assets.case.dataset_folder import dataset_sections
from validation_assets.data.split import Split
from validation_assets.data.table import TableFile
from validation_assets.records.dataset import partitions_of
from validation_assets.records.errors import InputError

TABLE = customers()
IS_YES = TABLE["churn"] == "yes"
DAYS = pd.Series(pd.date_range("2024-01-03", periods=len(TABLE), freq="5D")).sample(frac=1, random_state=0)


@pytest.mark.parametrize(
    ("negative", "positive", "dtype"),
    [
        ("no", "yes", object),
        ("ok", "fraud", "category"),
        (False, True, "boolean"),
        (2, 4, "Int64"),
        (9.0, 10.0, float),
    ],
)
def test_any_two_labels_give_the_result_of_0_and_1(tmp_path, negative, positive, dtype):
    frame = TABLE.assign(churn=IS_YES.map({False: negative, True: positive}).astype(dtype))
    reference = dataset_of(TABLE.assign(churn=IS_YES * 1))
    for dataset in (dataset_of(frame), load(tmp_path, frame)):
        assert dataset.facts.encode(dataset.rows["y"]).tolist() == (IS_YES * 1).tolist()
        assert f'The positive class is "{str(positive).removesuffix(".0")}"' in dataset.facts.notes[0]
        pd.testing.assert_frame_equal(
            Split(by="random").assign(dataset), Split(by="random").assign(reference)
        )


def test_the_positive_class_can_be_chosen():
    assert dataset_of(TABLE, positive="no").facts.classes == ("yes", "no")
    with pytest.raises(InputError, match='Did you mean "yes"'):
        dataset_of(TABLE, positive="yess")


def test_the_task_follows_the_target_unless_it_is_given():
    stars = TABLE.assign(churn=TABLE["visits"] % 5)
    assert dataset_of(stars).facts.classes == ("0", "1", "2", "3", "4")
    assert "taken as classes" in dataset_of(stars).facts.notes[0]
    assert dataset_of(stars, task="regression").facts.task == "regression"
    assert dataset_of(TABLE, target="amount").facts.task == "regression"
    with pytest.raises(InputError, match="Regression needs numbers"):
        dataset_of(TABLE, task="regression")
    with pytest.raises(InputError, match="5 classes"):
        dataset_of(stars, task="binary")


def test_a_class_with_one_row_is_kept():
    assert dataset_of(TABLE.assign(churn=["maybe", *TABLE["churn"][1:]])).facts.classes == (
        "maybe",
        "no",
        "yes",
    )


@pytest.mark.parametrize(
    ("target", "bad"), [("churn", ""), ("churn", "N/A"), ("amount", "inf"), ("amount", "")]
)
def test_missing_labels_are_refused_by_row_or_dropped_and_counted(tmp_path, target, bad):
    frame = TABLE.astype(object)
    frame.loc[[2, 40], target] = bad
    with pytest.raises(InputError, match=r"2 of 60 rows \(3, 41\).*--drop-missing-labels"):
        load(tmp_path, frame, target=target)
    dataset = load(tmp_path, frame, target=target, drop_missing_labels=True)
    assert dataset.rows["id"][:3].tolist() == ["1", "2", "4"]
    assert "Dropped 2 of 60 rows" in " ".join(dataset.facts.notes)


@pytest.mark.parametrize("stray", ["yes ", "Yes", "yes."])
def test_two_spellings_of_a_label_are_both_shown(tmp_path, stray):
    with pytest.raises(InputError, match=rf'"yes" .* and "{stray}" \(1, first in row 60\)'):
        load(tmp_path, TABLE.assign(churn=[*TABLE["churn"][:-1], stray]))


def test_every_unknown_column_is_named_at_once(tmp_path):
    with pytest.raises(InputError, match=r'(?s)target: .*Did you mean "churn".*drop: .*Did you mean "city"'):
        load(tmp_path, TABLE, target="churm", drop=["ctiy"])


@pytest.mark.parametrize(
    "settings",
    [
        {"drop": ["churn"]},
        {"drop": "a", "keep": "a"},
        {"task": "regression", "positive": 1},
        {"group": {"column": "a", "pattern": "("}},
    ],
)
def test_roles_that_contradict_are_refused(settings):
    with pytest.raises(ValidationError):
        dataset_of(TABLE, **settings)


def test_identifiers_and_prose_are_left_out_with_a_reason_unless_kept():
    rng = np.random.default_rng(0)
    frame = TABLE.assign(
        instant=rng.permutation(60) + 1,
        customerID=rng.choice(10**6, 60, replace=False),
        email=[f"user{n}@example.org" for n in range(60)],
        remark=[f"the customer called on day {n % 25} about a bill" for n in range(60)],
        income=rng.choice(10**5, 60, replace=False),
    )
    reasons = {name: reason.split(" (")[0] for name, reason in dataset_of(frame).facts.left_out.items()}
    assert reasons == {
        "instant": "row number",
        "customerID": "identifier",
        "email": "identifier",
        "remark": "free text",
    }
    assert "instant" in dataset_of(frame, keep=["instant"]).facts.features


def test_mostly_numeric_categories_and_infinities_are_noted(tmp_path):
    frame = TABLE.assign(rooms=["1", "2", "3", "4", "5", "6+"] * 10, amount=[np.inf, *TABLE["amount"][1:]])
    dataset = load(tmp_path, frame)
    assert np.isnan(dataset.examples["amount"][0])
    assert [note.split()[0] for note in dataset.facts.notes[1:]] == ['"amount"', '"rooms"']


def test_a_group_can_be_part_of_a_name():
    frame = TABLE.assign(name=[f"S{n // 6}_{n % 6}" for n in range(60)])
    dataset = dataset_of(frame, group={"column": "name", "pattern": "(.+)_"})
    assert dataset.rows["group"].value_counts().to_dict() == {f"S{n}": 6 for n in range(10)}
    assert "name" not in dataset.facts.features
    with pytest.raises(InputError, match='finds no group in "S0_0"'):
        dataset_of(frame, group={"column": "name", "pattern": "(.+)-"})


def test_an_id_must_name_one_row():
    with pytest.raises(InputError, match="must name one row"):
        dataset_of(TABLE, id="city")


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%d",
        "%d/%m/%Y",
        "%m/%d/%y",
        "%d.%m.%Y %H:%M",
        "%b %d, %Y",
        "%d-%b-%y",
        "%Y-%m-%dT%H:%M:%SZ",
        "%m/%d/%Y %I:%M %p",
    ],
)
def test_dates_are_parsed_as_time_and_as_features(tmp_path, form):
    written = DAYS.dt.strftime(form).tolist()
    dataset = load(tmp_path, TABLE.assign(day=written, joined=written), time="day")
    assert dataset.rows["time"].tolist() == dataset.examples["joined"].tolist() == DAYS.tolist()
    assert "day" not in dataset.facts.features


def test_an_ambiguous_day_and_month_order_is_asked_for(tmp_path):
    frame = TABLE.assign(day=[f"{n % 12 + 1:02}/{n // 12 + 2:02}/2024" for n in range(60)])
    with pytest.raises(InputError, match="--date-format %d/%m/%Y or --date-format %m/%d/%Y"):
        load(tmp_path, frame, time="day")
    for form, first in (("%d/%m/%Y", "2024-02-01"), ("%m/%d/%Y", "2024-01-02")):
        assert load(tmp_path, frame, time="day", read={"date_format": form}).rows["time"][0] == pd.Timestamp(
            first
        )


@pytest.mark.parametrize(
    ("bad", "message"), [("", "missing in rows 60"), ("01/31/2024", r"01/31/2024.*rows 60")]
)
def test_a_time_that_cannot_be_read_is_named(tmp_path, bad, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, TABLE.assign(day=[*DAYS.dt.strftime("%d/%m/%Y")[:-1], bad]), time="day")


def test_own_train_and_test_files_are_one_table_with_a_given_split(tmp_path):
    frame = TABLE.assign(code=["1", "2"] * 29 + ["A", "B"], flag=[True, False] * 20 + [None] * 20)
    test_file = saved(tmp_path, frame[40:][frame.columns[::-1]], "test.csv")
    dataset = load(tmp_path, frame[:40], test_file=test_file)
    assert_same(dataset, load(tmp_path, frame))
    train, test = partitions_of(dataset.tables["splits"])["holdout"]
    assert (train.tolist(), test.tolist()) == (list(range(40)), list(range(40, 60)))
    assert len(dataset.facts.sources) == 2
    with pytest.raises(InputError, match="has the columns code, flag"):
        load(tmp_path, TABLE, test_file=test_file)


def test_a_dataset_folder_gives_the_data_and_split_sections(tmp_path):
    saved(tmp_path, TABLE.assign(zip=["01234", "1234"] * 30, day=range(60)))
    described = {"file": "table.csv", "target": "churn", "task": "classification", "time_column": "day"}
    more = {"categorical_columns": ["zip"], "drop_columns": ["city"], "split": "temporal", "purge_gap": 2}
    saved(tmp_path, "\ufeff" + json.dumps(described | more), "dataset.json")
    saved(tmp_path, "{}", "generation.json")
    sections = dataset_sections(tmp_path)
    dataset = TableFile(**sections["data"]).load()
    assert sections["split"] == {"by": "time", "purge_gap": 2}
    assert list(dataset.facts.features) == ["amount", "visits", "zip"]
    assert set(dataset.examples["zip"]) == {"01234", "1234"}
    assert (dataset.facts.stamps, len(dataset.facts.sources)) == (("Synthetic data",), 3)
    for content, message in (
        (json.dumps(described | {"file": "../table.csv"}), "outside the folder"),
        (json.dumps(described | {"time_colum": "day"}), 'Did you mean "time_column"'),
        ('{\n"file": }', "dataset.json:2 "),
    ):
        with pytest.raises(InputError, match=message):
            dataset_sections(saved(tmp_path, content, "dataset.json"))


def test_public_tables_are_read_as_published(real_data):
    telco = TableFile(file=real_data / "Telco-Customer-Churn.csv", target="Churn").load()
    assert (telco.examples["TotalCharges"].isna().sum(), list(telco.facts.left_out)) == (11, ["customerID"])
    assert len(TableFile(file=real_data / "titanic3.csv", target="survived").load().rows) == 1309
    bikes = TableFile(file=real_data / "bike_hour.csv", target="cnt", time="dteday").load()
    assert (bikes.facts.task, bikes.facts.left_out["instant"]) == ("regression", "row number")
    with pytest.raises(InputError, match="line 15 has broken quoting"):
        TableFile(file=real_data / "titanic3_malformed.csv", target="survived").load()
