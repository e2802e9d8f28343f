"""Seeded tables, clean or with one planted fault. Size, balance, task and strength all vary with the seed."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.stats import norm

from validation_assets.records.hashing import stream


@dataclass
class Planted:
    frame: pd.DataFrame
    """The target is `y`."""
    task: str
    check: str | None = None
    """The check that should speak."""
    columns: tuple[str, ...] = ()
    """The columns that it should name."""
    settings: dict = field(default_factory=dict)
    """More of the case's `data` section."""


def table(kind, seed):
    rng = stream(seed, "leak benchmark", kind)
    return KINDS[kind](rng)


def _log_uniform(rng, low, high):
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _features(rng, rows):
    """Correlated numbers, some skewed, rounded or with gaps, beside a few categories; and their signal."""
    width = rng.integers(4, 25)
    latent = rng.normal(size=(rows, width)) + rng.uniform(0, 0.7) * rng.normal(size=(rows, 1))
    signal = latent @ (rng.normal(size=width) * (rng.random(width) < 0.5)) + latent[:, 0]
    frame = pd.DataFrame()
    for at, values in enumerate(latent.T):
        shapes = (values, np.exp(values / 2).round(2), (40 + 10 * values).round())
        frame[f"x{at}"] = np.where(
            rng.random(rows) < rng.choice([0, 0, 0, 0.05, 0.3]), np.nan, shapes[at % 3]
        )
    for at in range(rng.integers(1, 5)):
        levels = rng.integers(2, 9)
        codes = rng.choice(levels, rows, p=rng.dirichlet(np.full(levels, 3)))
        frame[f"c{at}"] = np.array(list("abcdefgh"))[codes]
        signal += rng.normal(size=levels)[codes] / 2
    return frame, (signal - signal.mean()) / signal.std()


def _task(rng):
    return str(rng.choice(["binary", "multiclass", "regression"], p=[0.6, 0.15, 0.25]))


def _target(rng, score, task):
    if task == "regression":
        return score if rng.random() < 0.5 else np.exp(score / score.std() / 2)
    cuts = (
        [1 - rng.uniform(0.05, 0.5)]
        if task == "binary"
        else np.cumsum(rng.dirichlet([8] * rng.integers(3, 6)))[:-1]
    )
    return np.searchsorted(np.quantile(score, cuts), score)


def _rows(rng):
    return int(_log_uniform(rng, 300, 10_000))


def _noisy(rng, signal):
    return signal + rng.uniform(0.6, 2) * rng.normal(size=len(signal))


def ordinary(rng, task=None):
    frame, signal = _features(rng, _rows(rng))
    task = task or _task(rng)
    return Planted(frame.assign(y=_target(rng, _noisy(rng, signal), task)), task)


def strong_feature(rng):
    """One honest feature with an AUC of 0.85 to 0.975, or an R² of 0.6 to 0.95."""
    made = ordinary(rng, "binary" if rng.random() < 0.75 else "regression")
    y = made.frame["y"].to_numpy()
    if made.task == "binary":
        signal = np.sqrt(2) * norm.ppf(rng.uniform(0.85, 0.975)) * y
    else:
        signal = y / y.std() / np.sqrt(1 / rng.uniform(0.6, 0.95) - 1)
    made.frame["marker"] = signal + rng.normal(size=len(y))
    return made


def many_levels(rng):
    """An honest category, from 30 levels to one for five rows, whose effect may equal all the others'."""
    rows = _rows(rng)
    frame, signal = _features(rng, rows)
    levels = int(_log_uniform(rng, 30, rows / 5))
    codes = rng.choice(levels, rows, p=rng.dirichlet(np.ones(levels)))
    frame["postcode"] = [f"Z{code}" for code in codes] if rng.random() < 0.7 else codes + 10_000
    signal += rng.uniform(0, 1) * rng.normal(size=levels)[codes]
    task = _task(rng)
    return Planted(frame.assign(y=_target(rng, _noisy(rng, signal), task)), task)


def coarse(rng):
    """A few correlated coarse columns, sometimes one-hot, so that rows repeat honestly."""
    rows, width = _rows(rng), rng.integers(3, 12)
    latent = rng.normal(size=(rows, width)) + rng.uniform(0, 1.5) * rng.normal(size=(rows, 1))
    frame = pd.DataFrame(
        {
            f"c{at}": np.digitize(x, np.sort(rng.normal(size=rng.integers(1, 5))))
            for at, x in enumerate(latent.T)
        }
    )
    if rng.random() < 0.3:
        frame = pd.get_dummies(frame.astype(str), dtype=int)
    signal = latent[:, :3].sum(axis=1)
    return Planted(frame.assign(y=_target(rng, _noisy(rng, signal / signal.std()), "binary")), "binary")


def informative_gaps(rng):
    """An honest column that is missing up to four times as often for high outcomes."""
    made = ordinary(rng)
    y = made.frame["y"]
    rate = rng.uniform(0.03, 0.2) * np.where(y > min(y.median(), y.max() - 1e-9), rng.uniform(1.5, 4), 1)
    made.frame["test"] = np.where(rng.random(len(y)) < rate, np.nan, rng.normal(size=len(y)))
    return made


def near_copy(rng):
    """The target with up to 2% of labels redrawn, or with noise, as a number or recoded as text."""
    made = ordinary(rng)
    y = made.frame["y"].to_numpy()
    if made.task == "regression":
        copy = y + rng.uniform(0, 0.1) * y.std() * rng.normal(size=len(y))
        copy = [3 * copy + 7, np.exp(copy / copy.std())][rng.integers(2)]
    elif rng.random() < 0.4:
        copy = y + rng.uniform(0.02, 0.2) * rng.normal(size=len(y))
    else:
        copy = np.where(rng.random(len(y)) < rng.uniform(0, 0.02), rng.integers(y.max() + 1, size=len(y)), y)
        copy = np.array(list("qwert"))[copy] if rng.random() < 0.5 else copy
    return Planted(made.frame.assign(planted=copy), made.task, "target_copy", ("planted",))


