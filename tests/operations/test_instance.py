import pytest

from validation_assets.records.execution import Execution
from validation_assets.resources.event_log import PooledEventLog
from validation_assets.resources.instance import open_instance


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
