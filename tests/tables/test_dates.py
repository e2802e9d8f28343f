"""A time column is put in the right order, or its order or century is asked for."""

import numpy as np
import pandas as pd
import pytest

from tests.data.tables import customers, load
from validation_assets.records.errors import InputError

TABLE = customers()
DAYS = pd.Series(pd.date_range("2023-01-03", periods=len(TABLE), freq="11D"))


def times(folder, written, **read):
    return load(folder, TABLE.assign(day=list(written)), time="day", read=read).rows["time"].tolist()


@pytest.mark.parametrize(
    "form",
    [
        *("%Y-%m-%d %H:%M:%S UTC", "%d%b%Y", "%d%b%Y:%H:%M:%S", "%a, %d %b %Y %H:%M:%S GMT", "%d %b %Y"),
        *("%B %dth, %Y", "%Y年%m月%d日", "%d/%m/%Y, %H:%M", "%Y-%m-%d %H:%M:%S +0000 UTC"),
    ],
)
def test_a_common_spelling_is_a_time_and_a_feature(tmp_path, form):
    written = DAYS.dt.strftime(form)
    dataset = load(tmp_path, TABLE.assign(day=written, joined=written), time="day")
    assert dataset.rows["time"].tolist() == dataset.examples["joined"].tolist() == DAYS.tolist()


@pytest.mark.parametrize("form", ["%d%m%Y", "%m%d%Y", "%Y%m%d", "%d%m%Y%H%M"])
def test_digits_with_one_reading_are_dates(tmp_path, form):
    assert times(tmp_path, DAYS.dt.strftime(form)) == DAYS.tolist()


@pytest.mark.parametrize(
    "form",
    [
        *("%y-%m-%d", "%d-%m-%y", "%y/%m/%d", "%d.%m.%y", "%d%m%y", "%y%m%d"),
        *("%y-%b-%d", "%y%b%d", "%y %b %d"),
    ],
)
def test_a_year_that_may_be_a_day_is_asked_for(tmp_path, form):
    with pytest.raises(InputError, match=f"may be .* or .*--date-format {form}"):
        times(tmp_path, DAYS.dt.strftime(form))
    assert times(tmp_path, DAYS.dt.strftime(form), date_format=form) == DAYS.tolist()


@pytest.mark.parametrize("form", ["%m%Y", "%m.%Y"])
def test_a_month_before_its_year_is_not_ordered_as_a_number(tmp_path, form):
    with pytest.raises(InputError, match=f"--date-format {form}"):
        times(tmp_path, DAYS.dt.strftime(form))
    assert times(tmp_path, DAYS.dt.strftime(form), date_format=form) == [day.replace(day=1) for day in DAYS]


def test_a_month_after_its_year_is_no_unit(tmp_path):
    assert times(tmp_path, DAYS.dt.strftime("%Y %b")) == [day.replace(day=1) for day in DAYS]


def test_one_impossible_day_does_not_turn_dates_into_numbers(tmp_path):
    with pytest.raises(InputError, match=r"31022024.*rows 60"):
        times(tmp_path, [*DAYS.dt.strftime("%d%m%Y")[:-1], "31022024"])


@pytest.mark.parametrize(
    "numbers",
    [
        np.arange(1961, 2021),
        np.arange(60) * 7 + 44929,
        np.arange(60) * 86400 + 1_700_000_000,
        np.arange(60) / 4,
        np.tile([202311, 202312, 202401], 20),
        np.arange(60) * 7 + 100,
        np.arange(60) / 4 + 2010,
        np.tile([2023.09, 2023.10, 2023.11, 2024.01], 15),
    ],
)
def test_numbers_in_their_own_order_stay_numbers(tmp_path, numbers):
    assert times(tmp_path, numbers) == numbers.tolist()


def test_numbers_that_look_like_dates_can_be_declared_numbers(tmp_path):
    serials = [40101, 40130, 40205, 41201] * 15
    with pytest.raises(InputError, match="--date-format number"):
        times(tmp_path, serials)
    assert times(tmp_path, serials, date_format="number") == serials


