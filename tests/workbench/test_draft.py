"""The one draft, without a browser's script."""

from tests.workbench.support import client_of, shown_case, words

DATA = "/datasets/example.diabetes"


def begun(client, **fields):
    return client.get(DATA, params={"target": "target"} | fields).url.params["draft"]


def case_after(client, draft, **fields):
    return shown_case(client.post("/drafts", data={"draft": draft, "step": "configure"} | fields))


def test_an_old_page_changes_only_what_was_changed_on_it(client):
    draft = begun(client, drop=["bmi", "bp"], cv="3x1")
    case_after(client, draft, drop="age", cv="4x1")
    shown = ["drop=bmi", "drop=bp", "cv=3x1", "seeds="]
    case = case_after(client, draft, was=shown, drop=["bmi"], cv="3x1", seeds="5")
    assert (case["data"]["drop"], case["split"], case["seeds"]) == (["bmi", "age"], {"cv": "4x1"}, [5])


def test_a_new_server_goes_on_with_the_draft_and_lists_it_until_it_is_discarded(client, store):
    case_after(client, draft := begun(client), cv="7x1")
    client = client_of(store)
    assert shown_case(client.get(f"{DATA}/configure"))["split"] == {"cv": "7x1"}
    assert "Unfinished drafts Diabetes" in words(client.get("/"))
    assert "Unfinished" not in words(client.post("/drafts/discard", data={"draft": draft}))
    assert client.get(DATA, params={"draft": draft}).status_code == 404


def test_a_link_with_fields_leaves_the_draft_in_progress_alone(client):
    draft = begun(client, drop="bmi")
    assert begun(client) != draft and case_after(client, draft)["data"]["drop"] == ["bmi"]
    assert "drop" not in shown_case(client.get(f"{DATA}/configure?afresh=1"))["data"]


def test_a_page_that_no_longer_shows_its_draft_starts_nothing(client, store):
    page = client.get(f"{DATA}/configure", params={"target": "target", "drop": "bmi"})
    draft, edition = page.url.params["draft"], page.text.partition('name="edition" value="')[2][:12]
    case_after(client, draft, was="drop=bmi")
    refused = client.post(f"{DATA}/configure", data={"draft": draft, "edition": edition})
    assert "changed on another page" in words(refused) and not (store / "experiments").exists()


def test_a_draft_is_found_by_name_and_only_on_its_own_pages(client):
    draft = begun(client)
    for address, name in (("/datasets/example.wine", draft), (DATA, f"../drafts/{draft}")):
        assert client.get(address, params={"draft": name}).status_code == 404
