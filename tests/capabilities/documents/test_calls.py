"""The client against a loopback service that misbehaves."""

import json
import socket
import threading
from collections import Counter

import pytest

from tests.capabilities.documents.in_process import case_of, evidence_of, found, result_of
from tests.capabilities.documents.packs import planted, served, write_pack
from tests.capabilities.documents.server import Raw, asked, completion, echo, serving
from validation_assets.capabilities.documents.live import live_from
from validation_assets.llm.chat import Chat
from validation_assets.llm.endpoint import Endpoint
from validation_assets.llm.journal import Journal
from validation_assets.pipeline.prepare import preflight
from validation_assets.records.errors import InputError

HELLO = [{"role": "user", "content": "hello"}]
KEY = "test-key-0123456789"


def ask(server, **settings):
    with Chat(Endpoint(**{"url": server.url, "model": "m", "retries": 0} | settings)) as chat:
        return chat.complete(HELLO)


@pytest.fixture
def no_network(monkeypatch):
    def refuse(*arguments, **_):
        pytest.fail(f"The network was touched: {arguments}")

    monkeypatch.delenv("ASSAY_ALLOW_REMOTE", raising=False)
    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)


@pytest.mark.parametrize("host", ["models.invalid", "localhost.invalid", "127.0.0.1.invalid", "192.0.2.1"])
@pytest.mark.parametrize("role", ["model", "judge"])
def test_nothing_leaves_without_consent(tmp_path, no_network, host, role):
    remote = served(f"https://{host}/v1", allow_remote=True)  # a pack cannot consent for its user
    pack = (
        {"suts": [remote]}
        if role == "model"
        else {"judge": {"kind": "openai_compat", "binding": remote["binding"]}}
    )
    write_pack(tmp_path, cases=1, **pack)
    with pytest.raises(InputError, match="--allow-remote"):
        preflight(case_of(tmp_path))
    consented = case_of(tmp_path, allow_remote=True)
    assert len(preflight(consented).dataset.rows) == 4 and "consent" not in consented.model_dump_json()


def test_a_remote_service_needs_its_key(no_network):
    with pytest.raises(InputError, match="ASSAY_UNSET_KEY is not set"):
        Endpoint(
            url="https://models.invalid/v1", model="m", api_key_env="ASSAY_UNSET_KEY"
        ).with_consent().client()


@pytest.mark.parametrize(
    "url", ["http://me:secret@127.0.0.1/v1", "http://127.0.0.1/v1?key=secret", "127.0.0.1:80/secret"]
)
def test_a_url_may_hold_no_secret(tmp_path, url):
    with pytest.raises(InputError) as refusal:
        case_of(write_pack(tmp_path, cases=1, suts=[served(url)]))
    assert "secret" not in str(refusal.value).replace(str(tmp_path), "")


def test_neither_a_redirect_nor_a_proxy_is_followed(monkeypatch):
    with (
        serving(echo) as other,
        serving(lambda _: Raw(status=307, headers={"Location": other.url})) as server,
    ):
        for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY"):
            monkeypatch.setenv(name, other.url.removesuffix("/v1/chat/completions"))
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        assert "HTTP 307" in ask(server).reason
    assert (len(server.requests), other.requests) == (1, [])


def test_only_the_named_key_is_sent_and_it_is_never_kept(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "test-key-of-another-service")
    monkeypatch.setenv("PACK_KEY", KEY + "\n")
    with serving(lambda _: Raw(f'{{"error": "bad key {KEY}"}}', 401)) as server:
        ask(server)
        reply = ask(server, api_key_env="PACK_KEY")
    assert [each["headers"]["Authorization"] for each in server.requests] == ["Bearer none", f"Bearer {KEY}"]
    assert "bad key [key]" in reply.reason and KEY not in reply.model_dump_json()


