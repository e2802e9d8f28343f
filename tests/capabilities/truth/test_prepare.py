import numpy as np
import pandas as pd
import pytest

from benchmarks.planted_truth import pipelines
from tests.capabilities.truth import cases
from validation_assets import InputError, prepare_table
from validation_assets.case.translate import build_case

ODD = 'x"; DROP TABLE spine; --'
JOIN = {
    "entities": "customers",
    "key": "id",
    "cutoff": "as of",
    "lookups": [{"table": "stores", "key": "store"}],
    "events": [{"table": "orders", "time": "day", "windows": [10]}],
    "label": {"table": "orders", "time": "day", "days": 5},
}
TASK = JOIN | {"target": "again"}


@pytest.fixture
def tables():
    days = ["2024-01-09", "2024-01-10", "2024-01-19 23:59", "2024-01-20", "2024-01-25", "2024-01-24 23:59"]
    return {
        "customers": pd.DataFrame(
            {"id": [2, 1, 3, 4], "as of": "2024-01-20", "store": ["s", "s", "t", None]}
        ),
        "orders": pd.DataFrame(
            {
                "id": ["1", "1", "1", "1", "2", "3"],
                "day": days,
                "Sum": [1, 2, 4, 8, 16, 32],
                "sum": 1.0,
                ODD: "a",
            }
        ),
        "stores": pd.DataFrame({"store": ["s"], "size": [7]}),
    }


def test_windows_include_their_start_and_exclude_their_end(tables):
    before = {name: table.copy() for name, table in tables.items()}
    table = prepare_table(tables, TASK)
    assert table["id"].tolist() == [2, 1, 3, 4]
    assert table["orders_count_10d"].tolist() == [0, 2, 0, 0]
    assert table["orders_Sum_sum_10d"].tolist() == [0, 6, 0, 0]
    assert table["orders_sum_sum_10d"].tolist() == [0, 2, 0, 0]
    assert table[f"orders_{ODD}_distinct_10d"].tolist() == [0, 1, 0, 0]
    np.testing.assert_array_equal(table["orders_Sum_mean_10d"], [np.nan, 3, np.nan, np.nan])
    np.testing.assert_array_equal(table["size"], [7, 7, np.nan, np.nan])
    assert table["again"].tolist() == [0, 1, 1, 0]
    assert all(tables[name].equals(before[name]) for name in before)


@pytest.mark.parametrize(
    ("label", "expected"),
    [({"aggregate": "none"}, [1, 0, 0, 1]), ({"aggregate": "sum", "column": "Sum"}, [0, 8, 32, 0])],
)
def test_other_labels(tables, label, expected):
    assert prepare_table(tables, TASK | {"label": JOIN["label"] | label})["again"].tolist() == expected


def test_gaps_in_an_event_column_are_skipped(tables):
    tables["orders"].loc[1, ["sum", ODD]] = None
    row = prepare_table(tables, TASK).iloc[1]
    assert (row["orders_sum_sum_10d"], row["orders_sum_mean_10d"], row[f"orders_{ODD}_distinct_10d"]) == (
        1,
        1,
        1,
    )


@pytest.mark.parametrize(
    ("name", "spoil", "message"),
    [
        ("stores", lambda t: pd.concat([t, t]), "would multiply rows"),
        ("customers", lambda t: pd.concat([t, t.head(1)]), "repeats in rows 1, 5"),
        ("orders", lambda t: t.assign(id="00" + t["id"]), "share no key"),
        ("orders", lambda t: t.assign(day=20240101), "must hold dates"),
        ("orders", lambda t: t.assign(day=t["day"].where(t.index > 0)), "missing in rows 1"),
        ("orders", lambda t: t.rename(columns={"day": "Day"}), 'Did you mean "Day"'),
    ],
)
def test_an_ambiguous_join_is_refused(tables, name, spoil, message):
    with pytest.raises(InputError, match=message):
        prepare_table(tables | {name: spoil(tables[name])}, TASK)


@pytest.fixture
def own_case(tmp_path):
    made = cases.planted(cases.EVENTS)
    made.tables["entity"].assign(age=np.arange(800) % 50).to_csv(tmp_path / "a.csv", sep=";", index=False)
    made.tables["orders"].to_parquet(tmp_path / "b.parquet")
    join = {"entities": "people", "key": "entity_id", "cutoff": "cutoff"}
    join |= {
        "events": [{"table": "orders", "time": "date"}],
        "label": {"table": "orders", "time": "date", "days": 30},
    }
    data = {"tables": {"people": tmp_path / "a.csv", "orders": tmp_path / "b.parquet"}, "join": join}
    return lambda **more: build_case({"name": "own", "data": data | {"target": "again"} | more})


def test_own_files_are_joined_and_pass(own_case):
    dataset = own_case().data.load()
    assert dataset.facts.encode(dataset.rows["y"]).tolist() == cases.planted(cases.EVENTS).labels.tolist()
    assert {"age", "orders_count_30d"} <= set(dataset.facts.features) and len(dataset.facts.sources) == 2
    assert not [each for own in cases.screened(own_case()).values() for each in own if each.is_open]


@pytest.mark.parametrize(
    ("function", "check"),
    [
        (pipelines.future_events, "features_ignore_the_future"),
        (pipelines.inverted_labels, "labels_match_truth"),
        (cases.crashes, "pipeline_runs"),
    ],
)
def test_a_function_is_tried_on_own_files(own_case, function, check):
    case = own_case(prepare=f"{function.__module__}:{function.__name__}")
    assert cases.verdicts(cases.screened(case)[check]) == {"FAIL"}


def test_repeated_entities_need_a_group(own_case):
    join = own_case().data.join.model_dump() | {"cutoff": "month"}
    settings = {"join": join, "cutoffs": ["2025-01-01", "2025-06-01"], "drop": ["cutoff"]}
    with pytest.raises(InputError, match='Make it the "group"'):
        own_case(**settings).data.load()
    dataset = own_case(**settings, group="entity_id").data.load()
    assert len(dataset.rows) == 1600 and dataset.rows["id"].is_unique
    assert any("label window of 800 rows ends after" in note for note in dataset.facts.notes)


@pytest.mark.parametrize(("other", "message"), [("", "is missing in rows 1"), ("t ", "repeats in rows 1")])
def test_a_blank_or_padded_lookup_key_does_not_shift_the_join(tables, other, message):
    tables["stores"] = pd.DataFrame({"store": [other, "t", "s"], "size": [1, 2, 7]})
    with pytest.raises(InputError, match=message):
        prepare_table(tables, TASK)


def test_an_entity_file_of_keys_alone_can_be_repeated_at_several_cutoffs(tmp_path):
    source = cases.planted(cases.LEDGER).tables
    source["account"][["account_id"]].drop_duplicates().to_csv(tmp_path / "account.csv", index=False)
    source["payments"].to_csv(tmp_path / "payments.csv", index=False)
    task = cases.case_of(cases.LEDGER).data.generate.task()
    data = {
        "tables": {name: str(tmp_path / f"{name}.csv") for name in source},
        "join": task.model_dump(exclude={"target", "kind"}),
        "cutoffs": ["2025-01-01", "2025-01-31"],
        "target": "revenue",
        "group": "account_id",
    }
    found = cases.screened(build_case({"name": "case", "data": data, "default_checks": False}))
    assert cases.verdicts(found["features_ignore_the_future"]) == {"PASS"}
