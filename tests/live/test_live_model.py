"""A real small model behind llama.cpp (make test-live-model). It tests the protocol, and prints scores."""

import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import closing, suppress
from http.client import HTTPConnection
from pathlib import Path

import pytest
from sklearn.datasets import load_breast_cancer

import validation_assets as assay
from validation_assets.config.bundled import PACKS
from validation_assets.store.run import Run

MODEL = "SmolLM2-135M-Instruct"

pytestmark = pytest.mark.live


@pytest.fixture(scope="module")
def endpoint(tmp_path_factory):
    if not (folder := os.environ.get("ASSAY_TEST_LLAMA")):
        pytest.skip("ASSAY_TEST_LLAMA does not name a folder with bin/llama-server and model.gguf")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [Path(folder, "bin/llama-server"), "--model", Path(folder, "model.gguf"), "--alias", MODEL]
    command += f"--host 127.0.0.1 --port {port} --offline --threads 1 --parallel 1 --ctx-size 4096".split()
    log = tmp_path_factory.mktemp("server") / "log"
    with log.open("wb") as file:
        server = subprocess.Popen(command, stdout=file, stderr=file)
    try:
        deadline = time.monotonic() + 300
        while not _is_ready(port):
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        server.kill()
        server.wait()


def _is_ready(port):
    with suppress(OSError), closing(HTTPConnection("127.0.0.1", port, timeout=5)) as connection:
        connection.request("GET", "/health")
        return connection.getresponse().status == 200
    return False


def shown(result):
    (case,) = result.cases
    print(f"\n{case.verdict} {case.run_dir}")
    for each in case.metrics:
        print(each.backend, each.metric, each.value, each.low, each.high)
    for each in case.findings:
        if each.verdict != "NOT_APPLICABLE" and each.family not in ("leak", "split"):
            print(each.verdict, each.check, each.message)
    return Run.open_verified(case.run_dir)


def test_a_small_model_writes_and_judges_a_pack(endpoint, tmp_path):
    pack = shutil.copytree(PACKS / "case-conference", tmp_path / "pack")
    battery = {"id": "few", "suts": ["stand-in"], "axes": [], "cases": ["cc-01", "cc-02", "cc-03"]}
    (pack / "battery.yaml").write_text(json.dumps({"batteries": [battery]}))
    binding = {"model_id": MODEL, "endpoint": endpoint, "concurrency": 1, "timeout": 900}
    # Without the penalty so small a model repeats itself until it is cut off.
    params = {"max_tokens": 400, "temperature": 0, "repeat_penalty": 1.2}
    judge = {"kind": "openai_compat", "binding": binding | {"params": params}}
    (pack / "judge.yaml").write_text(json.dumps(judge | {"grading": {"include_document": False}}))
    live = {"endpoint": endpoint, "models": MODEL, "params": params, "call_timeout": 900, "concurrency": 1}

    run = shown(result := assay.run(pack, live=live, out=tmp_path / "store"))

    outputs, grades = run.tables["outputs"], run.tables["grades"]
    print(outputs[["status", "completion_tokens", "text"]], grades[["status", "score", "reason"]], sep="\n")
    assert result.complete and result.verdict != "PASS" and "Dry run" not in run.report.facts.stamps
    assert set(outputs["status"]) <= {"ok", "truncated"} and (outputs["completion_tokens"] > 0).all()
    assert len(grades) == 4 * (outputs["status"] == "ok").sum() > 0
    finished = grades[~grades["reason"].str.startswith("Judge truncated")]
    assert len(finished) > len(grades) / 2 and (finished["status"] == "graded").all()
    assert grades["structured"].all()


def test_a_small_model_predicts_a_table_against_lightgbm(endpoint, tmp_path):
    table = load_breast_cancer(as_frame=True).frame.sample(100, random_state=0)
    table["diagnosis"] = table["target"].map({0: "malignant", 1: "benign"})
    table[[*table.columns[:2], "diagnosis"]].to_csv(tmp_path / "tumours.csv", index=False)
    served = {"url": endpoint, "model": MODEL, "concurrency": 1, "params": {"max_tokens": 32}}
    case = {
        "data": {"file": "tumours.csv", "target": "diagnosis"},
        "split": {"cv": "holdout"},
        "backends": [
            "dummy",
            "lightgbm",
            {"backend": "llm", "endpoint": served, "examples": 4},
        ],
        "swap": {"incumbent": "lightgbm", "candidate": "llm", "max_tokens_per_answer": 1000},
    }
    (tmp_path / "case.yaml").write_text(json.dumps(case))

    run = shown(result := assay.run(tmp_path / "case.yaml", out=tmp_path / "store", jobs=1))

    verdicts = {each.check: each.verdict for each in run.result.findings}
    assert result.complete and verdicts["answer_coverage"] == verdicts["tokens_per_answer"] == "PASS"
    assert verdicts["quality_drop"] != "PASS" and not any(cell.labels_only for cell in run.result.cells)
    assert run.tables["predictions"].query("backend == 'llm'")["prediction"].nunique() > 10
