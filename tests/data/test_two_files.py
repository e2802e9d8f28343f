"""A user's own training and test files."""

import pytest

from tests.support import small_table
from validation_assets.data.table import TableFile
from validation_assets.records.errors import InputError


def loaded(folder, train, test, **options):
    train.to_csv(folder / "train.csv", **options)
    test.to_csv(folder / "test.csv", **options)
    return TableFile(file=folder / "train.csv", test_file=folder / "test.csv", target="label").load()


def test_rows_numbered_in_each_file_are_no_feature(tmp_path):
    facts = loaded(tmp_path, small_table(), small_table(60, seed=1), index_label="n").facts
    assert (list(facts.features), facts.left_out) == (["a", "b", "colour"], {"n": "row number"})


def test_labels_spelled_differently_in_each_file_are_not_four_classes(tmp_path):
    test = small_table(seed=1).assign(label=[2, 4] * 120)
    with pytest.raises(InputError, match=r"no, yes in train\.csv, but 2, 4 in test\.csv"):
        loaded(tmp_path, small_table(), test, index=False)
