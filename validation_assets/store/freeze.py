"""Writing a run: everything in a staging folder, then one rename."""

import json
import os
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from validation_assets.config.files import hashes_below
from validation_assets.dossier.render import render
from validation_assets.records.exhibit import Export
from validation_assets.records.hashing import file_hash
from validation_assets.records.result import Report
from validation_assets.stats.threads import side_by_side
from validation_assets.store.run import MANIFEST, REPORT, Run, manifest_text, run_id_of
from validation_assets.store.store import Store
from validation_assets.store.tables import LazyTables, write_table
from validation_assets.tables.spreadsheet import write_csv


def freeze(
    store: Store,
    report: Report,
    case_settings: dict[str, Any],
    tables: Mapping[str, pd.DataFrame],
    exports: Sequence[Export],
    models: Mapping[str, Path],
) -> Run:
    """`models` maps each model's name in the run to its file in the store."""
    with store.staging() as folder:
        _write_evidence(folder / "evidence", tables)
        _write_json(folder / "case.json", case_settings)
        _write_json(folder / "inputs.json", _inputs(report))
        _write_json(
            folder / "findings.json", [each.model_dump(mode="json") for each in report.result.findings]
        )
        captions = {f"exports/{export.name}.csv": export.caption for export in exports}
        for export in exports:
            write_csv(export.rows, _new(folder / f"exports/{export.name}.csv"))
        for name, model in models.items():
            _link(model, _new(folder / "models" / name))

        hashes = hashes_below(folder)
        run_id = run_id_of(hashes)
        result = report.result.model_copy(update={"run_id": run_id})
        report = report.model_copy(update={"result": result, "exports": captions})
        for name, text in {REPORT: report.model_dump_json(indent=1), **render(report)}.items():
            (folder / name).write_text(text, encoding="utf-8")
            hashes[name] = file_hash(folder / name)
        (folder / MANIFEST).write_text(manifest_text(run_id, hashes), encoding="utf-8")
        for name in (*hashes, MANIFEST):
            (folder / name).chmod(0o444)

        stamp = f"{report.provenance.created:%Y%m%dT%H%M%S.%f}"
        run = Run(folder.rename(_new(store.root / "runs" / result.case / f"{stamp}-{run_id}")))
    store.share(run.path, MANIFEST)
    return run


def _inputs(report: Report) -> dict[str, Any]:
    keys = {"step", "backend", "split", "seed", "fingerprint", "outcome"}
    cells = (*report.result.cells, *report.result.extra_cells)
    return {
        "sources": report.facts.sources,
        "libraries": report.provenance.libraries,
        "cells": [cell.model_dump(mode="json", include=keys) for cell in cells],
    }


def _write_evidence(folder: Path, tables: Mapping[str, pd.DataFrame]) -> None:
    saved = tables.sources if isinstance(tables, LazyTables) else {}
    unsaved = {}
    for name in tables:
        path = _new(folder / f"{name}.parquet")
        if isinstance(source := saved.get(name), Path):
            shutil.copyfile(source, path)
        else:
            unsaved[path] = tables[name]
    longest_first = sorted(unsaved, key=lambda path: -len(unsaved[path]))
    side_by_side(
        lambda path: write_table(unsaved[path], path),
        longest_first,
        max(map(len, unsaved.values()), default=0),
    )


def _write_json(path: Path, content: object) -> None:
    path.write_text(json.dumps(content, indent=1, ensure_ascii=False), encoding="utf-8")


def _link(source: Path, path: Path) -> None:
    try:
        os.link(source, path)
    except OSError:  # another file system, or one without hard links
        shutil.copyfile(source, path)


def _new(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path
