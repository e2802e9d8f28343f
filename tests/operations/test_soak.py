"""`kill -9` at random moments of nightly and sensor runs. Every tenth kill takes Dagster down as well."""

import os
import random
import time
from collections import Counter
from contextlib import suppress

import joblib
import psutil
import pytest
import yaml

from tests.operations.support import (
    HURRIED,
    WATCHING,
    dagster_ui,
    eventually,
    is_alive,
    model,
    run_of,
    webhook,
)
from tests.support import small_table
from validation_assets.records.execution import Execution
from validation_assets.resources.instance import open_instance
from validation_assets.store.run import Run
from validation_assets.store.store import Store

pytestmark = pytest.mark.soak

KILLS = int(os.environ.get("ASSAY_TEST_KILLS", "3"))
MONITORING = {"run_monitoring": {"enabled": True, "start_timeout_seconds": 45, "poll_interval_seconds": 5}}
PROFILE = HURRIED | {"dagster": HURRIED["dagster"] | MONITORING}


def test_every_version_is_validated_exactly_once_and_the_queue_empties(tmp_path):
    (pack := tmp_path / "pack").mkdir()
    (pack / "incoming").mkdir()
    small_table(3000).to_csv(pack / "held_out.csv", index=False)
    joblib.dump(model(1), pack / "production.joblib")
    (pack / "churn.yaml").write_text(yaml.safe_dump(WATCHING))
    for name in ("iris", "wine"):
        (pack / f"{name}.yaml").write_text(
            f"data: {{example: {name}}}\nsplit: {{cv: 2x1}}\nbackends: [linear]\n"
        )
    (tmp_path / "profile.yaml").write_text(yaml.safe_dump(PROFILE))
    store, dice, expected, kills = Store(tmp_path / "assay-evidence"), random.Random(0), {}, 0

    def waiting():
        return len(expected) - len(list(store.root.glob("watched/churn/*.txt")))

    def steps_done(process):
        """-1 among its imports."""
        return instance.get_run_stats(run_id).steps_succeeded if (run_id := run_of(process)) else -1

    def kill_a_run(ui):
        """False if the run ended before its moment came."""
        while waiting() < 4 and len(expected) < 2 + KILLS // 3:
            name, worse = f"v{len(expected)}.joblib", len(expected) % 2 == 1
            joblib.dump(model(len(expected) + 2, worse=worse), pack / "incoming" / name)
            expected[name] = "FAIL" if worse else "PASS"
        # A moment is a number of finished steps, since on a busy machine any span of seconds ends early.
        # Every other one is in the last two of the ten, which freeze the run and tell of it.
        victim = dice.choice(eventually(ui.run_processes))
        steps = dice.randint(-2, 7) if kills % 2 else dice.choice([8, 8, 9])
        while is_alive(victim) and steps_done(victim) < steps:
            time.sleep(0.02)
        time.sleep(dice.uniform(0, 0.05 if steps == 9 else 0.5))
        if not is_alive(victim):
            return False
        whole = (kills + 1) % 10 == 0 or kills + 1 == KILLS
        for process in [ui.process, *ui.process.children(recursive=True)] if whole else [victim]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        eventually(lambda: not is_alive(victim))
        return True

    with open_instance(Execution(out=store.root, **PROFILE)) as instance, webhook() as (hook, calls):
        while kills < KILLS:
            with dagster_ui(tmp_path, "pack", "--profile", "profile.yaml", HOOK=hook) as ui:
                for _ in range(min(10, KILLS - kills)):
                    while not kill_a_run(ui):
                        pass
                    kills += 1
        with dagster_ui(tmp_path, "pack", "--profile", "profile.yaml", HOOK=hook) as ui:
            before = {run["id"] for run in ui.runs()}
            eventually(lambda: not waiting(), 900)
            eventually(
                lambda: [r for r in ui.runs("nightly") if r["id"] not in before and r["status"] == "SUCCESS"]
            )
            ui.stop_schedule()
            eventually(lambda: ui.is_idle() and not list(store.root.glob("outbox/*.json")))
            lanes = {(run["jobName"], run["tags"].get("assay/lane")) for run in ui.runs()}
            assert lanes - {("publish_hub", "hub")} == {
                ("nightly", "cases"),
                ("validate_version", "versions"),
            }
            ended = Counter(
                (run["jobName"], run["tags"].get("assay/verdict", run["status"])) for run in ui.runs()
            )

    runs = [Run.open_verified(path) for path in store.runs("churn.versions")]
    assert sorted(
        (run.report.provenance.release.partition("@")[0], run.result.verdict) for run in runs
    ) == sorted(expected.items())
    told = {call["run_id"] for call in calls if call["verdict"] == "FAIL"}
    assert told == {run.result.run_id for run in runs if run.result.verdict == "FAIL"}
    assert not list(store.root.glob("running/*"))
    print(f"{kills} kills, {len(expected)} versions. Dagster's runs: {dict(ended)}")
