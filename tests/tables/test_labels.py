"""Whether two labels are one is never guessed."""

import pytest

from tests.data.tables import customers, load
from validation_assets.records.errors import InputError

TABLE = customers()


def classes(folder, labels, **settings):
    return load(folder, TABLE.assign(churn=(labels * 60)[:60]), **settings).facts.classes


def test_labels_that_are_one_number_stay_apart(tmp_path):
    assert classes(tmp_path, ["1.1", "1.10", "1.2"]) == ("1.1", "1.10", "1.2")
    assert classes(tmp_path, ["1.1", "1.10"], positive="1.10") == ("1.1", "1.10")
    assert classes(tmp_path, ["1", "1.0", "0"]) == ("0", "1")
    assert classes(tmp_path, ["1.1", "1.10", "1.2"], task="regression") == ()


def test_many_such_labels_may_be_a_quantity(tmp_path):
    with pytest.raises(InputError, match="--task regression or --task classification"):
        classes(tmp_path, [f"1.{n}" for n in range(1, 26)])


@pytest.mark.parametrize("labels", [["yes", "no", "Y", "N"], ["yes", "no", "1", "0"], ["Y", "N", "1"]])
def test_synonyms_are_asked_about(tmp_path, labels):
    with pytest.raises(InputError, match=r"may be one label.*--task multiclass"):
        classes(tmp_path, labels)
    assert set(classes(tmp_path, labels, task="multiclass")) == set(labels)


def test_letters_are_classes_of_their_own(tmp_path):
    assert classes(tmp_path, list("FNTVY")) == tuple("FNTVY")


def test_a_leading_zero_is_asked_about(tmp_path):
    with pytest.raises(InputError, match=r'"01" and "1".*--categorical'):
        classes(tmp_path, ["01", "1", "2"])
    assert classes(tmp_path, ["01", "1", "2"], categorical=["churn"]) == ("01", "1", "2")