def test_azure_by_key_and_by_entra_id(monkeypatch):
    identity = pytest.importorskip("azure.identity")
    monkeypatch.setattr(identity, "DefaultAzureCredential", object)
    monkeypatch.setattr(identity, "get_bearer_token_provider", lambda *_: lambda: "test-token")
    monkeypatch.setenv("PACK_KEY", KEY)
    path = "/openai/deployments/d/chat/completions?api-version=2024-10-21"
    with serving(echo) as server:
        url = server.url.replace("/v1/chat/completions", path)
        assert (
            ask(server, url=url, api_key_env="PACK_KEY").text
            == ask(server, url=url, entra_id=True).text
            == "hello"
        )
    by_key, by_token = server.requests
    assert (by_key["path"], by_key["headers"]["api-key"]) == (path, KEY)
    assert (
        by_token["headers"]["Authorization"] == "Bearer test-token" and "api-key" not in by_token["headers"]
    )


def test_retry_after_is_waited_out(monkeypatch):
    replies, waits = [Raw("{}", 429, {"Retry-After": "7"}), completion("done")], []
    monkeypatch.setattr("time.sleep", waits.append)
    with serving(lambda _: replies.pop(0)) as server:
        assert ask(server, retries=1).text == "done"
    assert sum(waits) == pytest.approx(7, abs=1)


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        (Raw("<html>"), "error"),
        (Raw('{"choices": []}'), "error"),
        (Raw("null"), "error"),
        (completion(None), "error"),
        (completion(7), "error"),
        (Raw([" "] * 200, pause=0.05), "error"),
        (completion("Half a sen", "length"), "truncated"),
        (completion(None, refusal="No."), "refused"),
        (completion("", "content_filter"), "refused"),
        (Raw('{"error": {"code": "content_filter"}}', 400), "refused"),
        (completion([{"type": "text", "text": "in parts \ud83d"}]), "ok"),
    ],
)
def test_how_a_reply_ends(reply, status):
    with serving(lambda _: reply) as server:
        answer = ask(server, timeout=1 if reply.pause else 60)
    assert answer.status == status and bool(answer.reason) == (status != "ok")


def test_a_rejected_key_is_not_tried_a_thousand_times():
    with serving(lambda _: Raw("{}", 401)) as server, Chat(Endpoint(url=server.url, model="m")) as chat:
        replies = [chat.complete(HELLO) for _ in range(100)]
    assert len(server.requests) == 1 and "api_key_env" in replies[-1].reason


def test_calls_are_concurrent_and_bounded(tmp_path):
    together, room = threading.Barrier(4, timeout=60), threading.BoundedSemaphore(4)

    def answer(body):
        assert room.acquire(blocking=False)
        together.wait()
        room.release()
        return echo(body)

    with serving(answer) as server:
        result = result_of(write_pack(tmp_path, cases=3, suts=[served(server.url, concurrency=4, retries=0)]))
    assert found(result, "output_coverage").details == {"scored": 12}


def test_faults_lose_no_finished_reply_and_are_never_a_zero(tmp_path):
    calls, soon = Counter(), {"Retry-After-Ms": "1"}

    def answer(body):
        calls[case := asked(body).split("history-")[1][:2]] += 1
        if case == "00" and calls[case] == 1:
            return Raw("{}", 429, soon)
        if case == "03" and calls[case] <= 2:
            server.closing.wait()
        faults = {"01": Raw("{}", 500, soon), "02": Raw("garbage"), "04": completion("", "length")}
        return echo(body) if healed else faults.get(case, echo(body))

    with serving(answer) as server:
        write_pack(tmp_path, axes={}, suts=[served(server.url, retries=1, timeout=3)])
        healed = False
        first = result_of(tmp_path)
        paid, healed = calls.copy(), True
        second = result_of(tmp_path)
    coverage = found(first, "output_coverage")
    assert [coverage.details[name] for name in ("scored", "error", "truncated")] == [8, 3, 1]
    assert coverage.verdict == "INCONCLUSIVE" and not first.complete and found(first, "mean_score").value == 1
    assert calls - paid == {"01": 1, "02": 1, "03": 1}
    assert second.complete and found(second, "output_coverage").details["scored"] == 11


def test_a_line_cut_short_costs_only_itself(tmp_path):
    Journal(tmp_path).put("first", {"n": 1})
    with (tmp_path / "answers.jsonl").open("ab") as file:
        file.write(b'\n["second", {"n"')
    Journal(tmp_path).put("third", {"n": 3})
    assert [Journal(tmp_path).get(key) for key in ("first", "second", "third")] == [{"n": 1}, None, {"n": 3}]


