import numpy as np
import pytest

from tests.data.tables import dataset_of
from tests.support import small_table


@pytest.mark.parametrize(("levels", "other"), [(10, "regression"), (12, "classification")])
def test_a_guessed_task_is_stated_with_the_way_to_change_it(levels, other):
    table = small_table().assign(label=np.arange(240) % levels)
    facts = dataset_of(table, target="label").facts
    (note,) = facts.reading_notes
    assert f"{levels} whole numbers" in note and f"--task {other}" in note and note in facts.notes
    assert dataset_of(table, target="label", task=other).facts.reading_notes == ()
