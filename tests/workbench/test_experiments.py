"""Real processes, through the real pipeline."""

import html
import re
import shutil

import psutil
import pytest
from filelock import FileLock

from tests.support import small_table
from tests.workbench.support import client_of, key_of, scored, shown_case, until, upload, words
from validation_assets import compare, run
from validation_assets.workbench import history
from validation_assets.workbench.experiments import Process
from validation_assets.workbench.pages.results import digest

pytestmark = pytest.mark.e2e


def start(client, store, **fields):
    here = upload(client, small_table()).url.path
    usual = {"target": "label", "name": "trial", "backends": ["linear"], "cv": "3x1"}
    address = client.post(f"{here}/configure", data=usual | fields).url.path
    return history.experiment(store, address.rpartition("/")[2]), address


@pytest.fixture(scope="module")
def two(tmp_path_factory):
    store = tmp_path_factory.mktemp("two")
    settings = {"linear": {"floor_metric": "auc", "floor": "0.6"}, "dummy": {}}
    started = [
        start(client_of(store), store, backends=[name], name=name, **own)[0] for name, own in settings.items()
    ]
    until(lambda: all(each.state != "running" for each in started))
    return store, started


def test_a_new_server_finds_finished_experiments_and_their_dossiers(two):
    store, (first, _) = two
    client = client_of(store)
    assert "label in table · linear PASS" in words(client.get("/experiments"))
    served = client.get(f"/experiments/{first.id}/dossier.html")
    assert served.content == first.run().result.dossier.read_bytes()
    for name in ("case.yaml", "..%2F..%2F..%2Fexperiments", "manifest.json%00"):
        assert client.get(f"/experiments/{first.id}/{name}").status_code == 404
    assert client.post(f"/datasets/{first.start.dataset}/remove").status_code == 422
    assert "positive is “yes”" in words(client.get(f"/datasets/{first.start.dataset}"))


def test_every_dossier_is_listed_and_leads_back(two):
    store, (first, _) = two
    client = client_of(store)
    address = f"/dossiers/{first.ending.run.removeprefix('runs/')}/dossier.html"
    assert address in client.get("/dossiers").text and address in client.get(f"/experiments/{first.id}").text
    assert f'href="/experiments/{first.id}"' in client.get(address).text


def test_results_offer_an_action_and_name_what_was_waived(client, store):
    table = small_table()
    table["hint"] = (table["label"] == "yes") * 5.2 + table["b"]
    here, fields = (
        upload(client, table).url.path,
        {"target": "label", "name": "leak", "backends": "linear", "cv": "3x1"},
    )
    review = {"reviewed": "hint", "review_reason": "Measured first.", "reviewed_score": "yes"}
    open_, waived = (client.post(f"{here}/configure", data=fields | more).url.path for more in ({}, review))
    until(lambda: all(each.state != "running" for each in history.experiments(store)))
    assert "hint Leave out Make it the group Known at prediction time" in words(client.get(open_))
    assert "target_copy hint" in words(client.post(f"{open_}/again", data={"step": "configure"}))
    mended = client.post(f"{open_}/again", data={"change": "drop=hint&step=configure"})
    assert shown_case(mended)["data"]["drop"] == ["hint"] and "target_copy" not in words(mended)
    assert "Waived by a review" in words(client.get(waived))
    ids = {"id": [each.id for each in history.experiments(store)]}
    compared = words(client.get("/compare", params=ids | {"incumbent": "linear", "candidate": "linear"}))
    assert "target_copy INCONCLUSIVE hint waived hint" in compared and "linear-of-A" in compared
    assert str(store) not in compared and "{" not in compared


def test_implausible_answers_are_accepted_for_that_model_alone(client, store):
    tables = {
        "incumbent": scored().assign(prediction=lambda rows: 1 - rows["prediction"]),
        "candidate": scored(),
    }
    fields = {f"{side}_table": key_of(client, table, f"{side}.csv") for side, table in tables.items()}
    address = client.post("/predictions/configure", data=fields | {"positive": "1"}).url.path
    until(lambda: history.experiments(store)[0].state != "running")
    change = re.search(r'value="(accepted=[^"]+)"', client.get(address).text)[1]
    page = client.post(f"{address}/again", data={"change": html.unescape(change), "review_reason": "Meant."})
    assert shown_case(page)["reviewed"] == [
        {"check": "plausible_answers", "backends": ["incumbent"], "reason": "Meant."}
    ]


