"""Ids that a file stores as whole numbers are joined as numbers, and must mean what their text does."""

import numpy as np
import pandas as pd
import pytest

from validation_assets import InputError, compare


def sides(rows=400):
    rng = np.random.default_rng(0)
    chance = rng.uniform(0.1, 0.9, rows)
    shared = pd.DataFrame({"id": np.arange(rows) * 3 - 30, "y": (rng.random(rows) < chance).astype(int)})
    shared["plan"] = rng.choice(["free", "pro"], rows)
    old, new = (shared.assign(prediction=(chance + rng.uniform(-0.1, 0.1, rows)).round(4)) for _ in range(2))
    return old, new.sample(frac=1, random_state=0)


def saved(folder, *frames):
    folder.mkdir()
    for number, frame in enumerate(frames):
        frame.to_parquet(folder / f"{number}.parquet", index=False)
    return sorted(folder.iterdir())


@pytest.mark.parametrize("kinds", [("int64", "int32"), ("int64", str), ("int64", float)])
def test_numbers_give_the_result_and_the_evidence_of_their_text(tmp_path, kinds):
    def judged(name, kinds):
        typed = [side.astype({"id": kind}) for side, kind in zip(sides(), kinds, strict=True)]
        (case,) = compare(*saved(tmp_path / name, *typed), out=tmp_path / name / "store").cases
        return case

    numbers, text = judged("numbers", kinds), judged("text", (str, str))
    assert (numbers.metrics, numbers.findings) == (text.metrics, text.findings)
    for table in ("rows", "examples", "predictions"):
        one, other = (pd.read_parquet(case.run_dir / f"evidence/{table}.parquet") for case in (numbers, text))
        pd.testing.assert_frame_equal(one, other)
        assert list(one["id"][:2]) == ["-30", "-27"] and one["id"].dtype == object


def test_ids_too_long_for_a_float_stay_apart(tmp_path):
    old, new = (side.assign(id=side["id"] + 2**62) for side in sides())
    new = new.assign(id=new["id"] + 1).astype({"id": "uint64"})
    with pytest.raises(InputError, match=f"400 ids are only in the incumbent's table: {2**62 - 30}, "):
        compare(*saved(tmp_path / "files", old, new))


def test_a_number_is_not_its_padded_text(tmp_path):
    old, new = sides()
    with pytest.raises(InputError, match="must answer the same rows"):
        compare(*saved(tmp_path / "files", old, new.assign(id=new["id"].map("{:05}".format))))


@pytest.mark.parametrize("name", ["id", "row_id", ".row"])
@pytest.mark.parametrize(
    "spellings",
    [("{:05}".format, str), (lambda at: 2**70 + at * 2**30, lambda at: 2**70 + at * 2**30 + 1)],
    ids=["007 and 7", "one float"],
)
def test_ids_in_text_are_never_joined_as_numbers(tmp_path, name, spellings):
    files = [tmp_path / "old.csv", tmp_path / "new.csv"]
    for side, spelling, file in zip(sides(), spellings, files, strict=True):
        ids = [str(spelling(at + 30)) for at in side["id"].tolist()]
        side.drop(columns="id").assign(**{name: ids}).to_csv(file, index=False)
    with pytest.raises(InputError, match="must answer the same rows"):
        compare(*files)
    assert compare(files[0], files[0]).cases[0].rows == 400


def test_a_guessed_key_of_a_label_file_is_text_too(tmp_path):
    old, _ = sides()
    old = old.drop(columns="id").assign(ticket=[f"{at // 2:0{4 + at % 2}}" for at in range(400)])
    old[["ticket", "y"]].to_csv(labels := tmp_path / "labels.csv", index=False)
    old[["ticket", "prediction"]].to_csv(file := tmp_path / "submission.csv", index=False)
    assert compare(file, file, labels=labels).cases[0].rows == 400