@pytest.mark.parametrize("form", ["%d/%m/%y", "%d%m%y"])
def test_a_century_is_asked_for(tmp_path, form):
    born = pd.to_datetime(["1968-03-13", "2005-01-30", "1999-12-01"] * 20)
    with pytest.raises(InputError, match=r"may be in 1968 or 2068.*--latest-year"):
        times(tmp_path, born.strftime(form), date_format=form)
    assert times(tmp_path, born.strftime(form), date_format=form, latest_year=2020) == born.tolist()


def test_excel_s_own_form_is_asked_about_only_if_its_days_could_be_past_years(tmp_path):
    assert times(tmp_path, DAYS.dt.strftime("%d-%b-%y")) == DAYS.tolist()
    with pytest.raises(InputError, match="--date-format %d-%b-%y"):
        times(tmp_path, pd.date_range("2019-01-01", periods=60, freq="MS").strftime("%d-%b-%y"))


def test_monthly_dates_with_the_year_first_are_not_taken_for_days(tmp_path):
    with pytest.raises(InputError, match="--date-format %y-%b-%d"):
        times(tmp_path, pd.date_range("2019-01-01", periods=60, freq="MS").strftime("%y-%b-%d"))


def test_one_impossible_day_does_not_turn_days_into_years(tmp_path):
    with pytest.raises(InputError, match="--date-format %d-%m-%y"):
        times(tmp_path, [*DAYS.dt.strftime("%d-%m-%y")[:-1], "30-02-24"], latest_year=2030)


@pytest.mark.parametrize(
    "numbers",
    [
        [200911, 201011, 200112],
        [20239, 202310, 20241],
        [512023, 522023, 12024],
        [2023.9, 2023.11, 2024.1],
        [1123, 1223, 124],
    ],
)
def test_periods_that_are_out_of_order_as_numbers_are_asked_about(tmp_path, numbers):
    with pytest.raises(InputError, match="--date-format number"):
        times(tmp_path, numbers * 20)
    assert times(tmp_path, numbers * 20, date_format="number") == numbers * 20


@pytest.mark.parametrize("form", ["%m/%d/%y", "%b-%y"])
def test_an_order_that_depends_on_the_century_is_asked_for(tmp_path, form):
    days = pd.to_datetime(["1912-03-01", "1975-01-01", "1999-12-01"] * 20)
    with pytest.raises(InputError, match=r"may be in 1912 or 2012.*--latest-year 1999 or"):
        times(tmp_path, days.strftime(form), date_format=form)
    assert times(tmp_path, days.strftime(form), date_format=form, latest_year=1999) == days.tolist()


def test_the_century_of_a_birth_is_asked_for(tmp_path):
    table = TABLE.assign(birth_date=["3/13/15", "1/30/22"] * 30)
    with pytest.raises(InputError, match="may be in 1922 or 2022"):
        load(tmp_path, table)
    assert set(load(tmp_path, table, read={"latest_year": 1999}).examples["birth_date"].dt.year) == {
        1915,
        1922,
    }


@pytest.mark.parametrize(("form", "never"), [("%Y-%m-%d", "9999-12-31"), ("%d.%m.%Y", "31.12.9999")])
def test_the_date_that_stands_for_never_is_read(tmp_path, form, never):
    dataset = load(tmp_path, TABLE.assign(ends=[never, *DAYS.dt.strftime(form)[1:]]))
    assert dataset.examples["ends"].dt.year.tolist() == [9999, *DAYS.dt.year[1:]]


def test_the_order_that_was_found_is_noted(tmp_path):
    dataset = load(tmp_path, TABLE.assign(day=DAYS.dt.strftime("%d%m%Y")), time="day")
    assert '"14012023" as 2023-01-14' in dataset.facts.reading_notes[0]
    dataset = load(tmp_path, TABLE.assign(day=DAYS.dt.strftime("%d/%m/%Y")), time="day")
    assert dataset.facts.reading_notes == (
        'table.csv: read dates such as "14/01/2023" as 2023-01-14 in day.',
    )
