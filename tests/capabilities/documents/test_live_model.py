"""A real small model behind a real server (make test-live-model). It tests the protocol, not the judging."""

import json
import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import suppress

import pytest

import validation_assets as assay
from validation_assets.config.bundled import PACKS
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
        server = subprocess.Popen(
            [*command, "--dtype", "float32"],
            env=environment,
            stdout=file,
            stderr=file,
            start_new_session=True,
        )
    try:
        deadline = time.monotonic() + 900
        while not _listens(port):
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(1)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)  # it generates in a child process
        server.wait()


def _listens(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port), timeout=1):
        return True
    return False


def test_a_small_model_writes_and_judges_a_pack(endpoint, tmp_path):
    pack = shutil.copytree(PACKS / "case-conference", tmp_path / "pack")
    (pack / "battery.yaml").write_text("batteries: [{id: one, suts: [stand-in], axes: [], cases: [cc-01]}]")
    binding = {"model_id": MODEL, "endpoint": endpoint, "concurrency": 1, "timeout": 900}
    judge = {"kind": "openai_compat", "binding": binding | {"params": {"max_tokens": 32}}}
    (pack / "judge.yaml").write_text(json.dumps(judge))
    params = {"max_tokens": 400, "temperature": 0}
    live = {"endpoint": endpoint, "models": MODEL, "params": params, "call_timeout": 900}

    result = assay.run(pack, live=live, out=tmp_path / "store")

    run = Run.open_verified(result.cases[0].run_dir)
    outputs, grades = run.tables["outputs"], run.tables["grades"]
    print(outputs[["status", "prompt_tokens", "completion_tokens"]], grades[["status", "reason"]], sep="\n")
    assert result.complete and result.verdict != "PASS" and "Dry run" not in run.report.facts.stamps
    assert set(outputs["status"]) <= {"ok", "truncated"} and (outputs["completion_tokens"] > 0).all()
    assert len(grades) == 4 * (outputs["status"] == "ok").sum() > 0
    assert (grades["score"].notna() == (grades["status"] == "graded")).all() and grades["raw"].all()
