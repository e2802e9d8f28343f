"""Kills, a full disk and two commands at once."""

import json
import random
import resource
import subprocess
import time
from contextlib import suppress

import psutil
import pytest
import yaml

from tests.operations.support import ASSAY, environment, eventually, is_alive
from tests.pipeline.estimators import troubled
from tests.support import small_table
from validation_assets.store.entry import Entry
from validation_assets.store.run import Run
from validation_assets.store.store import Store

pytestmark = pytest.mark.e2e


def write_case(folder, *backends):
    small_table(3000).to_csv(folder / "table.csv", index=False)
    case = {"data": {"file": "table.csv", "target": "label"}, "backends": list(backends)}
    (folder / "case.yaml").write_text(yaml.safe_dump(case))


def start(folder, store, **options):
    command = [*ASSAY, "run", "case.yaml", "--out", store, "--json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, cwd=folder, env=environment(), **pipes, **options)


def finish(process):
    out, err = process.communicate(timeout=600)
    assert process.returncode == 0, err
    return json.loads(out)["cases"][0]


def numbers(case):
    return case["metrics"], case["findings"]


def kill_and_see_that_nothing_lingers(process):
    with suppress(psutil.NoSuchProcess):
        family = psutil.Process(process.pid).children(recursive=True)
        process.kill()
        eventually(lambda: not any(map(is_alive, family)), 60)
    process.communicate()


def assert_only_whole_evidence(store):
    assert all(Entry.open(path).is_intact() for path in store.glob("cache/*/*"))
    assert not any(Run.open(path).changes() for path in Store(store).runs())


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("durability")
    write_case(folder, "lightgbm", troubled("slow", "none", pause=0.4))
    return folder, finish(start(folder, "clean"))


def test_a_killed_command_resumes_to_the_same_numbers(undisturbed):
    folder, clean = undisturbed
    store, chance = folder / "killed", random.Random()
    chance.seed(seed := chance.getrandbits(32))
    print("seed", seed)
    # Of some twenty entries, each stretch has one kill: preparing, fitting twice, and concluding.
    for low, high in ((0, 2), (4, 8), (9, 14), (17, 19)):
        process, entries = start(folder, store), chance.randint(low, high)
        eventually(lambda: store.exists() and len(list(store.glob("cache/*/*"))) >= entries)  # noqa: B023
        time.sleep(chance.uniform(0, 0.4))
        kill_and_see_that_nothing_lingers(process)
        assert_only_whole_evidence(store)
    resumed = finish(start(folder, store))
    assert numbers(resumed) == numbers(clean)
    assert all(cell["reused"] for cell in resumed["cells"])
    assert not list(store.glob("tmp/*/new"))


def test_a_worker_stuck_in_native_code_dies_with_its_command(tmp_path):
    write_case(tmp_path, troubled("hang"))
    process = start(tmp_path, "store")
    eventually(lambda: any(log.read_text() for log in tmp_path.glob("store/tmp/*/worker.log")))
    kill_and_see_that_nothing_lingers(process)
    assert not Store(tmp_path / "store").runs()


def test_writes_that_fail_leave_no_partial_evidence(undisturbed):
    folder, clean = undisturbed

    def limit_files():  # as a full disk does, this makes writes fail midway
        resource.setrlimit(resource.RLIMIT_FSIZE, (600_000, 600_000))

    process = start(folder, "full", preexec_fn=limit_files)
    _, err = process.communicate(timeout=600)
    assert (process.returncode, "Traceback" in err) == (4, False), err
    assert_only_whole_evidence(folder / "full")
    assert numbers(finish(start(folder, "full"))) == numbers(clean)


def test_two_commands_share_a_store(undisturbed):
    folder, clean = undisturbed
    together = [start(folder, "shared"), start(folder, "shared")]
    assert [numbers(finish(process)) for process in together] == [numbers(clean)] * 2
    assert len(Store(folder / "shared").runs()) == 2
    assert_only_whole_evidence(folder / "shared")
