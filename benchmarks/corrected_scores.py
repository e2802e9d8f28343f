"""How often a corrected score passes at its limit, and how wide it is beside people's grades alone.

Each trial goes through the checks themselves, with the sample that `assay grade` would draw. People are
simulated, and right by definition.
"""

import argparse
from dataclasses import dataclass

import numpy as np
import pandas as pd

from validation_assets.capabilities.documents.checks import scores
from validation_assets.capabilities.documents.checks.correction import (
    MEAN_SCORE,
    OMISSION_RATE,
    SHARE_OF_MARKS,
    Correction,
)
from validation_assets.capabilities.documents.checks.human_sample import draw_of
from validation_assets.records.dataset import Facts
from validation_assets.records.estimate import Estimate
from validation_assets.records.evidence import Evidence
from validation_assets.records.hashing import stream
from validation_assets.stats.means import mean_interval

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
)


def simulate(random: np.random.Generator, setting: Setting) -> Evidence:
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
    grades = pd.DataFrame(
        {
            "backend": np.array(models)[model],
            "row": case * SAMPLES + sample,
            "output": ((model * setting.cases + case) * SAMPLES + source + random.integers(10**9)).astype(
                str
            ),
            "item": item.astype(str),
            "critical": item == 0,
            "score": judge[model, case, source, item] * 1.0,
            "human": human[model, case, source, item] * 1.0,
        }
    ).assign(seed=0, max_score=1.0, status="graded", judge="j", served_by="")
    examples = pd.DataFrame({"case": np.repeat(np.arange(setting.cases), SAMPLES)})
    examples = examples.assign(variant="", sample=0, withheld="[]")
    tables = {"grades": grades.drop(columns="human"), "examples": examples, "outputs": grades}
    evidence = Evidence(Facts(target="score", task="generation"), tables)
    sheet = grades[grades["output"].isin(draw_of(evidence).sample(setting.graded))]
    sheet = sheet.assign(judge_score=sheet["score"], score=sheet["human"], grader="a", dry_run=False)
    tables["human_grades"] = sheet.join(examples["case"], on="row")
    return evidence


def trial(random: np.random.Generator, setting: Setting) -> tuple[Estimate, Estimate, Estimate]:
    """The corrected estimate, the judge's own, and that from the graded sample alone."""
    evidence = simulate(random, setting)
    items = {
        name: scores.item_scores(evidence, name) for name in evidence.tables["grades"]["backend"].unique()
    }
    figure = {"mean": MEAN_SCORE, "omissions": OMISSION_RATE, "drop": SHARE_OF_MARKS}[setting.figure]

    def plain(rows: pd.DataFrame) -> Estimate:
        rows = rows[rows["critical"]] if figure is OMISSION_RATE else rows
        values = figure.value(rows["score"], rows["max_score"])
        if setting.figure != "drop":
            return mean_interval(values.to_numpy(), rows["case"], bounds=(0, 1))
        own = values.groupby(rows["backend"])
        influence = (values - own.transform("mean")) * len(rows) / own.transform("size")
        signed = influence.where(rows["backend"] == "old", -influence) + own.mean()["old"] - own.mean()["new"]
        return mean_interval(signed.to_numpy(), rows["case"])

    judge = plain(scores.every_grade(evidence))
    corrected = Correction.of(evidence, figure, judge, items).estimate
    return corrected, judge, plain(evidence.tables["human_grades"])


def study(setting: Setting, trials: int, seed: int = 0) -> dict[str, float]:
    """The limit lies at the truth, so 2.5% of PASS and of FAIL is nominal."""
    random = stream(seed, str(setting))
    ends = np.array(
        [[(each.low, each.high) for each in trial(random, setting)] for _ in range(trials)], float
    )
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
