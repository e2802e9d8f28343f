"""How often a corrected score passes at its limit, and how wide it is beside people's grades alone.

Each trial uses the checks' estimator on the sample that `assay grade` would draw. A test holds it to the
checks' own result, which takes several times as long. People are simulated, and right by definition.
"""

import argparse
from dataclasses import dataclass

import numpy as np
import pandas as pd

from validation_assets.capabilities.documents.grading.sample import Draw
from validation_assets.records.estimate import Estimate
from validation_assets.records.hashing import stream
from validation_assets.stats.means import mean_interval
from validation_assets.stats.prediction_powered import JudgedMean, WeightedValues, prediction_powered_interval

QUALITY, ITEMS, SAMPLES = 0.8, 4, 2


@dataclass(frozen=True)
class Setting:
    figure: str
    cases: int
    graded: int
    bias: float
    """How much too kind the judge is to the last model, as a share of full marks."""
    fooled_by: str = "item"
    """Whether its kindness falls on single items or on whole outputs."""
    noise: float = 0.01
    """Further errors, this share of all items in each direction."""


SETTINGS = (
    Setting("mean", 40, 30, 0.0),
    Setting("mean", 300, 60, 0.0),
    Setting("mean", 300, 150, 0.0),
    Setting("mean", 12, 12, 0.1),
    Setting("mean", 40, 30, 0.05),
    Setting("mean", 300, 60, 0.1),
    Setting("mean", 300, 30, 0.05, "output"),
    Setting("omissions", 300, 60, 0.05),
    Setting("drop", 40, 60, 0.1),
    Setting("drop", 300, 60, 0.05, "output"),
    Setting("drop", 300, 120, 0.1),
    Setting("drop", 300, 120, 0.0),
    Setting("mean", 300, 30, 0.03, noise=0),
    Setting("mean", 300, 60, 0.1, "output"),
    Setting("omissions", 40, 30, 0.1),
)


def simulate(random: np.random.Generator, setting: Setting) -> pd.DataFrame:
    """Cases differ in difficulty. A third of them get the same output each time, which is graded once."""
    models = ["old", "new"] if setting.figure == "drop" else ["new"]
    shape = len(models), setting.cases, SAMPLES, ITEMS
    model, case, sample, item = np.indices(shape).reshape(4, -1)
    ease = random.beta(3 * QUALITY, 3 * (1 - QUALITY), setting.cases)
    human = random.random(shape) < ease[:, None, None]
    kindness = random.random(shape if setting.fooled_by == "item" else (*shape[:3], 1))
    judge = human ^ (random.random(shape) < setting.noise / np.where(human, QUALITY, 1 - QUALITY))
    judge[-1] |= kindness[-1] < setting.bias / (1 - QUALITY)
    source = np.where(case % 3 == 0, 0, sample)
    return pd.DataFrame(
        {
            "backend": np.array(models)[model],
            "case": case,
            "row": case * SAMPLES + sample,
            "output": ((model * setting.cases + case) * SAMPLES + source + random.integers(10**9)).astype(
                str
            ),
            "item": item.astype(str),
            "critical": item == 0,
            "score": judge[model, case, source, item] * 1.0,
            "human": human[model, case, source, item] * 1.0,
        }
    )


def estimates(grades: pd.DataFrame, setting: Setting) -> tuple[Estimate, Estimate, Estimate]:
    """The corrected estimate, the judge's own, and that from the graded sample alone."""
    chances = Draw(grades.assign(share=grades["score"])).chances(setting.graded)
    backend, case, judge, human = (grades[name].to_numpy() for name in ("backend", "case", "score", "human"))
    chance, counts = grades["output"].map(chances).to_numpy(float), np.ones(len(grades), bool)
    if setting.figure == "omissions":
        judge, human, counts = 1 - judge, 1 - human, grades["critical"].to_numpy()
    drawn, means = ~np.isnan(chance), []
    for name in dict.fromkeys(backend):
        own = counts & (backend == name)
        part = own & drawn
        everything = WeightedValues(judge[own], np.ones(own.sum()), case[own])
        sampled = WeightedValues(judge[part], 1 / chance[part], case[part])
        means.append(JudgedMean(everything, sampled, human[part], 1 - part.sum() / own.sum()))

    def plain(scores: np.ndarray, rows: np.ndarray) -> Estimate:
        values, old = scores[rows], backend[rows] == "old"
        if setting.figure != "drop":
            return mean_interval(values, case[rows], bounds=(0, 1))
        before, after = values[old].mean(), values[~old].mean()
        influence = np.where(old, (values - before) / old.mean(), (after - values) / (~old).mean())
        return mean_interval(influence + before - after, case[rows])

    return prediction_powered_interval(*means), plain(judge, counts), plain(human, counts & drawn)


def study(setting: Setting, trials: int, seed: int = 0) -> dict[str, float]:
    """The limit lies at the truth, so 2.5% of PASS and of FAIL is nominal."""
    random = stream(seed, str(setting))
    found = (estimates(simulate(random, setting), setting) for _ in range(trials))
    ends = np.array([[(each.low, each.high) for each in trial] for trial in found], float)
    truth = {"mean": QUALITY, "omissions": 1 - QUALITY, "drop": 0}[setting.figure]
    above, below = (ends[..., 0] >= truth).mean(axis=0), (ends[..., 1] <= truth).mean(axis=0)
    passes, fails = (above, below) if setting.figure == "mean" else (below, above)
    widths = np.ptp(ends, axis=2).mean(axis=0)
    return {
        "judge passes": passes[1],
        "false PASS": passes[0],
        "false FAIL": fails[0],
        "width": widths[0] / widths[2],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=300)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", type=int, nargs="*", help="Positions of settings, from 0.")
    arguments = parser.parse_args()
    print("| Figure | Cases | Graded | Judge's bias | Judge alone passes | False PASS | False FAIL | Width |")
    print("|---" * 8 + "|")
    for setting in [SETTINGS[each] for each in arguments.only or ()] or SETTINGS:
        *rates, width = study(setting, arguments.trials, arguments.seed).values()
        bias = f"{setting.bias:g}, by {setting.fooled_by}" if setting.bias else "none"
        cells = setting.figure, setting.cases, setting.graded, bias, *(f"{rate:.1%}" for rate in rates)
        print("|", " | ".join(map(str, cells)), f"| {width:.2f} |", flush=True)


if __name__ == "__main__":
    main()