def missingness(rng):
    """Noise that is filled in (or empty) for 30 to 100% of one outcome, and for up to 1% of the others."""
    made = ordinary(rng)
    y = made.frame["y"]
    outcome = (
        y > y.quantile(rng.uniform(0.3, 0.9)) if made.task == "regression" else y == rng.integers(y.max() + 1)
    )
    marked = rng.random(len(y)) < np.where(outcome, rng.uniform(0.3, 1), rng.uniform(0, 0.01))
    planted = np.where(marked == (rng.random() < 0.7), rng.normal(size=len(y)), np.nan)
    return Planted(made.frame.assign(planted=planted), made.task, "missingness_leak", ("planted",))


def pair_sum(rng):
    """The target is a sum of two columns, with equal or other weights, or classes cut from that sum."""
    rows = _rows(rng)
    frame, signal = _features(rng, rows)
    first, second = (_noisy(rng, signal) for _ in range(2))
    if rng.random() < 0.5:
        first, second = (np.exp(x / x.std() / 2) for x in (first, second))
    total = first + rng.choice([1, -1, _log_uniform(rng, 0.4, 2.5)]) * second
    task = _task(rng)
    total += rng.uniform(0, 0.03 if task == "regression" else 0.005) * total.std() * rng.normal(size=rows)
    y = total if task == "regression" else _target(rng, total, task)
    return Planted(frame.assign(a=first, b=second, y=y), task, "target_from_pair", ("a", "b"))


def pair_xor(rng):
    """The target is the XOR of two flags, as numbers, text or signs, with up to 0.5% of labels flipped."""
    rows = _rows(rng)
    frame, _ = _features(rng, rows)
    first, second = rng.normal(size=(2, rows)) + rng.uniform(-0.8, 0.8, size=(2, 1))
    y = (first > 0) ^ (second > 0) ^ (rng.random(rows) < rng.uniform(0, 0.005))
    form = [lambda x: x, lambda x: (x > 0) * 1, lambda x: np.where(x > 0, "on", "off")][rng.integers(3)]
    return Planted(
        frame.assign(a=form(first), b=form(second), y=y * 1), "binary", "target_from_pair", ("a", "b")
    )


def _patients(rng):
    """2 to 20 rows a patient, alike in their features. The label is the patient's, or mostly so."""
    each = int(_log_uniform(rng, 2, 20))
    patients = max(_rows(rng) // each, 40)
    own, signal = _features(rng, patients)
    unit = rng.permutation(np.repeat(np.arange(patients), np.maximum(rng.poisson(each, patients), 1)))
    frame, task = own.take(unit).reset_index(drop=True), _task(rng)
    for name in frame.select_dtypes("number"):
        frame[name] += rng.uniform(0.1, 0.7) * frame[name].std() * rng.normal(size=len(frame))
    score = _noisy(rng, signal)[unit]
    score += rng.choice([0, rng.uniform(0, 0.4)]) * score.std() * rng.normal(size=len(unit))
    return frame.assign(y=_target(rng, score, task)), task, unit


def undeclared_group(rng):
    """The patient is in a column that is text, a number, or the stem of a recording's name."""
    frame, task, unit = _patients(rng)
    forms = [[f"P{code}" for code in unit], unit + 1000, [f"P{code}_{row}" for row, code in enumerate(unit)]]
    name = str(rng.choice(["patient_id", "source", "code"]))
    return Planted(frame.assign(**{name: forms[rng.integers(3)]}), task, "undeclared_group", (name,))


def declared_group(rng):
    frame, task, unit = _patients(rng)
    frame["patient"] = [f"P{code}" for code in unit]
    return Planted(frame, task, "group_overlap", settings={"group": "patient"})


def future(rng):
    made = ordinary(rng)
    days = rng.integers(0, int(_log_uniform(rng, 20, 2000)), len(made.frame))
    made.frame["day"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D")
    return Planted(made.frame, made.task, "trained_on_future", settings={"time": "day"})


def duplicates(rng):
    """2 to 30% of the rows appear twice."""
    made = ordinary(rng)
    copies = made.frame.sample(frac=_log_uniform(rng, 0.02, 0.3), random_state=rng)
    return Planted(pd.concat([made.frame, copies], ignore_index=True), made.task, "duplicate_rows")


def near_duplicates(rng):
    """5 to 30% of the rows appear again, with up to 2% of noise in each number or with one cell redrawn."""
    made = ordinary(rng)
    copies = made.frame.sample(frac=_log_uniform(rng, 0.05, 0.3), random_state=rng)
    numbers = [name for name in copies if name.startswith("x")]
    if rng.random() < 0.5:
        noise = _log_uniform(rng, 0.001, 0.02) * rng.normal(size=(len(copies), len(numbers)))
        copies[numbers] += noise * made.frame[numbers].std().to_numpy()
    else:
        copies["x0"] = rng.normal(size=len(copies))
    return Planted(pd.concat([made.frame, copies], ignore_index=True), made.task, "near_duplicates")


CLEAN = (ordinary, strong_feature, many_levels, coarse, informative_gaps)
FAULTY = (
    near_copy,
    missingness,
    pair_sum,
    pair_xor,
    undeclared_group,
    duplicates,
    near_duplicates,
    declared_group,
    future,
)
KINDS = {maker.__name__: maker for maker in (*FAULTY, *CLEAN)}
