"""One value in two spellings would hide a group that is on both sides of a split."""

import pytest

from tests.data.tables import load
from tests.support import small_table


@pytest.mark.parametrize("role", [{}, {"group": "city"}])
@pytest.mark.parametrize("other", ["BERN", "Bern.", "\uff22ern", "Basel"])
def test_near_spellings_stay_apart_with_a_note(tmp_path, role, other):
    table = small_table(60).assign(city=["Bern", "Oslo", other] * 20)
    dataset = load(tmp_path, table, target="label", **role)
    notes = [note for note in dataset.facts.reading_notes if 'apart in "city"' in note]
    assert dataset.examples["city"].nunique() == 3
    assert [f'"{other}"' in note for note in notes] == [True] * (other != "Basel")
