"""VerifIA's side of each measurement. Its own interpreter runs this file, which prints one JSON object."""

import json
import sys
import time
from pathlib import Path

import planted
import yaml
from sklearn.base import BaseEstimator, RegressorMixin
from verifia.models import build_from_model_card
from verifia.verification import RuleConsistencyVerifier


class Regressor(RegressorMixin, BaseEstimator):
    def __init__(self, model):
        self.model = model

    def predict(self, features):
        return self.model.predict(features)


def search(model, rows, searcher):
    """CPU seconds of the search. The labels are the model's answers, so no row is dropped as mispredicted."""
    card = {"name": "pit", "version": "1", "type": "regression", "framework": "sklearn", "target_name": "y"}
    wrapped = build_from_model_card(card | {"feature_names": planted.COLUMNS, "local_dirpath": "."})
    verifier = RuleConsistencyVerifier("domain.yaml").verify(model=wrapped.wrap_model(Regressor(model)))
    verifier = verifier.on(rows.assign(y=model.predict(rows))).using(searcher)
    model.points, model.hits, started = 0, set(), time.process_time()
    verifier.run(pop_size=planted.POP_SIZE, max_iters=planted.MAX_ITERS, persistance=False)
    return time.process_time() - started


def main(count):
    Path("domain.yaml").write_text(yaml.safe_dump(planted.domain(["a", "b"])))
    figures, rows = {}, planted.numbered_rows(count)
    for searcher in ("PSO", "GA", "RS"):
        seconds = search(model := planted.Pitted(), rows, searcher)
        figures[searcher] = {
            "found": model.share_found(rows),
            "points": model.points / count,
            "rate": model.points / seconds / model.raw_rate(),
        }
    print(json.dumps(figures))


if __name__ == "__main__":
    main(int(sys.argv[1]))
