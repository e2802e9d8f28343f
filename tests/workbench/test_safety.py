import json

import pytest
import yaml

from tests.support import small_table
from tests.workbench.support import shown_yaml, upload, words
from validation_assets.records import limits


@pytest.mark.parametrize("host", ["other.test", "127.0.0.1.other.test", "localhost.other.test:8642", ""])
def test_other_host_names_are_refused(client, host):
    assert client.get("/", headers={"Host": host}).status_code == 400


def test_its_own_names_are_served_with_a_policy_that_allows_nothing_from_outside(client):
    response = client.get("/", headers={"Host": "localhost:9000"})
    assert response.status_code == 200
    assert "default-src 'none'; script-src 'self'" in response.headers["Content-Security-Policy"]
    assert "frame-ancestors 'none'" in response.headers["Content-Security-Policy"]


@pytest.mark.parametrize("origin", ["http://other.test", "http://127.0.0.1:9000", "null", ""])
def test_a_post_from_elsewhere_is_refused_and_writes_nothing(client, store, origin):
    client.headers["Origin"] = origin
    assert upload(client, small_table()).status_code == 403
    assert not store.exists()


@pytest.mark.parametrize("excess", [1, 100_000])
def test_an_upload_above_the_limit_is_refused(client, store, monkeypatch, excess):
    monkeypatch.setattr(limits, "UPLOAD_BYTES", 1000)
    response = upload(client, b"x" * (1000 + excess))
    assert response.status_code in (413, 422)
    assert "above the upload limit of 200 MB" in words(response)
    assert not store.exists()


def test_a_body_of_unknown_length_is_refused(client):
    assert client.post("/scenarios/new", content=iter([b"rows=100"])).status_code == 411


@pytest.mark.parametrize("name", ["model.pkl", "dataset.json", "case.yaml", "table"])
def test_only_tables_are_uploaded(client, store, name):
    assert "is not a table that can be read" in words(upload(client, b"a,b\n1,2\n", name))
    assert not store.exists()


@pytest.mark.parametrize("name", ["../../up.csv", "C:\\Users\\me\\up.csv", "/up.CSV"])
def test_a_file_name_is_no_path(client, store, tmp_path, name):
    upload(client, small_table(), name)
    (file,) = tmp_path.rglob("*.csv")
    assert (file.name, file.parents[1]) == ("up.csv", store / "datasets")


def test_no_address_or_link_leads_out_of_the_store(client, store, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    small_table().to_csv(outside / "table.csv", index=False)
    for name in ("inner", "described"):
        (store / "datasets" / name).mkdir(parents=True)
    (store / "datasets/linked").symlink_to(outside)
    (store / "datasets/inner/table.csv").symlink_to(outside / "table.csv")
    described = {"file": "../../../outside/table.csv", "target": "label", "task": "classification"}
    (store / "datasets/described/dataset.json").write_text(json.dumps(described))
    addresses = {"linked": 404, "%2E%2E": 404, "..%2F..%2Foutside": 404, "inner": 422, "described": 422}
    assert {key: client.get(f"/datasets/{key}").status_code for key in addresses} == addresses
    assert client.get("/").status_code == 200


def test_the_case_takes_only_the_listed_fields(client):
    here = upload(client, small_table()).url.path
    plain = {"target": "label", "name": "t", "backends": "linear"}
    extra = {"file": "other.csv", "test_file": "other.csv", "prepare": "a:b", "model": "m.pkl", "rules": "r"}
    cases = [shown_yaml(client.get(f"{here}/configure", params=each)) for each in (plain, plain | extra)]
    assert cases[0] == cases[1]
    assert set(yaml.safe_load(cases[0])) == {"name", "data", "backends"}


@pytest.mark.parametrize("field", ["backends", "candidate"])
@pytest.mark.parametrize("backend", ["saved", "sklearn", "callable", "{backend: saved, model: m.pkl}"])
def test_no_backend_that_loads_code_can_be_named(client, store, field, backend):
    fields = {"target": "target", "name": "t", "incumbent": "dummy", "candidate": "linear", field: backend}
    response = client.post("/datasets/example.wine/configure", data=fields)
    assert "is not a backend that the workbench offers" in words(response)
    assert not (store / "experiments").exists()


def test_markup_in_a_table_stays_text(client):
    name = '"><script>one()</script>'
    table = small_table().rename(columns={"label": name}).replace({"red": "<img src=x>"})
    here = upload(client, table).url.path
    for address in (here, f"{here}/configure"):
        response = client.get(address, params={"target": name})
        assert name in words(response)
        assert "<script>one" not in response.text and "<img" not in response.text
