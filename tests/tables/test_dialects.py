"""A random table in a random dialect gives the same table or a refusal, and never another table."""

import csv
import gzip
import io
import random
import re

import openpyxl
import pandas as pd

from validation_assets.data.features import as_feature
from validation_assets.records.errors import InputError
from validation_assets.tables.read import read_table

WORDS = ["north", "São Paulo", "a, b", "c; d", 'the "one"', "x|y", "two\nlines", "average", "Total", "# one"]
MARKS = [(".", ""), (".", ","), (",", ""), (",", "."), (",", "\xa0"), (".", "'")]
DAYS = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%y-%m-%d", "%m/%d/%y", "%d%b%Y", "%b %d, %Y"]
DAYS += ["%d-%b-%y", "%y-%b-%d", "%y%b%d"]
TITLES = ["Sales", "Sales, by region; 2024", "# Exported: 2024-01-01", "# a, b, c"]


def random_column(rng, rows, marks):
    """The values, and how they are written."""
    kind = rng.choice(["word", "whole", "fraction", "fraction", "day"])
    if kind == "word":
        values = rng.choices(rng.sample(WORDS, 3), k=rows)
        return values, values
    if kind == "day":
        span, form = rng.choice([10, 700]), rng.choice(DAYS)
        values = [pd.Timestamp(2019, 3, 1) + pd.Timedelta(days=rng.randrange(span)) for _ in range(rows)]
        return values, [day.strftime(form) for day in values]
    places, size = rng.randint(1, 4) * (kind == "fraction"), 10 ** rng.randint(1, 7)
    least, unit = rng.choice([0, -size]), rng.choice(["{}", "{}", "${}", "{} €"])
    values = [
        round(rng.uniform(least, size), places) if at < 2 or rng.random() > 0.1 else None
        for at in range(rows)
    ]
    swap = str.maketrans({".": marks[0], ",": marks[1]})
    return values, ["" if x is None else unit.format(f"{x:,.{places}f}".translate(swap)) for x in values]


def write_random_table(rng, path):
    rows, marks = rng.choice([4, 12, 40]), rng.choice(MARKS)
    separator = rng.choice(",;\t|")
    names = rng.sample(["age", "net, total", "größe", "Site", "x 1", "kind"], rng.randint(1, 5))
    columns = {name: random_column(rng, rows, marks) for name in names}
    labels = rng.choices(["yes", "no"], k=rows)
    columns["y"] = labels, labels
    header = [name.upper() if name == "y" and rng.random() < 0.3 else name for name in columns]
    lines = [header, *map(list, zip(*(written for _, written in columns.values()), strict=True))]
    if rng.random() < 0.2:
        lines.append(["Total", *[""] * len(names)])
    titles = rng.sample(TITLES, rng.choice([0, 0, 1, 2]))
    lines = [[title, *[""] * rng.choice([0, len(names)])] for title in titles] + lines
    if rng.random() < 0.15:
        book = openpyxl.Workbook()
        for line in lines:
            book.active.append(line)
        book.save(path)
    else:
        text = io.StringIO()
        text.write(rng.choice(["", "", "\ufeff", f"sep={separator}\n"]))
        how = {
            "quoting": rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
            "lineterminator": rng.choice(["\n", "\r\n"]),
        }
        csv.writer(text, delimiter=separator, **how).writerows(lines)
        path.write_bytes(rng.choice([bytes, bytes, gzip.compress])(text.getvalue().encode()))
        if separator == "," and marks == (",", "."):
            columns = as_the_clean_file(columns)
    return {name: values for name, (values, _) in columns.items()}


def as_the_clean_file(columns):
    """If its only marks are as in 59.253, the file is byte for byte one of fractions with three places."""
    numbers = {name: cells for name, (values, cells) in columns.items() if isinstance(values[0], float)}
    marked = {name: cells for name, cells in numbers.items() if re.search("[.,]", "".join(cells))}
    if not all(re.fullmatch(r"(-?\d+\.\d{3})?", cell) for cells in marked.values() for cell in cells):
        return columns
    return columns | {
        name: ([float(x) if x else None for x in cells], cells) for name, cells in marked.items()
    }


def outcome(seed, path):
    table = write_random_table(random.Random(seed), path)
    try:
        frame = read_table(path, untrimmed=["y"])
        typed = {name: as_feature(column, None)[1] for name, column in frame.items()}
    except InputError:
        return "refused"
    found = {name: [None if pd.isna(value) else value for value in column] for name, column in typed.items()}
    return "same" if found == table else "another"


def test_a_random_dialect_never_gives_another_table(tmp_path):
    outcomes = [outcome(seed, tmp_path / "table") for seed in range(150)]
    assert [seed for seed, each in enumerate(outcomes) if each == "another"] == []
    assert outcomes.count("same") > 90
