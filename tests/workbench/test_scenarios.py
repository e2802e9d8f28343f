import json

import pandas as pd
import pytest

from tests.support import assay
from tests.workbench.support import posted, words
from validation_assets.api.truth.generate import generate
from validation_assets.capabilities.truth.generators.table import EntityTable
from validation_assets.capabilities.truth.scenario import Scenario, load_scenario, starters
from validation_assets.case.translate import build_case
from validation_assets.pipeline.prepare import data_bundle, load_dataset
from validation_assets.records.errors import InputError
from validation_assets.records.hashing import file_hash
from validation_assets.workbench.form import Form
from validation_assets.workbench.scenario_form import form_of, scenario_of


def churn(rows=200, predictors=8, **changes):
    return Scenario.of(load_scenario("churn").resized(rows, predictors) | changes)


def dataset_in(folder):
    return load_dataset(build_case({"name": "t", "data": {"file": folder}}))


def edited(**changes):
    """The page of a scenario. A pair changes one row of a repeated field."""
    fields = posted(form_of(churn()))
    for name, change in changes.items():
        at, value = change if isinstance(change, tuple) else (0, change)
        fields[name.replace("__", ".")][at] = value
    return fields


@pytest.mark.parametrize("starter", starters())
@pytest.mark.parametrize("predictors", [1, 8, 11])
def test_the_table_has_exactly_the_size_asked_for(tmp_path, starter, predictors):
    scenario = Scenario.of(load_scenario(starter).resized(150, predictors))
    dataset = dataset_in(generate(scenario, tmp_path / "out").folder)
    assert dataset.examples.shape == (150, predictors + 2)
    assert (len(dataset.facts.features), dataset.facts.task) == (predictors, scenario.outcome.task)
    assert dataset.facts.stamps == ("Synthetic data",)


@pytest.mark.parametrize("starter", starters())
def test_the_page_changes_nothing_by_itself(starter):
    scenario = load_scenario(starter)
    assert scenario_of(form_of(scenario)).model_dump() == scenario.model_dump()


def test_the_positive_class_is_the_one_specified_even_if_it_is_common(tmp_path):
    outcome = {"name": "fate", "classes": ["stays", "leaves"], "rate": 0.8}
    dataset = dataset_in(generate(churn(outcome=outcome), tmp_path / "out").folder)
    assert dataset.facts.classes == ("stays", "leaves")
    assert (dataset.rows["y"] == "leaves").sum() == 160


def test_the_record_of_a_generation_enters_the_fingerprint(tmp_path):
    folders = [generate(churn(seed=3, drafted_by=who), tmp_path / who).folder for who in ("one", "other")]
    record = json.loads((folders[0] / "generation.json").read_text())
    assert (record["seed"], record["drafted_by"]) == (3, "one")
    assert (
        record["sha256"] == file_hash(folders[0] / "table.parquet") == file_hash(folders[1] / "table.parquet")
    )
    assert Scenario.of(record["specification"]).features == churn().features and record["generator_version"]
    assert len({data_bundle(dataset_in(folder)).record["content"] for folder in folders}) == 2


def test_an_unchanged_recipe_is_not_generated_again(tmp_path, monkeypatch):
    assert not generate(churn(), tmp_path / "first").reused
    monkeypatch.delattr(EntityTable, "planted")
    assert generate(churn(), tmp_path / "first").reused
    assert generate(churn(name="second", mechanism="Reworded."), tmp_path / "second").reused


def test_nothing_is_overwritten_unasked(tmp_path):
    table = generate(churn(), tmp_path / "out").folder / "table.parquet"
    before = file_hash(table)
    with pytest.raises(InputError, match="already saved"):
        generate(churn(seed=1), table.parent)
    assert file_hash(table) == before
    generate(churn(seed=1), table.parent, replace=True)
    assert file_hash(table) != before
    pd.read_parquet(table).head(60).to_parquet(table)
    with pytest.raises(InputError, match="have changed"):
        generate(churn(seed=1), table.parent, replace=True)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"rows": "10"}, "rows: should be greater than or equal to 50"),
        ({"rows": "2000000", "predictors": "400"}, "above the limit"),
        ({"predictors": "3"}, "8 fields are described, but 3 predictors"),
        ({"rate": "0.01"}, 'the class "yes" would have 2 of 200 rows'),
        ({"outcome": "age"}, 'two columns would be named "age"'),
        ({"field__name": (1, "tenure")}, 'Two fields are named "tenure"'),
        ({"field__high": ""}, "both a lowest and a highest"),
        ({"field__categories": (6, "card, n/a")}, "n/a would be read as a gap"),
        ({"field__categories": (6, "card: 0,6, cash: 0,4")}, "write decimals with a point"),
        ({"field__sd": (7, "0.001")}, '"age" would have only one value'),
        ({"effect__shape": (1, "linear")}, '"contract" is a category'),
        ({"link__correlation": "1.5"}, "should be less than 1"),
    ],
)
def test_an_unusable_scenario_is_explained_and_not_saved(client, store, changes, message):
    response = client.post("/scenarios", data=edited(**changes))
    assert response.status_code == 422 and message in words(response)
    assert not list(store.glob("datasets/*"))


def test_effects_and_relationships_follow_a_renamed_field_and_go_with_a_removed_one():
    renamed = scenario_of(Form.of(edited(field__name="age of account")))
    assert renamed.outcome.drivers[0] == "age of account"
    assert renamed.features["contract"].correlated == {"age of account": 0.4}
    removed = scenario_of(Form.of(edited(field__name="")))
    assert "tenure" not in removed.outcome.drivers and not removed.features["contract"].correlated


def test_a_preview_keeps_nothing_and_saving_starts_no_run(client, store):
    first = {"start": "delivery-time", "rows": "300", "predictors": "5"}
    assert "Rows 300 Predictors 5" in words(client.post("/scenarios/new", data=first))
    assert client.post("/scenarios/preview", data=edited()).status_code == 200
    assert not store.exists()
    saved = client.post("/scenarios", data=edited(name="../My variant"))
    assert saved.url.path == "/datasets/My-variant" and "8 predictors" in words(saved)
    assert [path.name for path in store.iterdir()] == ["datasets"]
    assert "Time since signing up" in words(client.get("/datasets/My-variant/scenario"))


def test_the_command_writes_what_the_page_does(capsys, client, store, tmp_path):
    (file := tmp_path / "scenario.json").write_text(churn().model_dump_json(exclude_defaults=True))
    ended = assay(capsys, "generate", file, "--to", tmp_path / "by-hand")
    assert ended.code == 0 and "Generated 200 rows with 8 predictors" in ended.out
    assert "Reused" in assay(capsys, "generate", file, "--to", tmp_path / "by-hand").out
    client.post("/scenarios", data=edited())
    for name in ("table.parquet", "dataset.json", "generation.json"):
        assert file_hash(tmp_path / "by-hand" / name) == file_hash(store / "datasets/churn" / name)


def test_the_command_names_the_line_of_a_mistake(capsys, tmp_path):
    (file := tmp_path / "typo.yaml").write_text(starters()["plain"].read_text().replace("rows:", "rowz:"))
    ended = assay(capsys, "generate", file, "--to", tmp_path / "out")
    assert ended.code == 2 and 'typo.yaml:4  rowz: "rowz" is not a setting here' in ended.err
