"""Against a service on loopback whose replies are written here."""

import json

import pytest

from tests.capabilities.documents.server import Raw, asked, completion, serving
from tests.workbench.support import client_of, words
from validation_assets.llm.endpoint import Endpoint

GOOD = {
    "row": "One loaf.",
    "features": {"oven": {"unit": "°C", "range": [180, 260]}, "flour": {"categories": ["rye", "wheat"]}},
    "known_at_decision": "Before baking.",
    "mechanism": "Heat <b>burns</b>.",
    "outcome": {"name": "burnt", "effects": [{"linear": "oven"}]},
}
ASKING = {
    "description": "Will a loaf burn?",
    "rows": "200",
    "predictors": "2",
    "start": "draft",
    "consent": "yes",
}


def drafted(store, *replies, key_env=None, **fields):
    queue = [each if isinstance(each, Raw) else completion(json.dumps(each)) for each in replies]
    with serving(lambda _: queue.pop(0)) as server:
        client = client_of(store, Endpoint(url=server.url, model="m", retries=0, api_key_env=key_env))
        return client.post("/scenarios/new", data=ASKING | fields), server.requests


def test_a_draft_is_shown_for_review_and_nothing_is_saved(store):
    response, requests = drafted(store, GOOD)
    assert "Review the specification" in words(response) and "Drafted by m at 127.0.0.1" in words(response)
    assert "<b>burns" not in response.text and not (store / "datasets").exists()
    assert [json.loads(asked(each["body"]))["task"] for each in requests] == ["Will a loaf burn?"]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"consent": ""}, "Nothing was sent"),
        ({"description": " "}, "Describe the task"),
        ({"rows": "5"}, "Rows :"),
    ],
)
def test_nothing_is_sent_without_consent_or_for_a_hopeless_request(store, fields, message):
    response, requests = drafted(store, **fields)
    assert message in words(response) and not requests


@pytest.mark.parametrize(
    ("first", "told"),
    [
        (completion("Certainly! Here it is."), "not JSON"),
        ([1, 2], "keys and values"),
        (GOOD | {"rows": [[200, "rye"]]}, '"rows" is not a setting'),
        (GOOD | {"code": "print(1)"}, '"code" is not a setting'),
        (GOOD | {"features": {"oven": {}}}, "there must be 2"),
        (GOOD | {"outcome": {"effects": [{"linear": "yeast"}]}}, '"yeast" is not a feature'),
    ],
)
def test_a_bad_draft_is_corrected_from_its_errors(store, first, told):
    response, requests = drafted(store, first, GOOD)
    assert response.status_code == 200 and told in asked(requests[1]["body"])


def test_reloading_or_asking_again_does_not_call_the_model_again(store):
    with serving(lambda _: completion(json.dumps(GOOD))) as server:
        client = client_of(store, Endpoint(url=server.url, model="m", retries=0))
        asking = ASKING | {"draft": client.get("/scenarios/new").url.params["draft"]}
        first = client.post("/scenarios/new", data=asking)
        assert client.get(first.url).text == client.post("/scenarios/new", data=asking).text == first.text
    assert len(server.requests) == 1


def test_it_is_corrected_only_once(store):
    response, requests = drafted(store, {}, {}, GOOD)
    assert len(requests) == 2 and "still invalid after one correction" in words(response)
    assert "Will a loaf burn?" in response.text


def test_a_failure_of_the_service_is_shown_without_the_key(store, monkeypatch):
    monkeypatch.setenv("TEST_DRAFT_KEY", "test-key-123456")
    response, requests = drafted(store, Raw("bad key test-key-123456", 401), key_env="TEST_DRAFT_KEY")
    assert requests[0]["headers"]["Authorization"] == "Bearer test-key-123456"
    assert "HTTP 401" in words(response) and "test-key-123456" not in response.text


def test_a_page_cannot_bring_its_own_service(client):
    with serving(lambda _: completion(json.dumps(GOOD))) as server:
        response = client.post("/scenarios/new", data=ASKING | {"url": server.url, "model": "m"})
    assert response.status_code == 422 and not server.requests
