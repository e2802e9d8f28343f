import json
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pandas as pd
import pytest

from tests.capabilities.documents.packs import NOTES, write_pack
from tests.capabilities.monitor.streams import date, flipped, found, log, people, since, watch
from tests.support import assay
from validation_assets import InputError, monitor, run
from validation_assets.capabilities.monitor import periods
from validation_assets.store.run import Run
from validation_assets.tables import batches


def numbered(days=4):
    return log(days, 300).assign(id=lambda table: table.index + 2**60)


def summarised(result):
    return Run.open(result.cases[0].run_dir).report.facts.known["log_read"]["summarised"]


def test_every_form_of_a_log_gives_the_same_findings(tmp_path, monkeypatch):
    table = numbered()
    table.sample(frac=1, random_state=0).to_csv(tmp_path / "log.csv", index=False, sep=";", decimal=",")
    table.assign(at=table["at"].dt.date).to_parquet(tmp_path / "parts", partition_cols=["at"])
    with closing(sqlite3.connect(tmp_path / "log.db")) as database:
        table.to_sql("log", database, index=False)
    (tmp_path / "log.sql").write_text("SELECT * FROM log")
    monkeypatch.setenv("ASSAY_DATABASE_URL", f"sqlite:///{tmp_path / 'log.db'}")

    def outcome(source, store, **more):
        result = watch(tmp_path / store, source, id="id", **more)
        return found(result, "feed_intact").message, pytest.approx(found(result, "quality_holds").value)

    expected = outcome(table, "frame")
    for name in ("log.csv", "parts", "log.sql"):
        assert outcome(tmp_path / name, f"{name}-store") == expected
    retried = pd.concat([table.assign(score=0.5), table.assign(churned=float("nan"))], ignore_index=True)
    assert outcome(retried, "repeats") == expected
    labels = table[["id", "churned"]].astype({"id": str})
    corrected = pd.concat([labels.assign(churned=0), labels])
    assert outcome(table.drop(columns="churned"), "joined", labels=corrected) == expected
    monkeypatch.setattr(batches, "WHOLE_BYTES", 0)
    monkeypatch.setattr(batches, "BATCH_ROWS", 500)
    assert outcome(tmp_path / "log.csv", "streamed") == expected


def test_a_night_summarises_only_what_is_new_or_changed(tmp_path):
    table, logs, labels = numbered(), tmp_path / "log", tmp_path / "labels"
    logs.mkdir(), labels.mkdir()
    days = [rows for _, rows in table.groupby("at")]

    def night(**more):
        return watch(tmp_path / "store", logs, id="id", labels=labels, **more)

    for day, rows in enumerate(days[:3]):
        rows[10:].drop(columns="churned").to_parquet(logs / f"{day}.parquet")
    days[0][["id", "churned"]].to_csv(labels / "0.csv", index=False)
    assert summarised(night()) == [date(0), date(1), date(2)]
    assert summarised(night(thresholds={"max_quality_drop": 0.1})) == []
    pd.concat([days[3], days[2][:10]]).drop(columns="churned").to_parquet(logs / "3.parquet")
    flipped(days[1], True, 0.5)[["id", "churned"]].to_csv(labels / "1.csv", index=False)
    result = night()
    assert summarised(result) == [date(1), date(2), date(3)]
    assert found(result, "quality_holds").details["first_period"] == date(1)
    assert list(Run.open(result.cases[0].run_dir).tables["periods"]["rows"]) == [290, 290, 300, 300]


def test_the_command_and_periods_of_a_week(tmp_path, capsys):
    table = log(21, 100)
    flipped(table, since(table, 14), 0.5).to_csv(tmp_path / "log.csv", index=False)
    people(2000).to_csv(tmp_path / "reference.csv", index=False)
    flags = ["--target", "churned", "--prediction", "score", "--time", "at", "--period", "week", "--json"]
    ended = assay(
        capsys, "monitor", tmp_path / "reference.csv", tmp_path / "log.csv", *flags, "--out", tmp_path / "out"
    )
    alarms = [each["details"].get("first_period") for each in json.loads(ended.out)["cases"][0]["findings"]]
    assert (ended.code, set(alarms)) == (1, {None, date(14)})


@pytest.mark.parametrize(
    ("change", "settings", "said"),
    [
        (lambda table: table.drop(columns="at"), {}, 'no column "at"'),
        (lambda table: table.drop(columns="score"), {}, 'no column "score"'),
        (lambda table: table.assign(at=3), {}, "periods need dates"),
        (lambda table: table, {"prediction": "scor"}, 'Did you mean "score"'),
        (lambda table: table, {"thresholds": {"max_disagreement": 0.1}}, "max_disagreement"),
        (lambda table: table, {"period": "year"}, "period"),
    ],
)
def test_bad_input_names_its_cause(tmp_path, change, settings, said):
    with pytest.raises(InputError, match=said):
        watch(tmp_path, change(log(1, 50)), people(200), **settings)


def test_a_log_without_rows_never_passes(tmp_path):
    (tmp_path / "log").mkdir()
    assert watch(tmp_path / "store", tmp_path / "log", people(300)).exit_code == 3


def test_a_document_pack_limits_the_events_of_its_use(tmp_path, caplog):
    pack = write_pack(tmp_path / "pack")
    limits = "override_rate_max: 0.2\ninput_completeness_min: 0.8\noverride_trend_delta_max: 0.1\n"
    (pack / "monitoring.yaml").write_text(f"{limits}owner: wards\nevents: events.jsonl\n")

    def verdicts(rates, judge):
        events = [
            {"period": f"week {week}", "overridden": at < 200 * rate, "elements_present": list(NOTES)}
            for week, rate in enumerate(rates, 8)
            for at in range(200)
        ]
        (pack / "events.jsonl").write_text("\n".join(map(json.dumps, events)))
        result = judge()
        return {each.check: (each.verdict, each.details.get("first_period")) for each in result.findings}

    assert set(verdicts([0.03] * 4, lambda: monitor(pack, pack / "events.jsonl", out=tmp_path)).values()) == {
        ("PASS", None)
    }
    assert verdicts([0.03, 0.03, 0.5], lambda: run(pack, case="notes-monitoring", out=tmp_path)) == {
        "override_rate": ("FAIL", "week 10"),
        "input_completeness": ("PASS", None),
        "override_trend": ("FAIL", "week 10"),
    }
    assert "owner" in caplog.text


def test_a_period_above_the_limit_is_refused_and_a_log_above_it_is_not(tmp_path, monkeypatch):
    folder = tmp_path / "log"
    folder.mkdir()
    for day, rows in (table := numbered(7)).groupby(table["at"].dt.date):
        rows.to_parquet(folder / f"{day}.parquet")
    monkeypatch.setattr(periods, "limits", SimpleNamespace(ROWS=300))
    assert found(watch(tmp_path / "days", folder), "feed_intact")
    with pytest.raises(InputError, match=r"month from .* rows, .* limit of 300\. Use a shorter --period"):
        watch(tmp_path / "months", folder, period="month")