def test_an_agent_gets_recorded_removed_and_broken_tools(tmp_path):
    def agent(body):
        if body["messages"][-1]["role"] == "tool":
            return echo(body)
        arguments = json.dumps({"case_id": asked(body).split()[1]})
        call = {"id": "1", "function": {"name": body["tools"][0]["function"]["name"], "arguments": arguments}}
        return completion(None, "tool_calls", tool_calls=[call])

    with serving(agent) as server:
        live = live_from({"endpoint": server.url, "models": "m"})
        case = case_of("remote-consultation", battery="tools", live=live)
        case = case.model_copy(
            update={"data": case.data.model_copy(update={"casebank": case.data.casebank[1:2]})}
        )
        tables = evidence_of(case, tmp_path).tables
    assert [json.loads(text) for text in tables["outputs"]["text"]] == [
        {"allergies": ["trimethoprim"]},
        {"error": "The tool failed."},
        "",
        {"error": "The tool is not available."},
    ]
    assert list(tables["grades"].query("item == 'allergy_lookup'")["score"]) == [1, 0, 1, 0]
    assert list(tables["outputs"]["prompt_tokens"]) == [22] * 4


def test_the_clients_own_variables_reach_no_service(monkeypatch):
    for name in ("OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_ADMIN_KEY"):
        monkeypatch.setenv(name, "test-elsewhere")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: test-elsewhere\nX-Key: test-elsewhere")
    with serving(echo) as server:
        assert ask(server).text == "hello"
    headers = server.requests[0]["headers"]
    assert headers["Authorization"] == "Bearer none" and "elsewhere" not in str(headers)


@pytest.mark.parametrize(
    "binding",
    [
        {"api_key_env": "test_" + "a1B2" * 8},
        {"params": {"extra_headers": {"Authorization": "a1B2"}}},
        {"params": {"x-api-key": "a1B2"}},
    ],
)
def test_a_key_written_into_a_pack_is_refused_and_not_repeated(tmp_path, binding):
    with pytest.raises(InputError, match=r"api_key_env") as refusal:
        case_of(write_pack(tmp_path, cases=1, suts=[served("http://127.0.0.1:1/v1", **binding)]))
    assert "a1B2" not in str(refusal.value)


def test_a_key_is_blanked_where_json_escapes_it(monkeypatch):
    monkeypatch.setenv("PACK_KEY", "test/key/0123456789")
    with serving(lambda _: Raw('{"error": "test\\/key\\/0123456789"}', 401)) as server:
        assert "0123456789" not in ask(server, api_key_env="PACK_KEY").model_dump_json()


@pytest.mark.parametrize("usage", ["none", {"prompt_tokens": "n/a"}, {"prompt_tokens": 10**400}])
def test_odd_token_counts_lose_no_reply(usage):
    body = json.loads(completion("done").body) | {"usage": usage}
    with serving(lambda _: Raw(json.dumps(body))) as server:
        reply = ask(server)
    assert (reply.status, reply.text, reply.prompt_tokens) == ("ok", "done", None)


@pytest.mark.parametrize("arguments", ['"\ud83d', '"\\ud83d"', "[" * 5000])
def test_garbled_arguments_are_a_failed_step(tmp_path, arguments):
    def agent(body):
        call = {"id": "1", "function": {"name": "lab", "arguments": arguments}}
        done = body["messages"][-1]["role"] == "tool"
        return echo(body) if done else completion(None, "tool_calls", tool_calls=[call])

    with serving(agent) as server:
        sut = served(server.url) | {"kind": "agent", "tools": ["lab"]}
        outputs = evidence_of(case_of(write_pack(tmp_path, cases=1, axes={}, suts=[sut])), tmp_path).tables
    assert "not JSON" in outputs["outputs"]["text"][0]


def test_a_key_in_a_functions_error_is_blanked(tmp_path, monkeypatch):
    monkeypatch.setenv("SERVICE_API_KEY", KEY)
    write_pack(tmp_path, suts=[planted("quotes_its_key")])
    outputs = evidence_of(case_of(tmp_path), tmp_path).tables["outputs"]
    assert set(outputs["reason"]) == {"PermissionError: [key] has expired"}
