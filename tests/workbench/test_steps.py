"""The first two steps, which fit nothing."""

import html
import re

import pytest
import yaml

from tests.support import assay, small_table
from tests.workbench.support import in_mixed_units, mistakes, shown_case, shown_yaml, upload, words
from validation_assets.backends.base import BACKENDS, Backend
from validation_assets.case.pack import load_cases
from validation_assets.workbench.choices import offered_backends
from validation_assets.workbench.shelf import EXAMPLES


def test_an_upload_shows_its_rows_types_and_gaps(client):
    table = small_table().assign(day="2024-03-25", code=[f"c{n}" for n in range(240)])
    table.loc[:6, "b"] = None
    here = upload(client, table).url.path
    text = words(client.get(here, params={"target": "label"}))
    assert "240 rows · 6 columns" in text
    assert "day date 2024-03-25 to 2024-03-25" in text
    assert " 7 Leave out As category colour category" in text
    assert "Left out: identifier" in text


def test_the_same_file_is_one_dataset_and_can_be_removed(client, store):
    first, second = (upload(client, small_table()).url.path for _ in range(2))
    assert first == second
    client.post(f"{first}/remove")
    assert not any((store / "datasets").iterdir())


def test_a_leak_shows_before_any_fit_and_goes_with_its_column(client):
    table = small_table()
    here = upload(client, table.assign(refund=table["label"] == "yes")).url.path
    assert "target_copy refund" in words(client.get(here, params={"target": "label"}))
    assert "None so far" in words(client.get(here, params={"target": "label", "drop": "refund"}))


def test_no_button_takes_away_half_of_a_leak_until_the_other_half_is_known(client):
    table = small_table().assign(total=lambda rows: rows["a"] + rows["b"])
    here, fields = upload(client, table).url.path, {"target": "total", "group": "colour"}
    shown = words(client.get(here, params=fields))
    assert "Leave out all of them a Known at prediction time b Known at prediction time Columns" in shown
    shown = words(client.get(here, params=fields | {"reviewed": "a"}))
    assert "b Leave out Make it the group, in place of colour Known at prediction time" in shown


