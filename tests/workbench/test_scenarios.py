import json

import pandas as pd
import pytest

from tests.support import assay
from tests.workbench.support import mistakes, posted, words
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
    ("changes", "field", "message"),
    [
        ({"rows": "10"}, "rows", "should be greater than or equal to 50"),
        ({"rows": "1,000"}, "rows", "a whole number such as 1000"),
        ({"rows": "2000000", "predictors": "400"}, "rows", "above the limit"),
        ({"predictors": "3"}, "predictors", "8 fields are described, but 3 predictors"),
        ({"rate": "0.01"}, "rows", 'the class "yes" would have 2 of 200 rows'),
        ({"rate": "1%"}, "rate", "0.01 for 1%"),
        ({"known_at_decision": ""}, "known_at_decision", "is required"),
        ({"classes": "attended: 0.8, missed: 0.2"}, "classes", "just the two names"),
        ({"outcome": "age"}, "field.name.7", 'two columns would be named "age"'),
        ({"field__name": (1, "tenure")}, "field.name.0", 'Two fields are named "tenure"'),
        ({"field__name": ""}, "field.name.0", "Give this field a name"),
        ({"effect__field": "8"}, "field.name.8", "Give this field a name"),
        ({"link__other": "8"}, "field.name.8", "Give this field a name"),
        ({"effect__field": ""}, "effect.field.0", "Choose its field"),
        ({"field__high": ""}, "field.high.0", "both a lowest and a highest"),
        ({"field__categories": (6, "card, n/a")}, "field.name.6", "n/a would be read as a gap"),
        ({"field__categories": (6, "card: 0,6, cash: 0,4")}, "field.categories.6", "decimals with a point"),
        ({"field__categories": (6, "08:30, 12:15")}, "field.categories.6", '"08:30: 1"'),
        ({"field__sd": (7, "0.001")}, "field.name.7", '"age" would have only one value'),
        ({"field__sd": (7, "-1")}, "field.sd.7", "greater than 0"),
        ({"effect__shape": (1, "linear")}, "field.name.1", '"contract" is a category'),
        ({"effect__weight": "strong"}, "effect.weight.0", "a plain number"),
        ({"link__correlation": "1.5"}, "link.correlation.0", "should be less than 1"),
    ],
)
def test_an_unusable_scenario_is_explained_at_its_field_and_not_saved(client, store, changes, field, message):
    response = client.post("/scenarios", data=edited(**changes))
    assert response.status_code == 422 and message in mistakes(response)[field]
    assert not list(store.glob("datasets/*"))


def test_a_scenario_needs_a_name(client):
    assert "Give the scenario a name" in words(client.post("/scenarios", data=edited(name=" ")))


def test_times_of_day_can_be_categories():
    scenario = scenario_of(Form.of(edited(field__categories=(6, "08:30: 1, 12:15: 3"))))
    assert list(dict(list(scenario.features.values())[6].categories)) == ["08:30", "12:15"]


def test_a_scenario_from_a_blank_page_is_the_users_own(client, store):
    draft = client.post(
        "/scenarios/new", data={"start": "blank", "rows": "200", "predictors": "2"}
    ).url.params["draft"]
    sentences = dict.fromkeys(("row", "known_at_decision", "mechanism"), "Mine.")
    client.post(
        "/scenarios",
        data={"draft": draft, "name": "own", "field.name": "x", "field.shape": "normal"} | sentences,
    )
    assert json.loads((store / "datasets/own/generation.json").read_text())["drafted_by"] == "the user"


def test_a_saved_scenario_is_corrected_under_its_name_only_when_that_is_asked(client, store):
    client.post("/scenarios", data=edited())
    assert "tick “Replace”" in words(client.post("/scenarios", data=edited(rows="300")))
    draft = client.get("/datasets/churn/scenario").url.params["draft"]
    assert "300 rows" in words(client.post("/scenarios", data={"draft": draft, "rows": "300"}))
    assert [path.name for path in (store / "datasets").iterdir()] == ["churn"]


def test_effects_and_relationships_follow_a_renamed_field_and_go_with_a_removed_one():
    renamed = scenario_of(Form.of(edited(field__name="age of account")))
    assert renamed.outcome.drivers[0] == "age of account"
    assert renamed.features["contract"].correlated == {"age of account": 0.4}
    removed = scenario_of(Form.of(edited() | {"removed": "field.0"}))
    assert "tenure" not in removed.outcome.drivers and not removed.features["contract"].correlated


def test_a_preview_keeps_nothing_and_saving_starts_no_run(client, store):
    first = {"start": "delivery-time", "rows": "300", "predictors": "5"}
    assert "Rows 300 Predictors 5" in words(client.post("/scenarios/new", data=first))
    assert client.post("/scenarios/preview", data=edited()).status_code == 200
    assert not (store / "datasets").exists()
    saved = client.post("/scenarios", data=edited(name="../My variant"))
    assert saved.url.path == "/datasets/My-variant" and "8 predictors" in words(saved)
    assert {path.name for path in store.iterdir()} == {"datasets", "drafts"}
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
