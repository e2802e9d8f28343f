"""Asks a saved model about the same rows in several ways."""

import numpy as np
import pandas as pd

from validation_assets.records.dataset import Array
from validation_assets.records.hashing import stream
from validation_assets.records.probe import Probe, Subject

_BATCH = 200
_ALONE = 12


class InferenceConsistencyProbe(Probe):
    """Writes `consistency`: for each `way` of asking again and each `row`, the `change` in its prediction."""

    probe: str = "inference_consistency"

    def run(self, subject: Subject) -> dict[str, pd.DataFrame]:
        dataset, predictor = subject.dataset, subject.load_predictor()
        if not dataset.facts.features or "predictions" not in subject.tables:
            return {}

        def answers(rows: Array) -> Array:
            features = dataset.features(rows, predictor.own_columns)
            return np.asarray(predictor.predict(features), np.float64).reshape(len(rows), -1)

        saved = subject.tables["predictions"]
        tested = saved["row"].to_numpy()
        random = stream(0, "consistency")
        picked = np.sort(random.permutation(len(tested))[: min(_BATCH, (len(tested) + 1) // 2)])
        rows, original = tested[picked], saved[dataset.facts.prediction_columns].to_numpy(np.float64)[picked]
        batch = answers(rows)
        # Only a difference makes it worth answering the whole test set again, to see which step caused it.
        reloaded = batch if np.allclose(batch, original, rtol=0, atol=1e-9) else answers(tested)[picked]
        order = random.permutation(len(rows))
        # Gaps are where a statistic of the batch most often slips in.
        has_gaps = dataset.features(rows).isna().any(axis=1).to_numpy()
        alone = np.union1d(order[: _ALONE // 2], order[np.argsort(~has_gaps[order], kind="stable")][:_ALONE])
        ways = {
            "reloaded": (rows, reloaded - original),
            "batch": (rows, batch - reloaded),
            "reordered": (rows[order], answers(rows[order]) - batch[order]),
            "alone": (rows[alone], np.vstack([answers(rows[[at]]) for at in alone]) - batch[alone]),
        }
        tables = [
            pd.DataFrame({"way": way, "row": asked, "change": np.abs(change).max(axis=1)})
            for way, (asked, change) in ways.items()
        ]
        return {"consistency": pd.concat(tables, ignore_index=True)}
