import pytest

from validation_assets.records.execution import Execution
from validation_assets.resources.event_log import PooledEventLog
from validation_assets.resources.instance import open_instance
from validation_assets.workers import supervisor


def test_a_command_killed_while_dagster_sets_up_does_not_spoil_the_store(tmp_path, monkeypatch):
    def killed(log):
        (tmp_path / "dagster_home" / "history").mkdir(exist_ok=True)
        (tmp_path / "dagster_home" / "history" / "event_log.db").touch()
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(PooledEventLog, "_init_db", killed)
        open_instance(Execution(out=tmp_path))
    with open_instance(Execution(out=tmp_path)) as instance:
        instance.add_dynamic_partitions("kept", ["a"])
    with open_instance(Execution(out=tmp_path)) as instance:
        assert instance.get_dynamic_partitions("kept") == ["a"]


def test_dagsters_own_event_log_serves_if_its_internals_have_changed(tmp_path, monkeypatch):
    monkeypatch.delattr(PooledEventLog.__base__, "_connect")
    with open_instance(Execution(out=tmp_path)) as instance:
        assert not isinstance(instance.event_log_storage, PooledEventLog)
        assert not instance.telemetry_enabled


def test_a_forked_worker_on_a_mocked_mac_is_told_the_proxies(monkeypatch):
    monkeypatch.setattr(supervisor.platform, "system", lambda: "Darwin")
    monkeypatch.setattr(supervisor.urllib.request, "getproxies_environment", dict)
    monkeypatch.setattr(supervisor.urllib.request, "getproxies", lambda: {"https": "http://127.0.0.1:9"})
    for name in ("https_proxy", "MLFLOW_DISABLE_TELEMETRY"):
        monkeypatch.delenv(name, raising=False)
    told = supervisor._environment()
    assert (told["https_proxy"], told["MLFLOW_DISABLE_TELEMETRY"]) == ("http://127.0.0.1:9", "true")
