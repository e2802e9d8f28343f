"""From a store's frozen runs to the static hub."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock
from pydantic import ValidationError

from validation_assets.config.files import write_atomically
from validation_assets.dossier.hub.disclosures import RetirementRecord, read_disclosures, read_retirements
from validation_assets.dossier.hub.history import Hub, dossier_page, hub_of
from validation_assets.dossier.hub.listing import Listing, listing_of
from validation_assets.dossier.hub.site import pages, with_way_back
from validation_assets.operations.alerts import Alerts
from validation_assets.operations.remembered import remembered
from validation_assets.records.errors import InputError
from validation_assets.records.model import Model
from validation_assets.records.trouble import Trouble
from validation_assets.store.run import MANIFEST, Run
from validation_assets.store.store import Store

LEDGER = "published.json"
DISCLOSURES = "disclosures.yaml"


class _Ledger(Model):
    """What was published. The store and the site each keep it, so losing either loses no failure."""

    runs: tuple[Listing, ...] = ()
    retired: tuple[RetirementRecord, ...] = ()


def publish(store: Path, site: Path, disclosures: Path | None = None, *, last: int = 10) -> Hub:
    """Build the hub in `site`. `disclosures` is by default the store's `disclosures.yaml`, if it has one.

    `last` is how many of a case's runs its recent rate covers. Bad input leaves the site as it was.
    """
    _refuse_bad_places(store, site)
    if disclosures is None and (store / DISCLOSURES).exists():
        disclosures = store / DISCLOSURES
    with FileLock(store / ".publish.lock"):
        ledgers = [_read_ledger(folder / LEDGER) for folder in (store, site)]
        listings = _listings(store, site, [run for each in ledgers for run in each.runs])
        if not listings:
            raise InputError(f"{store} holds no run to publish. Smoke runs are never published on their own.")
        smoke = (_listing(path, None) for path in Store(store / "smoke").runs())
        everything = [*listings, *(each.model_copy(update={"smoke": True}) for each in smoke)]
        told = read_disclosures(disclosures, everything) if disclosures else {}
        on_record = [record for each in ledgers for record in each.retired]
        retired = read_retirements(disclosures, listings, on_record) if disclosures else []
        ever_retired = tuple(dict.fromkeys([*on_record, *retired]))
        hub = hub_of(everything, told, last, _troubles(Store(store)), retired, ever_retired)
        built = pages(hub)

        ledger = _Ledger(runs=tuple(listings), retired=ever_retired).model_dump_json(
            indent=1, exclude_defaults=True
        )
        for folder in (store, site):
            write_atomically(folder / LEDGER, ledger)
        for run in listings:
            if run.evidence == "intact":
                dossier = (store / "runs" / run.folder / "dossier.html").read_text(encoding="utf-8")
                write_atomically(site / dossier_page(run), with_way_back(dossier, run))
        # The front page goes last, so that it never links to a page that is not there yet.
        for name, text in reversed(built.items()):
            write_atomically(site / name, text)
        _remove_others(site, [*built, *(dossier_page(run) for run in listings if run.has_dossier)])
    return hub


def _refuse_bad_places(store: Path, site: Path) -> None:
    if not store.is_dir():
        raise InputError(f"There is no evidence store at {store}. Run a case first, or name one with --out.")
    if site.resolve() == store.resolve() or site.resolve().is_relative_to(store.resolve() / "runs"):
        raise InputError(f"The hub needs a folder of its own, and {site} holds the evidence.")
    if site.exists() and not (site / LEDGER).is_file():
        visible = site.is_file() or any(not path.name.startswith(".") for path in site.iterdir())
        if visible:
            raise InputError(f"{site} holds files that are not a hub's. Name a new or empty folder.")


def _troubles(store: Store) -> list[Trouble]:
    """Those that unattended work has noted, and each case whose file no longer loads."""
    broken = [
        Trouble(case=origin.case, pack=origin.pack, cause=f"It no longer loads: {problems[0]}")
        for origin, problems in remembered(store).broken
    ]
    noted = Alerts(store).troubles()
    return [*broken, *(each for each in noted if not any(each.cause in other.cause for other in broken))]


def _listings(store: Path, site: Path, published: Sequence[Listing]) -> list[Listing]:
    # Where the two ledgers disagree, the worse account stands.
    earlier = {run.folder: run for run in sorted(published, key=lambda run: (not run.passed, run.failed))}
    present = [_listing(path, earlier.pop(_folder(path), None)) for path in Store(store).runs()]
    removed = [_removed(run, site) for run in earlier.values() if not run.passed]
    # A run too damaged to name its pack still counts against the case whose folder it is in.
    packs = {run.case: run.pack for run in present if run.recorded}
    present = [
        run if run.recorded or run.pack else run.model_copy(update={"pack": packs.get(run.case)})
        for run in present
    ]
    return [run for run in (*present, *removed) if not run.smoke]


def _removed(run: Listing, site: Path) -> Listing:
    kept = run.has_dossier and (site / dossier_page(run)).is_file()
    return run.model_copy(update={"evidence": "removed", "has_dossier": kept})


def _read_ledger(path: Path) -> _Ledger:
    try:
        return _Ledger.model_validate_json(path.read_bytes()) if path.exists() else _Ledger()
    except ValidationError:
        raise InputError(
            f"{path} is damaged. It records the failures that were published: restore it, or copy the "
            "one that the store or the site also keeps."
        ) from None


def _folder(path: Path) -> str:
    return f"{path.parent.name}/{path.name}"


def _listing(path: Path, earlier: Listing | None) -> Listing:
    run = Run.open(path) if (path / MANIFEST).is_file() else Run(path)
    changes = run.changes()
    if not changes and earlier and earlier.run_id != run.result.run_id:
        changes = [f"Its folder now holds another run, {run.result.run_id}."]
    if not changes:
        return listing_of(_folder(path), run.report, (run.case_settings.get("swap") or {}).get("candidate"))
    altered = {"evidence": "altered", "problems": tuple(changes), "has_dossier": False}
    return (earlier or _never_seen_intact(run)).model_copy(update=altered)


def _never_seen_intact(run: Run) -> Listing:
    """Named and dated by its folder, since its report may say anything."""
    stamp, _, run_id = run.path.name.rpartition("-")
    created, pack, release = datetime.fromtimestamp(run.path.stat().st_mtime, UTC), None, None
    with suppress(ValueError):
        created = datetime.fromisoformat(stamp).replace(tzinfo=UTC)
    with suppress(OSError, ValueError):
        pack, release = run.report.pack, run.report.provenance.release
    case = run.path.parent.name
    return Listing(
        folder=_folder(run.path), run_id=run_id, case=case, pack=pack, created=created, release=release
    )


def _remove_others(site: Path, names: Iterable[str]) -> None:
    """Only files that are named as the hub names its own."""
    own = {path for kind in ("case", "run") for path in site.glob(f"{kind}-*-{'[0-9a-f]' * 8}.html")}
    for path in own - {site / name for name in names}:
        path.unlink()
