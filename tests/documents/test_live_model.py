"""A real small model behind a real server (make test-live-model). It tests the protocol, not the judging."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import suppress

import pytest

import validation_assets as assay
from validation_assets.records.bundled import PACKS
from validation_assets.store.run import Run

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"

pytestmark = pytest.mark.live


@pytest.fixture
def endpoint(tmp_path):
    if not (program := os.environ.get("ASSAY_TEST_TRANSFORMERS")):
        pytest.skip("ASSAY_TEST_TRANSFORMERS does not name the transformers command")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [program, "serve", MODEL, "--host", "127.0.0.1", "--port", str(port), "--device", "cpu"]
    environment = os.environ | {"HF_HUB_DISABLE_TELEMETRY": "1", "DO_NOT_TRACK": "1"}
    log = tmp_path / "server.log"
    with log.open("wb") as file:
        server = subprocess.Popen([*command, "--dtype", "float32"], env=environment, stdout=file, stderr=file)
    try:
        deadline = time.monotonic() + 900
        while not _listens(port):
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(1)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        server.kill()
        server.wait()


def _listens(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port), timeout=1):
        return True
    return False


def test_a_small_model_writes_and_judges_a_pack(endpoint, tmp_path):
    pack = shutil.copytree(PACKS / "case-conference", tmp_path / "pack")
    battery = "{id: few, suts: [stand-in], axes: [], cases: [cc-01, cc-02, cc-03]}"
    (pack / "battery.yaml").write_text(f"batteries: [{battery}]")
    params = {"max_tokens": 200, "temperature": 0}
    live = {"endpoint": endpoint, "models": MODEL, "judge_model": MODEL, "params": params, "concurrency": 1}

    result = assay.run(pack, live=live | {"call_timeout": 900}, out=tmp_path / "store")

    run = Run.open_verified(result.cases[0].run_dir)
    outputs, grades = run.tables["outputs"], run.tables["grades"]
    print(outputs[["status", "prompt_tokens", "completion_tokens"]], grades.value_counts("status"), sep="\n")
    assert result.complete and result.verdict != "PASS" and "Dry run" not in run.report.facts.stamps
    assert set(outputs["status"]) <= {"ok", "truncated"} and (outputs["completion_tokens"] > 0).all()
    assert len(grades) == 4 * (outputs["status"] == "ok").sum() > 0
    assert (grades["score"].notna() == (grades["status"] == "graded")).all() and grades["raw"].all()