def test_the_command_on_the_page_repeats_the_experiment(two):
    store, (first, _) = two
    (again,) = run(first.case_file, out=store).cases
    assert all(cell.reused for cell in again.cells) and again.run_id == first.run().result.run_id


def test_two_are_compared_by_the_ordinary_swap(two):
    store, started = two
    client, ids = client_of(store), {"id": [each.id for each in started]}
    assert "Backends linear dummy" in words(client.get("/compare", params=ids))
    paired = words(client.get("/compare", params=ids | {"incumbent": "linear", "candidate": "dummy"}))
    assert "FAIL required quality_drop" in paired
    assert "does not use all that was set in A Metric with a floor · Floor." in paired
    assert "is not a backend" in words(client.get("/compare", params=ids | {"incumbent": "../linear"}))
    assert "Tick two" in words(client.get("/compare", params={"id": started[0].id}))


def test_a_passing_swap_is_not_picked_out_of_a_smoke_run(two):
    old, new = (each.run().path for each in reversed(two[1]))
    (case,) = compare(old, new).cases
    assert "swap" in [each.anchor for each in digest(case)]
    assert "swap" not in [each.anchor for each in digest(case.model_copy(update={"smoke": True}))]


def test_an_edited_run_is_not_shown(two, tmp_path):
    first = two[1][0]
    store = shutil.copytree(two[0], tmp_path / "copy")
    client = client_of(store)
    assert "linear PASS" in words(client.get("/experiments"))
    (dossier := store / first.ending.run / "dossier.html").chmod(0o644)
    dossier.write_text("All is well.")
    assert "linear run altered" in words(client.get("/experiments"))
    assert "dossier.html has changed" in words(page := client.get(f"/experiments/{first.id}"))
    assert "PASS" not in words(page)
    assert client.get(f"/experiments/{first.id}/dossier.html").status_code == 422
    shutil.rmtree(dossier.parent)
    (store / "experiments" / first.id / "case.yaml").unlink()
    assert "linear run deleted" in words(client.get("/experiments"))
    assert "Its results cannot be shown" in words(client.get(f"/experiments/{first.id}"))


def test_results_say_when_their_table_has_changed_since(two):
    store, (first, _) = two
    table = store / "datasets" / first.start.dataset / "table.csv"
    original = table.read_bytes()
    table.write_bytes(original + b"\n")
    shown = words(client_of(store).get(f"/experiments/{first.id}"))
    table.write_bytes(original)
    assert "table.csv has changed since the run" in shown


def test_cancel_stops_every_process_and_resume_keeps_the_finished_fits(client, store):
    experiment, address = start(client, store, cv="10x2", backends=["dummy"])
    until(lambda: (step := experiment.step).stage == "fit" and step.done)
    parent = psutil.Process(experiment.read(Process).pid)
    family = [parent, *parent.children(recursive=True)]
    assert "CANCELLED" in words(client_of(store).post(f"{address}/cancel"))
    until(lambda: not any(map(is_alive, family)))
    assert not list(store.glob("runs/*/*"))
    client.post(f"{address}/resume")
    until(lambda: experiment.state != "running")
    assert any(cell.reused for cell in experiment.run().result.cells)


def test_a_lost_process_shows_as_interrupted_and_its_id_is_not_trusted_again(client, store):
    (store / "experiments").mkdir(parents=True)
    with FileLock(store / "experiments/turn.lock"):
        experiment, address = start(client, store)
        until(lambda: "Waiting for its turn" in words(client.get(address)))
        assert "queued" in words(client.get("/experiments"))
        psutil.Process(experiment.read(Process).pid).kill()
        until(lambda: experiment.state == "interrupted")
    experiment.write(Process(pid=psutil.Process().pid, born=0))
    assert "INTERRUPTED" in words(client.get(address))
    shutil.rmtree(store / "datasets")
    client.post(f"{address}/resume")
    until(lambda: experiment.state == "failed")
    assert "It could not finish" in words(client.get(address))


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
