"""Reasoning models and failing services, as loopback imitations."""

import json

import pytest

from tests.capabilities.documents.in_process import case_of, evidence_of, found, result_of
from tests.capabilities.documents.packs import served, write_pack
from tests.capabilities.documents.server import Raw, asked, completion, echo, fair_judge, serving
from validation_assets.capabilities.documents.live import live_from
from validation_assets.cli.document_options import DocumentOptions
from validation_assets.llm.chat import Chat
from validation_assets.llm.endpoint import Endpoint
from validation_assets.llm.thinking import split_thinking
from validation_assets.records.errors import InputError

HELLO = [{"role": "user", "content": "hello"}]
ANSWER = "No summary today."


def error(status, headers=None, **fields):
    return Raw(json.dumps({"error": fields}), status, headers or {})


def calls(server, count=1, *, fields=None, **settings):
    with Chat(Endpoint(url=server.url, model="m", **settings)) as chat:
        return [chat.complete(HELLO, **fields or {}) for _ in range(count)]


def judged_by(server, folder, **pack):
    binding = {"model_id": "j", "endpoint": server.url, "concurrency": 1}
    judge = {"kind": "openai_compat", "binding": binding, "grading": {"include_reference": True}}
    return write_pack(folder, cases=3, axes={}, judge=judge, **pack)


@pytest.mark.parametrize(
    "reply",
    [
        *(
            completion(form + ANSWER)
            for form in (
                "<think>notes</think>\n\n",
                "notes</think>",
                "<THINKING>notes</THINKING>",
                "<think>notes</think><think>notes</think>",
                "<thought>notes</thought>",
                "<reasoning>notes</reasoning>",
                "[THINK]notes[/THINK]",
                "◁think▷notes◁/think▷",
                "<|channel|>analysis<|message|>notes<|end|><|start|>assistant<|channel|>final<|message|>",
            )
        ),
        completion(ANSWER + "<think>notes"),
        completion(ANSWER, reasoning_content="notes"),
        completion(
            ANSWER, reasoning="notes", reasoning_details=[{"type": "reasoning.text", "text": "notes"}]
        ),
        completion([{"type": "thinking", "thinking": [{"text": "notes"}]}, {"type": "text", "text": ANSWER}]),
        completion([{"type": "text", "text": "notes", "thought": True}, {"type": "text", "text": ANSWER}]),
    ],
)
def test_thinking_is_kept_apart_from_the_answer(reply):
    with serving(lambda _: reply) as server:
        (answer,) = calls(server)
    assert (answer.status, answer.text, answer.thinking) == ("ok", ANSWER, "notes")


@pytest.mark.parametrize(
    "text", [" I think so.\n", '{"quote": "</think>"}', "Plan: <reasoning>a</reasoning>"]
)
def test_an_answer_without_thinking_is_untouched(text):
    assert split_thinking(text) == ("", text)


def thinks_aloud(prompt):
    return f"<think>{prompt}</think>{ANSWER}"


@pytest.mark.parametrize("kind", ["inline", "only thinking", "function"])
def test_thinking_earns_no_score(tmp_path, kind):
    def answer(body):
        notes = asked(body)
        return completion(thinks_aloud(notes)) if kind == "inline" else completion(None, reasoning=notes)

    function = {"id": "own", "binding": {"callable": f"{__name__}:thinks_aloud"}}
    with serving(answer) as server:
        write_pack(tmp_path, axes={}, suts=[function if kind == "function" else served(server.url)])
        score = found(result_of(tmp_path), "mean_score")
        outputs = evidence_of(case_of(tmp_path), tmp_path).tables["outputs"]
    assert (score.value, score.verdict) == (0, "FAIL") and outputs["thinking"].str.contains("Fact").all()


def test_a_judge_may_send_only_the_closing_tag(tmp_path):
    with serving(lambda _: completion('Perhaps {"score": 0}.</think>{"score": 1}')) as server:
        assert found(result_of(judged_by(server, tmp_path)), "mean_score").value == 1


def test_an_agents_turn_goes_back_as_it_came(tmp_path):
    signed = {"extra_content": {"google": {"thought_signature": "c2ln"}}}
    call = {"id": "1", "type": "function", "function": {"name": "lab", "arguments": "{}"}} | signed
    turn = {"content": "<think>a</think>", "reasoning_content": "b", "tool_calls": [call]}

    def agent(body):
        return echo(body) if len(body["messages"]) > 1 else completion(finish="tool_calls", **turn)

    with serving(agent) as server:
        sut = served(server.url) | {"kind": "agent", "tools": ["lab"]}
        result_of(write_pack(tmp_path, cases=1, axes={}, suts=[sut]))
    assert server.requests[1]["body"]["messages"][1] == {"role": "assistant"} | turn


