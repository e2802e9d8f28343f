"""Twenty candidates, each exactly at the limit, on the same rows: how often does any of them pass?

Each is the booster with noise of its own, so their luck is nearly independent, which is the worst case.
"""

from dataclasses import replace

import numpy as np

from benchmarks.real_rates.populations import TablePopulation
from benchmarks.real_rates.study import true_drop
from validation_assets.records.attempts import COUNTED_BUDGET, Attempt, AttemptCount
from validation_assets.records.evidence import Fold
from validation_assets.records.hashing import stream
from validation_assets.records.verdict import Verdict
from validation_assets.stats.gap import gap_interval, gap_verdict
from validation_assets.stats.metrics import METRICS
from validation_assets.stats.pairing import Pairing

_ROWS, _NOISE, _ROWS_FOR_TRUTH = 2000, 0.3, 2_000_000
SETTINGS = {"no attempts": None, "attempts: 20": COUNTED_BUDGET, "attempts: counted": "counted"}


def repeated(table, population, trials):
    y, booster = population.y, population.answers["booster"]
    name, rng = "rmse" if y.dtype.kind == "f" else "log_loss", stream(0, "attempts", table.name)
    noise = _NOISE * (np.std(y - booster) if name == "rmse" else 1)

    def retrained(answers):
        shift = noise * rng.normal(size=answers.shape)
        if name == "rmse":
            return answers + shift
        odds = answers * np.exp(shift)
        return odds / (odds + 1 - answers if answers.ndim == 1 else odds.sum(axis=1, keepdims=True))

    many = np.tile(np.arange(len(y)), _ROWS_FOR_TRUTH // len(y))
    everyone = TablePopulation(y[many], {"old": booster[many], "new": retrained(booster[many])}, None)
    truth = true_drop(everyone, name, "old", "new")

    def passes(pairing):
        return gap_verdict(gap_interval(METRICS[name], pairing), truth) is Verdict.PASS

    wrong = dict.fromkeys(SETTINGS, 0)
    for _ in range(trials):
        drawn, lucky = rng.integers(len(y), size=_ROWS), {}
        for turn in range(1, COUNTED_BUDGET + 1):
            answers = {"old": booster[drawn], "new": retrained(booster[drawn])}
            pairing = Pairing(y[drawn], [Fold("all", 0, np.arange(_ROWS), 0, answers)], "old", "new")
            if passes(pairing):  # No other can pass at a higher level.
                lucky[AttemptCount(turn, turn)] = pairing
        for setting, declared in SETTINGS.items():
            wrong[setting] += any(
                passes(replace(pairing, attempts=Attempt("new", declared, tally).one_of))
                for tally, pairing in lucky.items()
            )
    for setting, count in wrong.items():
        keys = {"design": setting, "old": "booster", "new": "booster", "rows": _ROWS, "metric": name}
        yield keys | {"trials": trials, "truth": truth, "false_pass": count / trials}
