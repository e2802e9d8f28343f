"""The stages before any fit: data, split, and the screen that turns them into a plan."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from validation_assets.backends.metered import MeteredBackend
from validation_assets.case.case import Case
from validation_assets.case.identity import backend_identity
from validation_assets.data.sample import smoke_sample
from validation_assets.records import limits
from validation_assets.records.dataset import Dataset
from validation_assets.records.errors import InputError, unknown_name
from validation_assets.records.hashing import fingerprint, table_hash
from validation_assets.stats.threads import METRICS_IN_BLOCKS
from validation_assets.store.entry import GIVEN, Bundle, Entry


@dataclass(frozen=True)
class Prepared:
    dataset: Dataset
    splits: pd.DataFrame

    @cached_property
    def data(self) -> Bundle:
        return data_bundle(self.dataset)

    @cached_property
    def split(self) -> Bundle:
        return split_bundle(self.data, self.splits)


def preflight(case: Case, *, smoke: bool = False) -> Prepared:
    """Everything that bad input can spoil, tried before anything is written. Raises all that it finds."""
    problems: list[str] = []
    if not (case.backends or case.data.own_backends() or case.watch):
        problems.append(_placed(case, "backends", f"{case.name} has no backend to run."))
    for position, backend in enumerate(case.backends):
        with _collected(problems), _located(case, f"backends[{position}]"):
            backend_identity(backend)
    for probe in case.all_probes():
        with _collected(problems):
            probe.identity()
    with _collected(problems):
        dataset = load_dataset(case, smoke=smoke)
        splits = assign_splits(case, dataset)
        _announce_calls(case, dataset, splits, smoke=smoke)
    if problems:
        raise InputError(*problems)
    return Prepared(dataset, splits)


def _announce_calls(case: Case, dataset: Dataset, splits: pd.DataFrame, *, smoke: bool) -> None:
    for position, backend in enumerate(case.backends):
        if isinstance(backend, MeteredBackend):
            tested = splits.loc[splits["side"] == "test", "split"].value_counts()
            rows = sum(int(tested.get(split, 0)) for split, _ in (case.slots[:1] if smoke else case.slots))
            with _located(case, f"backends[{position}]"):
                backend.announce(dataset.facts, rows)


def refuse_what_needs_memory(case: Case) -> None:
    """Before a row is read, where the rows are too many for some part of the case."""
    if rows := case.data.rows_beyond_memory():
        asked = [key for key, section in case.sections_by_key.items() if not section.works_in_blocks]
        asked += [name for name in case.metrics_named if name.partition("@")[0] not in METRICS_IN_BLOCKS]
        if asked:
            limits.refuse_above(limits.ROWS, rows, f'rows with "{asked[0]}"')


def load_dataset(case: Case, *, smoke: bool = False) -> Dataset:
    refuse_what_needs_memory(case)
    with _located(case, "data"):
        takes_given = any(backend.takes_given for backend in case.backends)
        dataset = case.data.load_with_given() if takes_given else case.data.load()
    if dataset.given:  # a model could otherwise read one unnoticed, where it is no feature
        late = [name for name in case.unavailable if name not in dataset.facts.features]
        dataset = replace(dataset, given=dataset.given.without(late))
    # A prepare function that gave no table is a finding, and not a fault of the settings that name columns.
    if dataset.facts.features or not dataset.facts.prepared_by:
        _validate_settings(case, dataset)
    if not smoke:
        return dataset
    sample = smoke_sample(dataset, limits.SMOKE_ROWS)
    return replace(
        sample, facts=sample.facts.model_copy(update={"stamps": (*sample.facts.stamps, "Smoke run")})
    )


def _validate_settings(case: Case, dataset: Dataset) -> None:
    columns = list(dataset.examples.columns)
    reviewed = [name for review in case.reviewed for name in review.columns]
    problems = [
        f"{case.places.get(key, f'{case.name}: {key}')}: {unknown_name(name, 'a column', columns)}"
        for key, names in (("reviewed", reviewed), ("unavailable", case.unavailable))
        for name in names
        if name not in (*columns, dataset.facts.target)
    ]
    for key, section in case.sections_by_key.items():
        with _collected(problems), _located(case, key):
            section.validate_against(dataset)
    if problems:
        raise InputError(*problems)


def assign_splits(case: Case, dataset: Dataset) -> pd.DataFrame:
    with _located(case, "split"):
        return case.split.assign(dataset)


def data_bundle(dataset: Dataset) -> Bundle:
    tables = {**dataset.tables, "examples": dataset.examples, "rows": dataset.rows}
    facts = dataset.facts.model_dump(mode="json")
    # Cells depend on `content`, which leaves out where the files lie, so moving them refits nothing.
    settled = facts | {
        "sources": sorted(dataset.facts.sources.values()),
        "order": list(dataset.facts.features),
    }
    content = fingerprint(settled, {name: table_hash(table) for name, table in tables.items()})
    record = {"facts": facts, "content": content, "rows": len(dataset.rows)}
    if dataset.given:
        # Apart from `content`, so that adding a saved model refits no learner.
        tables[GIVEN] = dataset.given.packed()
        record[GIVEN] = table_hash(tables[GIVEN])
    return Bundle(fingerprint("data", record), record, tables)


def split_bundle(data: Bundle | Entry, splits: pd.DataFrame) -> Bundle:
    record = {"data": data.fingerprint, "content": table_hash(splits)}
    return Bundle(fingerprint("split", record), record, {"splits": splits})


@contextmanager
def _collected(problems: list[str]) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        problems += error.problems


@contextmanager
def _located(case: Case, key: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(*(_placed(case, key, problem) for problem in error.problems)) from None


def _placed(case: Case, key: str, problem: str) -> str:
    """Puts first the file and line of `key`, or of the setting below it that the problem begins with."""
    setting, _, rest = problem.partition(": ")
    if place := case.places.get(f"{key}.{setting}"):
        return f"{place}: {rest}"
    place = case.places.get(key, case.origin if key in ("data", "split") else "")
    points_elsewhere = re.match(r"\S+\.ya?ml:\d+  ", problem)
    return f"{place}: {problem}" if place and not points_elsewhere else problem
