"""The backend `llm`, against a loopback imitation."""

import json
import math
import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import validation_assets as assay
from tests.capabilities.documents.in_process import case_of, found, result_of
from tests.capabilities.documents.packs import served, write_pack
from tests.capabilities.documents.server import Raw, asked, completion, echo, serving
from validation_assets.backends.base import BACKENDS, Training
from validation_assets.cli.main import main
from validation_assets.pipeline.prepare import preflight
from validation_assets.records.dataset import Schema
from validation_assets.records.errors import InputError
from validation_assets.store.run import Run
from validation_assets.store.store import Store
from validation_assets.workbench.choices import offered_backends

ROWS = pd.DataFrame({"x": [1.0, np.nan, 0.25, 4.0]})


def with_logprobs(letter, chances, lead=""):
    listed = [{"token": lead + text, "logprob": math.log(chance)} for text, chance in chances.items()]
    opening = {"token": '{"answer": "'.removesuffix(lead)}
    tokens = [opening, {"token": lead + letter, "logprob": -0.1, "top_logprobs": listed}, {"token": '"}'}]
    body = json.loads(completion(json.dumps({"answer": letter})).body)
    body["choices"][0]["logprobs"] = {"content": tokens}
    return Raw(json.dumps(body))


def knowing(body):
    chance = 1 / (1 + math.exp(-3 * json.loads(asked(body))["x"]))
    return with_logprobs("AB"[chance > 0.5], {"A": 1 - chance, "B": chance})


def llm(url, endpoint=None, **settings):
    return {
        "backend": "llm",
        "endpoint": {"url": url, "model": "m", "retries": 0} | (endpoint or {}),
    } | settings


def fitted(server, classes=("no", "yes"), y=(0, 0, 0, 1), **settings):
    task = {0: "regression", 2: "binary"}.get(len(classes), "multiclass")
    schema = Schema(target="t", task=task, classes=classes, features={"x": "number"})
    return BACKENDS.parse(llm(server.url, **settings)).fit(
        Training(schema, ROWS, np.array(y), 0, 1, "cpu", None)
    )


def write_case(folder, backend, labels=None, **settings):
    random = np.random.default_rng(0)
    table = pd.DataFrame({"x": random.normal(size=200).round(5)})
    table["label"] = np.where(random.logistic(size=200) < 3 * table["x"], "yes", "no")
    (table if labels is None else table.assign(label=labels)).to_csv(folder / "table.csv", index=False)
    case = {
        "data": {"file": "table.csv", "target": "label"},
        "split": {"cv": "holdout"},
        "backends": [backend],
    }
    (folder / "case.yaml").write_text(json.dumps(case | settings))
    return folder / "case.yaml"


@pytest.mark.parametrize("lead", ["", ' "'])
def test_probabilities_are_the_letters_share_of_the_alternatives(lead):
    reply = with_logprobs("B", {"B": 0.5, 'B"': 0.1, "A": 0.2, "Because": 0.15}, lead)
    with serving(lambda _: reply) as server:
        answers = fitted(server).ask(ROWS[:1])
        three = fitted(server, ("a", "b", "c")).ask(ROWS[:1])
    assert answers.values == pytest.approx([0.75]) and not answers.labels_only
    assert three.values[0] == pytest.approx(np.array([0.2, 0.6, 0.05]) / 0.85)


