import yaml

from tests.pipeline.estimators import troubled
from tests.support import assay, small_table


def test_a_backfill_fills_only_what_it_is_asked_for(tmp_path, capsys):
    small_table().to_csv(tmp_path / "table.csv", index=False)
    (tmp_path / "switch").write_text("exit")
    case = {
        "data": {"file": "table.csv", "target": "label"},
        "split": {"cv": "2x1"},
        "backends": ["dummy", troubled("flaky", str(tmp_path / "switch"))],
        "default_checks": False,
    }
    (tmp_path / "case.yaml").write_text(yaml.safe_dump(case))

    def backfill(*arguments):
        return assay(
            capsys, "backfill", tmp_path / "case.yaml", "--out", tmp_path / "store", "--json", *arguments
        )

    def due(*arguments):
        cells = backfill("--dry-run", *arguments).json["cells"]
        return [f"{cell['backend']} {cell['split']}" for cell in cells if cell["would_run"]]

    def cells(ended):
        return [(cell["outcome"], cell["reused"]) for cell in ended.json["cases"][0]["cells"]]

    assert due("--split", "r0f1") == ["dummy r0f1", "flaky r0f1"]
    assert not (tmp_path / "store").exists()
    assert 'Did you mean "r0f1"' in backfill("--split", "r0f11").err

    part = backfill("--backend", "flaky", "--split", "r0f1")
    assert (part.code, [outcome for outcome, _ in cells(part)]) == (4, [*["missing"] * 3, "worker_exit"])
    assert due("--missing") == ["dummy r0f0", "dummy r0f1", "flaky r0f0"]
    assert due("--missing", "--retry-failed") == due() == [*due("--missing"), "flaky r0f1"]

    (tmp_path / "switch").write_text("none")
    assert cells(backfill("--missing")) == [*[("ok", False)] * 3, ("worker_exit", True)]
    whole = backfill("--backend", "flaky")
    assert (whole.code, [outcome for outcome, _ in cells(whole)], due()) == (0, ["ok"] * 4, [])
