"""The counts and rates of a search, from its rows. A starting row counts once, however many runs drew it."""

import json
from dataclasses import dataclass

import pandas as pd

from validation_assets.records.evidence import Evidence

Tally = dict[str, int | float | None]

_BY_WEIGHT = ["cannot_move", "no_feasible_point", "unproved", "proved", "unanswered", "violated"]
_POINTS = ["evaluations", "violations", "infeasible"]
THIS_RUN, ALL_RUNS = "", None


@dataclass(frozen=True)
class Searched:
    """One backend's part of the evidence."""

    evidence: Evidence
    backend: str

    def table(self, name: str, run: str | None = THIS_RUN, rule: str | None = None) -> pd.DataFrame:
        table = self.evidence.tables.get(f"rule_{name}")
        if table is None:
            return pd.DataFrame()
        kept = table["backend"] == self.backend
        for column, wanted in (("run", run), ("rule", rule)):
            if wanted is not None and column in table:
                kept &= table[column] == wanted
        return table[kept]

    @property
    def runs(self) -> list[str]:
        """Those that share a total, oldest first."""
        return list(self.table("runs", ALL_RUNS)["run"])

    def about(self, run: str = THIS_RUN) -> pd.Series:
        return self.table("runs", run).iloc[0]

    def searcher(self, run: str = THIS_RUN) -> str:
        about = self.about(run)
        parameters = ", ".join(f"{name} {value}" for name, value in json.loads(about["parameters"]).items())
        return str(about["searcher"]) + (f" ({parameters})" if parameters else "")

    def tally(self, run: str | None = THIS_RUN, rule: str | None = None) -> Tally:
        """Over all rules unless one is named. A verification is one starting row under one rule."""
        starts, rows = (
            self.table("starts", run).drop_duplicates("key", keep="last"),
            self.table("rows", run, rule),
        )
        evaluations, violations, infeasible = (int(rows[name].sum()) for name in _POINTS)
        weight = pd.Categorical(rows["outcome"], _BY_WEIGHT).codes
        rows = rows.assign(weight=weight).sort_values(["weight", "deviation"])
        rows = rows.drop_duplicates(["rule", "key"], keep="last")
        count = {name: int((rows["outcome"] == name).sum()) for name in _BY_WEIGHT}
        violated = rows[rows["outcome"] == "violated"]
        verifications = count["violated"] + count["proved"] + count["unproved"]
        labelled = self.table("runs", run)["labelled"].any()
        return {
            "starting_rows": int((~starts["out_of_domain"]).sum()),
            "out_of_domain": int(starts["out_of_domain"].sum()),
            "mispredicted": int(starts["mispredicted"].sum()) if labelled else None,
            "rules": int(rows["rule"].nunique()),
            "verifications": verifications,
            "inconsistent": count["violated"],
            "revealing_rows": int(violated["key"].nunique()),
            "found_only_by_replay": int(violated["replayed"].sum()),
            "proved": count["proved"],
            "cannot_move": count["cannot_move"],
            "no_feasible_point": count["no_feasible_point"],
            "unanswered": count["unanswered"],
            "consistency_rate": _share(verifications - count["violated"], verifications),
            "evaluations": evaluations,
            "violations": violations,
            "compliance_rate": _share(evaluations - violations, evaluations),
            "infeasible_points": infeasible,
            "infeasible_rate": _share(infeasible, infeasible + evaluations),
            "mean_deviation": float(violated["deviation"].mean()) if len(violated) else None,
            "largest_deviation": float(violated["deviation"].max()) if len(violated) else None,
        }


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None