@pytest.mark.parametrize("refuses", [False, True])
def test_stated_confidence_is_no_probability(refuses):
    def answer(body):
        if refuses and "logprobs" in body:
            return Raw('{"error": {"message": "logprobs are not supported with this model."}}', 400)
        return completion('<think>{"answer": "A"}</think>{"answer": "B", "confidence": 0.7}')

    with serving(answer) as server:
        answers = fitted(server).ask(ROWS)
    assert answers.labels_only and list(answers.values) == [1] * 4


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        *(
            (completion(text), "malformed")
            for text in ("B", '{"answer": "C"}', '{"answer": ["B"]}', "{}", "")
        ),
        (completion(None, refusal="No."), "refused"),
        (completion('{"answer": "B"}', "length"), "truncated"),
        (Raw("{}", 500), "error"),
    ],
)
def test_an_unanswered_row_keeps_its_place(reply, status):
    with serving(lambda body: reply if "null" in asked(body) else knowing(body)) as server:
        answers = (predictor := fitted(server)).ask(ROWS)
        with pytest.raises(ValueError, match="1 of 4 rows got no answer"):
            predictor.predict(ROWS)
    assert list(answers.calls["status"]) == ["ok", status, "ok", "ok"] and answers.values[1] == 0.25


@pytest.mark.parametrize(("answer", "value"), [("2.5", 2.5), ("0", 0), ("NaN", 7), ("true", 7), ('"2"', 7)])
def test_a_regression_is_answered_with_a_number(answer, value):
    with serving(lambda _: completion(f'{{"answer": {answer}}}')) as server:
        assert list(fitted(server, (), [6.0, 8.0, 7.0, 7.0]).ask(ROWS[:1]).values) == [value]


def test_examples_hold_every_class_and_are_recorded():
    with serving(lambda _: completion("")) as server:
        prompt = fitted(server, examples=2, serialisation="lines").ask(ROWS[:1]).prompt
    sent = server.requests[0]["body"]["messages"]
    assert sent[:-1] == prompt[["role", "content"]].to_dict("records") and sent[-1]["content"] == "x: 1"
    assert list(prompt.query("training_row == 3")["content"]) == ["x: 4", '{"answer": "B"}']


def test_a_saved_model_holds_no_consent():
    with serving(knowing) as server:
        predictor = fitted(server)
    consented = replace(predictor, endpoint=predictor.endpoint.with_consent())
    assert pickle.loads(pickle.dumps(consented)).endpoint == predictor.endpoint != consented.endpoint


def test_the_fingerprint_follows_what_decides_an_answer():
    def identity(endpoint=None, **settings):
        return str(BACKENDS.parse(llm("http://127.0.0.1:1/v1", endpoint, **settings)).identity())

    changed = [identity(task="a"), identity(examples=1), identity(serialisation="lines")]
    changed += [identity({"params": {"top_p": 0.5}}), identity({"retries": 1}), identity({"model": "n"})]
    assert len({identity(), *changed}) == 7 and identity({"concurrency": 2}, max_calls=5) == identity()
    assert "llm" not in offered_backends()


def test_calls_are_counted_first_and_need_consent(tmp_path, caplog, monkeypatch):
    monkeypatch.delenv("ASSAY_ALLOW_REMOTE", raising=False)
    remote = llm("https://models.invalid/v1", max_calls=400)
    path = write_case(tmp_path, remote, split={"cv": "3x2"})
    with pytest.raises(InputError, match="--allow-remote"):
        preflight(case_of(path))
    preflight(case_of(path, allow_remote=True))
    assert "400 calls to m at models.invalid" in caplog.text
    with pytest.raises(InputError, match=r"800 calls.*max_calls is 400"):
        preflight(case_of(write_case(tmp_path, remote, split={"cv": "3x2"}, seeds=[0, 1]), allow_remote=True))


def test_no_test_label_reaches_a_prompt(tmp_path):
    """Each label is a number of its own, so a request that held one would show it."""
    labels = 7_000_000 + np.random.default_rng(1).permutation(200) * 1001.0
    with serving(lambda _: completion('{"answer": 0}')) as server:
        path = write_case(tmp_path, llm(server.url, examples=1000), labels, default_checks=False)
        run = Run.open_verified(assay.run(path, out=tmp_path / "store").cases[0].run_dir)
    sent, splits = json.dumps([each["body"] for each in server.requests]), run.tables["splits"]
    seen = {row for row, label in enumerate(labels) if f"{label:.0f}" in sent}
    assert seen == set(splits.query("side == 'train'")["row"]) and len(server.requests) == 200 - len(seen) > 0


