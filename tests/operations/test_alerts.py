import pytest
from fsspec.implementations.local import LocalFileSystem

from tests.operations.support import webhook
from validation_assets.operations.alerts import Alerts
from validation_assets.records.execution import Remote
from validation_assets.records.trouble import Trouble
from validation_assets.store.mirror import Mirror
from validation_assets.store.store import Store


@pytest.mark.parametrize("refusal", [302, 404, 500])
def test_an_alert_waits_until_the_webhook_accepts_it(tmp_path, monkeypatch, refusal):
    alerts, answers = Alerts(Store(tmp_path), "HOOK"), [refusal, refusal, 200]
    with webhook(lambda _: answers.pop(0)) as (url, calls):
        monkeypatch.setenv("HOOK", url)
        alerts.trouble(Trouble(case="churn", cause="postgresql://ann:se@cret@db/x is down."))
        with pytest.raises(ConnectionError, match=f"status {refusal}"):
            alerts.deliver()
        for _ in range(2):
            alerts.deliver()
            alerts.trouble(Trouble(case="churn", cause="It is still down."))
    assert [call["cause"] for call in calls] == ["postgresql://***@db/x is down."]


def test_a_webhook_that_takes_only_text_gets_that(tmp_path, monkeypatch):
    with webhook(lambda payload: 200 if list(payload) == ["text"] else 400) as (url, calls):
        monkeypatch.setenv("HOOK", url)
        Alerts(Store(tmp_path), "HOOK").trouble(Trouble(case="churn", subject="v2.pkl", cause="It is empty."))
    assert calls == [{"text": "Assay: churn (v2.pkl) has no verdict. It is empty."}]


def test_a_folder_of_the_object_store_that_cannot_be_listed_is_an_error(tmp_path, monkeypatch):
    mirror = Mirror(Remote(url=f"file://{tmp_path}"))
    assert mirror.finished("runs/*", "manifest.json") == []
    for name in ("one/a/manifest.json", "two/b/manifest.json", "two/half/case.json"):
        mirror.write(f"runs/{name}", "{}")
    assert mirror.finished("runs/*", "manifest.json") == ["runs/one/a", "runs/two/b"]
    listing = LocalFileSystem.ls

    def failing(system, path, **options):
        if path.endswith("two/b"):
            raise PermissionError(path)
        return listing(system, path, **options)

    monkeypatch.setattr(LocalFileSystem, "ls", failing)
    with pytest.raises(OSError, match=r"object store.*PermissionError"):
        mirror.finished("runs/*", "manifest.json")
