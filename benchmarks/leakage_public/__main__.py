"""Precision and recall of the leak audit on public tables.

python -m benchmarks.leakage_public [--half held_out|tuning] [--blind] [--verbose]
"""

import argparse
from collections import Counter

from scipy.stats import binomtest

from benchmarks.leakage import alarms, evidence_of
from benchmarks.leakage_public import labels
from validation_assets.pipeline.key_columns import key_columns
from validation_assets.tables.read import storable


def audited(table, blind):
    """The open split and leak findings as (check, columns, message), and the columns that are asked about."""
    frame = storable(labels.load(table.table))
    alias = {name: f"v{at}" if blind else name for at, name in enumerate(frame)}
    original = {new: old for old, new in alias.items()}
    evidence = evidence_of(frame.rename(columns=alias), target=alias[table.target], drop_missing_labels=True)
    found = [finding for finding in alarms(evidence) if finding.family in ("leak", "split")]
    is_asked = not any(finding.contrast and finding.contrast.without for finding in found)
    asked = key_columns(evidence)[0] if is_asked and table.late_columns else ()
    named = [(f.check, sorted(original[name] for name in f.subject), f.message) for f in found]
    return named, {original[name] for name in asked}


def study(half, blind, verbose):
    real, counts = labels.alarm_labels(), {}

    def count(what, hit, note):
        counts.setdefault(what, Counter())[hit] += 1
        if verbose and not hit and note:
            print(f"  not among {what}: {note}")

    for table in labels.tables(half):
        found, asked = audited(table, blind)
        for check, columns, message in found:
            key = table.table, check, " ".join(columns)
            # An alarm without a label counts as false.
            is_unit = check == "undeclared_group" and any(
                set(columns) & f for f in labels.faults(table.units)
            )
            is_real = is_unit or real.get(key, False)
            note = f"{','.join(key)}{'' if key in real else ' (no label) ' + message}"
            count("alarms about something real", is_real, note)
            count(f"    of {check}", is_real, "")
        groups = {name for check, columns, _ in found if check == "undeclared_group" for name in columns}
        leaks = {name for check, columns, _ in found if check != "undeclared_group" for name in columns}
        for unit in labels.faults(table.units):
            count("known units found", bool(unit & groups), f"{table.table} {sorted(unit)}")
        for late in labels.faults(table.late_columns):
            count("known late columns in an alarm", bool(late & leaks), "")
            count(
                "    or in the question",
                bool(late & (leaks | asked)),
                f"{table.table} {sorted(late)} {asked}",
            )
        if not table.units and not table.late_columns:
            count("tables with no known fault and no alarm", not found, "")
    print(f"{half}: {len(labels.tables(half))} tables")
    for what, tally in counts.items():
        low, high = binomtest(tally[True], tally.total()).proportion_ci()
        share = f"{tally[True] / tally.total():.0%} ({low:.0%} to {high:.0%})"
        print(f"{what:<42}{tally[True]:>3} of {tally.total():<4}{share}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=["held_out", "first_held_out", "tuning"], default="held_out")
    parser.add_argument("--blind", action="store_true", help="hide the columns' names from the audit")
    parser.add_argument("--verbose", action="store_true", help="list each miss and each false alarm")
    arguments = parser.parse_args()
    study(arguments.half, arguments.blind, arguments.verbose)