def test_a_swap_counts_lost_rows_resumes_and_is_priced(tmp_path):
    def flaky(body):
        return Raw("{}", 500) if down and json.loads(asked(body))["x"] > 1 else knowing(body)

    with serving(flaky) as server:
        backend = llm(server.url, {"prices": {"input": 1000, "output": 2000}})
        limits = {"max_tokens_per_answer": 20, "max_cost_per_answer": 0.01, "max_memory_ratio": 2}
        swap = {"incumbent": "linear", "candidate": "llm"} | limits
        path, down = write_case(tmp_path, backend, backends=["linear", backend], swap=swap), True
        (first,) = assay.run(path, out=tmp_path / "store").cases
        rows, down = len(server.requests), False
        (second,) = assay.run(path, out=tmp_path / "store").cases
    lost = found(first, "answer_coverage").details["error"]
    assert not first.complete and found(first, "coverage").value == lost == len(server.requests) - rows
    assert len(Run.open_verified(first.run_dir).tables["predictions"]) == 2 * rows
    assert second.complete and found(second, "coverage").verdict == "PASS"
    tokens, cost = (found(second, f"{name}_per_answer") for name in ("tokens", "cost"))
    assert (tokens.value, tokens.verdict, cost.verdict) == (16, "PASS", "FAIL")
    assert cost.value == pytest.approx(0.021) and found(second, "memory_ratio").verdict == "NOT_CHECKED"
    assert not found(second, "inference_consistency", "llm").is_open
    dossier = second.dossier.read_text()
    assert "may be in its training data" in dossier and "not an agent with tools" in dossier


def test_without_log_probabilities_the_swap_is_on_labels(tmp_path):
    def labels(body):
        return completion(json.dumps({"answer": "AB"[json.loads(asked(body))["x"] > 0]}))

    with serving(labels) as server:
        swap = {"incumbent": "linear", "candidate": "llm", "max_ece_increase": 0.5}
        path = write_case(tmp_path, None, backends=["linear", llm(server.url)], swap=swap)
        (result,) = assay.run(path, out=tmp_path / "store").cases
    values = {each.metric: each.value for each in result.metrics if each.backend == "llm"}
    assert values["accuracy"] > 0.7 and values["log_loss"] is values["auc"] is None
    assert found(result, "quality_drop").subject == ("balanced_accuracy",)
    assert found(result, "calibration").verdict == "NOT_CHECKED"


def test_a_limit_on_cost_cannot_be_met_without_prices(tmp_path):
    swap = {"incumbent": "old", "candidate": "new", "max_cost_per_answer": 1, "max_tokens_per_answer": 10}
    with serving(echo) as server:
        suts = [served(server.url, name) for name in ("old", "new")]
        result = result_of(write_pack(tmp_path, cases=3, axes={}, suts=suts, battery={"swap": swap}))
    assert found(result, "cost_per_answer").is_open and found(result, "tokens_per_answer").verdict == "FAIL"


@pytest.mark.e2e
@pytest.mark.parametrize("roles", [("linear", "llm"), ("llm", "linear")])
def test_two_saved_runs_swap_without_a_further_call(tmp_path, roles):
    with serving(
        lambda body: completion("") if json.loads(asked(body))["x"] > 1 else knowing(body)
    ) as server:
        backends = {"linear": "linear", "llm": llm(server.url)}
        old, new = (
            assay.run(write_case(tmp_path, backends[name]), out=tmp_path / "store").cases[0].run_dir
            for name in roles
        )
        calls = len(server.requests)
        with pytest.raises(SystemExit):
            main(["swap", "--incumbent", str(old), "--candidate", str(new), "--out", str(tmp_path / "swap")])
    (path,) = Store(tmp_path / "swap").runs()
    result = Run.open_verified(path).result
    assert len(server.requests) == calls and found(result, "answer_coverage").is_open
    assert found(result, "quality_drop").value is not None and result.verdict != "PASS"
