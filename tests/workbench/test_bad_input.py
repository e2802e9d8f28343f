"""Input that once gave an error page, or a misleading one."""

import html
import json
import pickle
import re
import shlex

import pytest

from tests.support import small_table
from tests.workbench.support import client_of, posted, shown_yaml, upload, words
from validation_assets.capabilities.truth.scenario import load_scenario
from validation_assets.config.yaml_file import read_yaml
from validation_assets.workbench.scenario_form import form_of

CHURN = posted(form_of(load_scenario("churn"))) | {"rows": ["200"]}


def test_a_file_refused_under_the_wrong_suffix_can_be_renamed(client):
    assert "cannot be read as an Excel workbook" in words(upload(client, small_table(), "table.xlsx"))
    assert "What to predict" in words(upload(client, small_table(), "table.csv"))


@pytest.mark.parametrize("name", ["table.csv", "table.parquet", "table.xlsx"])
def test_a_pickle_under_the_name_of_a_table_is_not_loaded(client, name):
    assert "cannot be read as it is" in words(upload(client, pickle.dumps(small_table()), name))


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"skip_rows": "9" * 30}, "Skip rows : should be"),
        ({"group": "colour", "group_pattern": "a{99999999999}"}, "is not a regular expression"),
    ],
)
def test_an_absurd_number_gets_a_message(client, fields, message):
    here = upload(client, small_table()).url.path
    assert message in words(client.get(here, params={"target": "label"} | fields))


def test_a_bad_seed_is_called_by_its_label(client):
    fields = {"target": "target", "seeds": "one"}
    assert "Seeds : should be a whole number such as 1000" in words(
        client.get("/datasets/example.wine/configure", params=fields)
    )


@pytest.mark.parametrize("field", ["field.sd", "effect.weight"])
def test_a_scenario_that_overflows_is_refused(client, field):
    changed = ["1e308" if value else "" for value in CHURN[field]]
    assert "too large to compute with" in words(
        client.post("/scenarios/preview", data=CHURN | {field: changed})
    )


def test_a_broken_folder_does_not_take_the_first_page_with_it(client, store):
    for name in ("dangling", "nul"):
        (store / "datasets" / name).mkdir(parents=True)
    (store / "datasets/dangling/table.csv").symlink_to("gone.csv")
    described = {"file": "a\0", "target": "label", "task": "classification"}
    (store / "datasets/nul/dataset.json").write_text(json.dumps(described))
    assert words(client.get("/")).count("Cannot be read") == 2
    assert [client.get(f"/datasets/{name}").status_code for name in ("dangling", "nul")] == [422, 422]


def test_a_generated_table_stays_synthetic_without_its_description(client, store):
    here = client.post("/scenarios", data=CHURN).url.path
    (description := store / "datasets/churn/dataset.json").unlink()
    assert "Synthetic data" in words(client.get(here))
    client.post("/scenarios", data=CHURN)
    assert description.is_file()


@pytest.mark.parametrize("name", ["noise_1", CHURN["outcome"][0], CHURN["entity"][0] + "_id"])
def test_a_field_cannot_take_the_name_of_another_column(client, store, name):
    fields = CHURN | {"predictors": ["10"], "field.name": [name, *CHURN["field.name"][1:]]}
    assert client.post("/scenarios", data=fields).status_code == 422
    assert not list(store.glob("datasets/*"))


def test_an_unknown_address_gets_a_sentence(client):
    assert "has no page at this address" in words(client.get("/nowhere"))
    assert "belongs to a form" in words(client.get("/scenarios/preview"))


def test_uploads_of_one_name_show_when_they_came(client):
    upload(client, b"a,b\n1,2\n")
    assert re.search(r"table CSV · 1 kB · \d{4}-\d\d-\d\d \d\d:\d\d", words(client.get("/")))


@pytest.mark.parametrize("text", ["--smoke; $(date) `id` 'x'", "!!python/name:a.b #: [", "1e3"])
def test_text_stays_text_in_the_shown_case_and_command(tmp_path, text):
    client = client_of(store := tmp_path / "my store")
    here = upload(client, small_table().rename(columns={"label": text})).url.path
    page = client.get(f"{here}/configure", params={"target": text, "name": text, "backends": "linear"})
    (file := tmp_path / "case.yaml").write_text(shown_yaml(page))
    assert read_yaml(file).data["data"]["target"] == text
    shown = html.unescape(re.search(r'<pre id="command">(.*?)</pre>', page.text)[1])
    _, _, case_file, *rest = shlex.split(shown)
    assert re.fullmatch(r"\w[\w.-]*", case_file) and rest == ["--out", str(store)]
    assert f"remote-consultation --out '{store}'" in words(client.get("/grading"))