def test_an_id_that_is_left_out_can_be_made_the_group_and_is_not_waived_as_known(client):
    table = small_table()
    table["patient_id"] = "p" + table["label"] + (table.groupby("label").cumcount() // 2).astype(str)
    page = client.get(upload(client, table).url.path, params={"target": "label", "drop": "patient_id"})
    assert "patient_id Make it the group Accept with a reason" in words(page)
    change = html.unescape(re.search(r'value="(group=[^"]+)"', page.text)[1])
    grouped = client.post("/drafts", data={"draft": page.url.params["draft"], "change": change})
    assert "None so far" in words(grouped)


def test_a_message_names_the_field_that_reads_the_file(client):
    content = small_table().replace({"green": "grün"}).to_csv(index=False).encode("cp1252")
    response = upload(client, content)
    assert "“Encoding”" in words(response) and "--encoding" not in words(response)
    assert "grün" in words(client.get(response.url.path, params={"encoding": "cp1252"}))


@pytest.mark.parametrize("table", EXAMPLES, ids=lambda table: table.key)
def test_each_example_is_ready_and_described_truly(client, table):
    text = words(client.get(f"/datasets/{table.key}"))
    assert f"{table.about.split()[-2]} rows" in text and "predictors" in text
    assert "dossier.json" not in text


def test_the_yaml_on_the_page_is_the_case(client, tmp_path):
    table = small_table().rename(columns={"a": "1e6", "b": "km, total"}).assign(who=[*range(60)] * 4)
    here = upload(client, table).url.path
    fields = {
        **{"target": "label", "positive": "no", "group": "who", "drop": ["1e6"], "name": "my test"},
        **{"backends": ["dummy"], "incumbent": "linear", "candidate": "weak", "cv": "4x1", "seeds": "1, 2"},
        **{"primary": "auc", "max_quality_drop": "-0.01", "max_disagreement": "0", "slices": ["colour"]},
        **{"reviewed": ["km, total"], "review_reason": "Measured before.", "smoke": "yes"},
    }
    response = client.get(f"{here}/configure", params=fields)
    (file := tmp_path / "case.yaml").write_text(shown_yaml(response))
    (case,) = load_cases([file]).or_raise()
    assert (case.name, case.seeds, case.split.by, case.split.cv) == ("my-test", (1, 2), "group", "4x1")
    assert (case.data.drop, case.data.positive) == (("1e6",), "no")
    assert [each.name for each in case.backends] == ["dummy", "linear", "weak"]
    assert (case.swap.max_quality_drop, case.swap.max_disagreement) == (-0.01, 0)
    assert case.reviewed[0].columns == ("km, total",)
    assert f"assay run my-test.yaml --out {tmp_path}/store --smoke" in words(response)


def test_a_new_backend_is_offered_and_one_that_names_code_is_not(client, monkeypatch):
    class Median(Backend):
        """Answers with the median."""

        backend: str = "median"

        def fit(self, training):
            raise NotImplementedError

    monkeypatch.setitem(BACKENDS.classes, "median", Median)
    response = client.get("/datasets/example.wine/configure?target=target")
    assert "Answers with the median." in words(response)
    assert offered_backends().keys().isdisjoint({"sklearn", "saved"})


def test_a_mistyped_encoding_loses_no_role(client):
    address = upload(client, small_table()).url.path
    kept = {"target": "label", "group": "colour", "group_pattern": "(.)", "drop_missing_labels": "yes"}
    page = client.get(address, params=kept | {"encoding": "utf-99"})
    assert list(mistakes(page)) == ["encoding"]
    mended = client.post(
        "/drafts", data={"draft": page.url.params["draft"], "encoding": "", "step": "configure"}
    )
    data = shown_case(mended)["data"]
    assert data["group"] == {"column": "colour", "pattern": "(.)"} and data["drop_missing_labels"]


def test_the_second_step_starts_with_the_usual_backends(client):
    response = client.get("/datasets/example.wine/configure?target=target")
    assert yaml.safe_load(shown_yaml(response))["backends"] == ["dummy", "linear", "histgb", "lightgbm"]
    assert "24 fits" in words(response)


SWAP = {"incumbent": "dummy", "candidate": "weak"}


@pytest.mark.parametrize(
    ("fields", "field", "message"),
    [
        ({"backends": []}, "backends", "Choose at least one backend"),
        ({"max_quality_drop": "0.1"}, "incumbent", "need both an incumbent and a candidate"),
        ({"incumbent": "dummy", "candidate": "dummy"}, "candidate", "cannot be compared with itself"),
        (SWAP | {"max_quality_drop": "0,01"}, "max_quality_drop", "0.01 for 1%"),
        (SWAP | {"max_quality_drop": "1%"}, "max_quality_drop", "0.01 for 1%"),
        (SWAP | {"max_quality_drop": "nan"}, "max_quality_drop", "should"),
        (SWAP | {"max_quality_drop": "2"}, "max_quality_drop", "for 2%, write 0.02"),
        (SWAP | {"max_slice_drop": "1"}, "max_slice_drop", "for 1%, write 0.01"),
        (SWAP | {"max_ece_increase": "5"}, "max_ece_increase", "for 5%, write 0.05"),
        ({"floor_metric": "mape", "floor": "10"}, "floor", "for 10%, write 0.1"),
        (SWAP | {"primary": "os:getcwd"}, "primary", "is not a metric"),
        ({"cv": "many"}, "cv", '"many" is not'),
        ({"cv": "500x1"}, "cv", "needs at least 500 rows"),
        ({"split": "time"}, "split", "Name it with “Time”."),
        ({"purge_gap": "3"}, "purge_gap", "only to a split by time"),
        ({"reviewed_score": "yes"}, "review_reason", "Give the reason"),
        ({"threshold": "20"}, "threshold", "For 20%, write 0.2"),
        ({"threshold": "20%"}, "threshold", "0.01 for 1%"),
        ({"incumbent_threshold": "0.2"}, "incumbent_threshold", "There is no incumbent"),
        ({"false_positive": "1"}, "false_negative", "both costs"),
        ({"false_positive": "1", "false_negative": "1,000"}, "false_negative", "such as 1000"),
        ({"false_positive": "-1", "false_negative": "5"}, "false_positive", "greater than or equal to 0"),
        ({"floor": "0.7"}, "floor_metric", "Choose the metric"),
        ({"floor_metric": "auc", "floor": "75"}, "floor", "lies from 0 to 1"),
        ({"floor_metric": "os:getcwd", "floor": "1"}, "floor_metric", "is not a metric"),
        ({"weight": "a"}, "weight", "negative"),
        ({"favourable": "yes"}, "protected", "Tick at least one"),
        ({"protected": "colour", "min_selection_ratio": "0.8"}, "favourable", "Choose it"),
        ({"protected": "colour", "max_harm": "0.1"}, "max_harm", "limits a swap"),
    ],
)
def test_a_bad_setting_is_named_at_its_field_and_starts_nothing(client, store, fields, field, message):
    usual = {"target": "label", "name": "typed by me", "backends": ["linear"]}
    response = client.post(f"{upload(client, small_table()).url.path}/configure", data=usual | fields)
    assert response.status_code == 422 and message in mistakes(response)[field]
    assert 'value="typed by me"' in response.text and not re.search(
        r"[a-z]_[a-z]", mistakes(response)[field].partition("Choose from")[0]
    )
    assert not (store / "experiments").exists()


@pytest.mark.parametrize(
    ("fields", "field", "message"),
    [
        ({"target": "code"}, "target", "a name or number for each row"),
        ({"target": "number"}, "target", "a name or number for each row"),
        ({"group": "label"}, "group", "is the “Target” already"),
        ({"time": "colour"}, "time", "holds categories"),
        ({"time": "a"}, "time", "as a measurement does"),
        ({"positive": "maybe"}, "positive", "is not a label"),
        ({"target": "gappy"}, "drop_missing_labels", "missing"),
        ({"group": "colour", "group_pattern": "("}, "group_pattern", "not a regular expression"),
    ],
)
def test_a_column_that_cannot_have_its_role_is_refused_at_that_field(client, fields, field, message):
    table = small_table().assign(
        code=[f"c{n}" for n in range(240)], number=range(240), gappy=[1, 0, None] * 80
    )
    here = upload(client, table).url.path
    assert message in mistakes(client.get(here, params={"target": "label"} | fields))[field]
    assert client.get(f"{here}/configure").url.path == here


@pytest.mark.parametrize(
    "fields",
    [{"time": "number"}, {"time": "a", "date_format": "number"}, {"target": "number", "task": "regression"}],
)
def test_an_unusual_role_can_be_meant(client, fields):
    here = upload(client, small_table().assign(number=range(240))).url.path
    assert client.get(f"{here}/configure", params={"target": "label"} | fields).url.path.endswith("configure")


@pytest.mark.parametrize("use", ["drop", "categorical"])
def test_a_column_with_units_can_be_dealt_with_where_it_is_refused(client, use):
    refused = upload(client, in_mixed_units())
    assert f'name="{use}" value="mass"' in refused.text and "Cannot be read" in words(client.get("/"))
    mended = client.post("/drafts", data={"draft": refused.url.params["draft"], use: "mass", "step": "data"})
    assert "What to predict" in words(mended) and "Cannot be read" not in words(client.get("/"))


def test_without_a_target_the_second_step_leads_back(client):
    here = upload(client, small_table()).url.path
    assert client.get(f"{here}/configure").url.path == here


def test_half_of_a_drafting_service_is_refused(capsys, store):
    ended = assay(capsys, "workbench", "--out", store, "--draft-model", "m")
    assert ended.code == 2 and "--draft-url" in ended.err
