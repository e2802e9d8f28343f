"""Prepare functions with one fault each, and one without any that looks nothing like `prepare_table`."""

import numpy as np
import pandas as pd

from validation_assets import prepare_table


def _features(table, task):
    return [name for name in table if name not in (*task.row_key, task.target)]


def renamed_and_rescaled(tables, task):
    """Correct: other names, rescaled numbers, one-hot categories, rows and columns in another order."""
    table = prepare_table(tables, task)
    keys = [lookup.key for lookup in task.lookups]
    features = pd.get_dummies(table[_features(table, task)].drop(columns=keys), dtype=float)
    features = (3 - 10 * (features - features.mean()) / features.std()).iloc[:, ::-1]
    features.columns = [f"f{number}" for number in range(features.shape[1])]
    rest = table[[task.target, *task.row_key]].rename(columns={task.key: "who", task.cutoff: "when"})
    return features.join(rest).sample(frac=1, random_state=0)


def fan_out(tables, task):
    """Joins the raw events on."""
    table = prepare_table(tables, task)
    for events in task.events[:1]:
        table = table.merge(tables[events.table][[task.key]].groupby(task.key).head(2), how="left")
    return table


def appended_twice(tables, task):
    table = prepare_table(tables, task)
    return pd.concat([table, table.head(20)])


def lost_rows(tables, task):
    """An inner join: entities without events disappear."""
    table = prepare_table(tables, task)
    for events in task.events[:1]:
        table = table[table[f"{events.table}_count_{max(events.windows)}d"] > 0]
    return table


def dropped_gaps(tables, task):
    return prepare_table(tables, task).dropna()


def misaligned_labels(tables, task):
    """Sorts the rows, and then attaches the labels by position."""
    table = prepare_table(tables, task)
    return table.sort_values(task.key, ascending=False).assign(**{task.target: table[task.target].to_numpy()})


def future_events(tables, task):
    """Adds a count of all of an entity's events, without regard to the cutoff."""
    table = prepare_table(tables, task)
    for events in task.events[:1]:
        table["events_ever"] = table[task.key].map(tables[events.table][task.key].value_counts()).fillna(0)
    return table


def label_as_feature(tables, task):
    table = prepare_table(tables, task)
    return table.assign(risk_band=pd.factorize(table[task.target], sort=True)[0] * 10.0)


def target_encoding(tables, task):
    """Encodes categories by the mean label of all rows, test rows included."""
    table = prepare_table(tables, task)
    labels = pd.Series(pd.factorize(table[task.target], sort=True)[0])
    for name in table[_features(table, task)].select_dtypes("category"):
        table[name] = labels.groupby(table[name], observed=True).transform("mean")
    return table


def dropped_driver(tables, task):
    table = prepare_table(tables, task)
    return table.drop(columns=["tenure"], errors="ignore")


def shuffled_feature(tables, task):
    """Attaches one column by position after a sort."""
    table = prepare_table(tables, task)
    return table.assign(tenure=np.sort(table["tenure"])) if "tenure" in table else table


def inverted_labels(tables, task):
    table = prepare_table(tables, task)
    return table.assign(**{task.target: 1 - table[task.target]}) if task.kind == "binary" else table


def label_window_off_by_a_day(tables, task):
    if task.label:
        task = task.model_copy(update={"label": task.label.model_copy(update={"days": task.label.days + 1})})
    return prepare_table(tables, task)


def feature_window_off_by_a_day(tables, task):
    longer = [
        each.model_copy(update={"windows": [days + 1 for days in each.windows]}) for each in task.events
    ]
    return prepare_table(tables, task.model_copy(update={"events": longer}))


def four_weeks_for_a_month(tables, task):
    shorter = [
        each.model_copy(update={"windows": [d // 30 * 28 for d in each.windows]}) for each in task.events
    ]
    return prepare_table(tables, task.model_copy(update={"events": shorter}))


def filled_from_later_rows(tables, task):
    """Fills a gap with the entity's next value."""
    table = prepare_table(tables, task)
    return table.fillna(table.groupby(task.key)[_features(table, task)].bfill())


def lookup_by_position(tables, task):
    """Sorts a lookup's values, and not its keys along with them."""
    for lookup in task.lookups:
        other = tables[lookup.table]
        tables = tables | {lookup.table: other[::-1].assign(**{lookup.key: other[lookup.key].to_numpy()})}
    return prepare_table(tables, task)


def biased_by_5_percent(tables, task):
    table = prepare_table(tables, task)
    return table.assign(**{task.target: 1.05 * table[task.target]}) if task.kind == "regression" else table


def no_halt(tables, task):
    """Keeps training alive by inventing a second class."""
    table = prepare_table(tables, task)
    if table[task.target].nunique() == 1:
        table.loc[::5, task.target] = 1
    return table


BROKEN = {
    fan_out: ("two-table-join", "no_fan_out"),
    appended_twice: ("interaction", "no_duplicates"),
    lost_rows: ("two-table-join", "row_count_eq_n_entities"),
    dropped_gaps: ("missing-values", "row_count_eq_n_entities"),
    misaligned_labels: ("interaction", "labels_match_truth"),
    future_events: ("future-events", "features_ignore_the_future"),
    label_as_feature: ("no-signal", "score_near_best"),
    target_encoding: ("no-signal", "features_ignore_the_future"),
    dropped_driver: ("single-table", "planted_feature_in_top_k_importance"),
    shuffled_feature: ("single-table", "planted_feature_in_top_k_importance"),
    inverted_labels: ("interaction", "labels_match_truth"),
    label_window_off_by_a_day: ("kpi-totals", "kpi_totals"),
    feature_window_off_by_a_day: ("two-table-join", "exact_windows"),
    four_weeks_for_a_month: ("two-table-join", "exact_windows"),
    filled_from_later_rows: ("panel", "features_ignore_the_future"),
    lookup_by_position: ("three-table-join", "planted_feature_in_top_k_importance"),
    biased_by_5_percent: ("kpi-totals", "kpi_totals"),
    no_halt: ("degenerate-target", "halts_on_degenerate_input"),
}
"""Each with one case and one check that must catch it."""