@pytest.mark.parametrize(
    "fault",
    [
        Raw('{"choi', headers={"Content-Length": 99, "Connection": "close"}),
        Raw('{"choi', headers={"Content-Length": 99}),
        Raw('{"choi'),
        error(200, message="The upstream is overloaded.", code=502),
        error(200, message="Try later."),
    ],
)
def test_a_broken_body_is_asked_for_again(fault, monkeypatch):
    replies = [fault, completion("done")]
    monkeypatch.setattr("time.sleep", lambda _: None)
    with serving(lambda _: replies.pop(0)) as server:
        assert calls(server, timeout=1)[0].text == "done"


@pytest.mark.parametrize(
    ("fault", "remedy"),
    [
        (error(429, code="insufficient_quota", message="You exceeded your current quota."), "Add credit"),
        (error(200, code=402, message="Pay."), "Add credit"),
        (error(429, {"Retry-After": "3600"}, message="Slow down."), "wait of 3,600 s"),
        (error(503, {"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"}), "Run again then"),
        (error(404, code="model_not_found"), "model's name"),
        (
            error(400, code="unsupported_value", param="temperature", message="Only the default is."),
            "--param temperature=null",
        ),
    ],
)
def test_what_no_retry_can_cure_stops_the_calls(fault, remedy, tmp_path):
    with serving(lambda _: fault) as server:
        result = result_of(judged_by(server, tmp_path))
    assert len(server.requests) == 1 and not result.complete
    assert remedy in found(result, "output_coverage").message


def test_retry_after_holds_back_the_next_call_too(monkeypatch):
    replies, waits = [error(429, {"Retry-After": "30"}), completion("done")], []
    monkeypatch.setattr("time.sleep", waits.append)
    with serving(lambda _: replies.pop(0)) as server:
        assert [each.status for each in calls(server, 2, retries=0)] == ["error", "ok"]
    assert waits == [pytest.approx(30, abs=5)]


@pytest.mark.parametrize(
    "fault",
    [
        error(400, code="context_length_exceeded", param="messages"),
        error(400, code="invalid_prompt"),
        error(400, type="exceed_context_size_error"),
        error(400, message="This model's maximum context length is 4096 tokens."),
    ],
)
def test_a_request_that_can_never_be_answered_is_final(fault, tmp_path):
    with serving(lambda body: fault if "history-00" in asked(body) else echo(body)) as server:
        write_pack(tmp_path, cases=3, axes={}, suts=[served(server.url)])
        result_of(tmp_path)
        result = result_of(tmp_path)
    coverage = found(result, "output_coverage")
    assert result.complete and len(server.requests) == 3
    assert (coverage.verdict, coverage.details["refused"]) == ("INCONCLUSIVE", 1)


@pytest.mark.parametrize(
    "refusal", [None, error(400, message="json_schema is not supported with this model."), Raw("no", 422)]
)
def test_the_judge_is_held_to_a_schema_where_the_service_offers_it(refusal, tmp_path):
    with serving(
        lambda body: refusal if refusal and "response_format" in body else fair_judge(body)
    ) as server:
        grades = evidence_of(case_of(judged_by(server, tmp_path)), tmp_path).tables["grades"]
    schema = server.requests[0]["body"]["response_format"]["json_schema"]["schema"]
    assert schema["properties"]["score"]["enum"] == [0, 1] and len(server.requests) == 9 + bool(refusal)
    assert (grades["score"] == 1).all() and set(grades["structured"]) == {refusal is None}


def test_cost_counts_thinking_that_only_the_total_shows():
    usage = {"prompt_tokens": 1000, "completion_tokens": 10, "total_tokens": 1500}
    with serving(lambda _: Raw(json.dumps(json.loads(completion("a").body) | {"usage": usage}))) as server:
        assert calls(server, prices={"input": 2, "output": 10})[0].cost == pytest.approx(0.007)
        assert calls(server)[0].cost is None


def test_a_price_on_the_command_line_reaches_its_model():
    def live(price):
        options = DocumentOptions(endpoint="http://127.0.0.1:1/v1", model=["org/m"], price=[price])
        return live_from(options.arguments()["live"])

    assert live("org/m=2.5/10").endpoint_settings("org/m", {})["prices"] == {"input": 2.5, "output": 10}
    for slip in ("other=1/2", "org/m=1", "org/m=a/b"):
        with pytest.raises(InputError, match="price"):
            live(slip)
