"""Seeded random walks through the forms. Whatever happens on the way, the result is what was entered."""

import json
import random
from collections import defaultdict
from dataclasses import dataclass
from urllib.parse import urlencode

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.support import small_table
from tests.workbench.chromium import press, settle, shown_case
from tests.workbench.support import client_of, key_of

pytestmark = pytest.mark.browser


@dataclass(frozen=True)
class Moves:
    """What may be done on one page."""

    values: dict[str, list[str]]
    ticks: list[tuple[str, str]]
    slips: list[tuple[str, str]]

    def __add__(self, other):
        return Moves(self.values | other.values, self.ticks + other.ticks, self.slips + other.slips)


ROLES = Moves(
    {"group": ["", "who"], "positive": ["", "yes", "no"], "encoding": ["", "utf-8"]},
    [],
    [("target", "b"), ("target", "colour"), ("group", "b"), ("encoding", "utf-99")],
)
COLUMNS = Moves({}, [("drop", "b"), ("drop", "level"), ("drop_missing_labels", "yes")], [("time", "colour")])
POLICY = Moves(
    {
        "threshold": ["0.2", "0.35"],
        "max_quality_drop": ["0.01", "0.04"],
        "false_negative": ["5", "size"],
        "floor": ["0.6", "0.7"],
        "weight": ["", "size"],
        "name": ["first", "second"],
    },
    [("protected", "colour"), ("slices", "colour")],
    [("threshold", "20%"), ("false_positive", ""), ("max_quality_drop", "2")],
)
FITS = Moves(
    {"cv": ["3x1", "4x1", "holdout"], "seeds": ["1", "2, 3"]},
    [("backends", "weak"), ("backends", "histgb")],
    [("cv", "many"), ("incumbent", "")],
)
PAGES = {
    "table": (
        ROLES + COLUMNS + Moves({"group_pattern": ["", "p(.+)"]}, [("categorical", "level")], []),
        POLICY + FITS,
    ),
    "predictions": (ROLES + Moves({"candidate_prediction": ["new", "newer"]}, [], [("id", "who")]), POLICY),
    "log": (ROLES + COLUMNS + Moves({"period": ["week", "day"], "challenger": ["", "new"]}, [], []), POLICY),
}
BEGINNINGS = {
    "table": {"incumbent": "dummy", "candidate": "linear", "cv": "3x1", "seeds": "1"},
    "predictions": {"id": "row", "prediction": "old", "candidate_prediction": "new"},
    "log": {"prediction": "old", "time": "day", "period": "week"},
}
USUAL = {"target": "label", "false_positive": "1", "floor_metric": "auc"}
USUAL |= {name: values[0] for name, values in POLICY.values.items()}


def reach(page, selector):
    control = page.locator(selector)
    control.evaluate("control => control.closest('details')?.setAttribute('open', '')")
    return control


def enter(page, field, value):
    control = reach(page, f"[id='{field}']")
    is_list = control.evaluate("control => control.matches('select')")
    control.select_option(value) if is_list else control.fill(value)


class Walk:
    """Does not wait for the page between moves, unless a person would have to."""

    def __init__(self, page, question, seed):
        self.page, self.question, self.random = page, question, random.Random(seed)
        self.values, self.ticked = USUAL | BEGINNINGS[question], set()

    @property
    def step(self):
        return "configure" if "/configure" in self.page.url else "data"

    @property
    def moves(self):
        return PAGES[self.question][self.step == "configure"]

    def type(self):
        field, values = self.random.choice(list(self.moves.values.items()))
        self.values[field] = self.random.choice(values)
        enter(self.page, field, self.values[field])

    def tick(self):
        if not self.moves.ticks:
            return
        name, value = tick = self.random.choice(self.moves.ticks)
        reach(self.page, f"[name={name}][value={value}]").set_checked(tick not in self.ticked)
        self.ticked ^= {tick}

    def slip(self):
        field, wrong = self.random.choice(self.moves.slips)
        enter(self.page, field, wrong)
        settle(self.page)
        if self.random.random() < 0.3:
            self.page.reload()
        enter(self.page, field, self.values.get(field, ""))
        settle(self.page)

    def turn(self):
        with self.page.expect_navigation():
            if self.step == "data":
                press(self.page, "Continue")
            else:
                self.page.get_by_role("link", name="Change the data").click()

    def turn_and_go_back(self):
        self.turn()
        self.type()
        self.page.go_back()

    def reload(self):
        self.page.reload()

    def lose_the_server(self):
        self.page.route("**/drafts", lambda route: route.abort())
        self.type()
        self.tick()
        expect(self.page.locator("#unsaved")).to_contain_text("No answer")
        self.page.reload()
        self.page.unroute("**/drafts")

    def take(self, moves):
        kinds = [
            self.type,
            self.tick,
            self.slip,
            self.turn,
            self.turn_and_go_back,
            self.reload,
            self.lose_the_server,
        ]
        for move in self.random.choices(kinds, [7, 6, 3, 3, 1, 1, 0.5], k=moves):
            move()

    def expected_case(self):
        """Without its files."""

        def ticked(field):
            return sorted(value for name, value in self.ticked if name == field)

        own = defaultdict(str, self.values)
        cost, pattern = own["false_negative"], own["group"] and own["group_pattern"]
        limits = kept(max_quality_drop=float(own["max_quality_drop"]), slices=ticked("slices"))
        data = kept(positive=own["positive"], read=kept(encoding=own["encoding"]))
        roles = kept(
            target="label",
            group={"column": "who", "pattern": pattern} if pattern else own["group"],
            drop=ticked("drop"),
            categorical=[name for name in ticked("categorical") if name not in ticked("drop")],
            drop_missing_labels=bool(ticked("drop_missing_labels")),
        )
        named = kept(id="row", y="label", group=own["group"], prediction=["old", own["candidate_prediction"]])
        sections = {
            "table": {
                "data": data | roles,
                "split": {"cv": own["cv"]},
                "seeds": json.loads(f"[{own['seeds']}]"),
                "backends": sorted(["dummy", "linear", *ticked("backends")]),
                "swap": {"incumbent": "dummy", "candidate": "linear"} | limits,
            },
            "predictions": {
                "data": data | {"columns": named},
                "swap": {"incumbent": "incumbent", "candidate": "candidate"} | limits,
            },
            "log": {
                "data": data
                | roles
                | kept(**{key: own[key] for key in ("prediction", "time", "period", "challenger")}),
                "monitor": limits,
            },
        }
        return sections[self.question] | kept(
            name=own["name"],
            weight=own["weight"],
            decision={
                "threshold": float(own["threshold"]),
                "costs": {"false_positive": 1, "false_negative": int(cost) if cost.isdecimal() else cost},
            },
            require={"auc": {"at_least": float(own["floor"])}},
            fairness=kept(groups=ticked("protected")),
        )


def kept(**settings):
    return {key: value for key, value in settings.items() if value}


@pytest.fixture(scope="module")
def first_pages(served):
    """By question: the address of its first page, with its tables chosen."""
    table = small_table().assign(
        who=[f"p{n % 60}" for n in range(240)], level=[1, 2, 3] * 80, size=[1, 2.5] * 120
    )
    chance = table["a"].rank(pct=True)
    scored = table.assign(row=range(240), old=chance / 2, new=chance / 1.5, newer=chance / 1.2)
    logged = scored.assign(day=pd.date_range("2025-01-06", periods=240, freq="3h"))
    client = client_of(served.store)
    plain, both, log = (key_of(client, each, "walk.csv") for each in (table, scored, logged))
    return {
        "table": f"/datasets/{plain}?",
        "predictions": f"/predictions?incumbent_table={both}&candidate_table={both}&",
        "log": f"/log?reference_table={both}&production_table={log}&",
    }


@pytest.mark.parametrize(("question", "seed"), [("table", 0), ("table", 1), ("predictions", 2), ("log", 3)])
def test_the_case_is_what_was_entered(page, served, first_pages, question, seed):
    walk = Walk(page, question, seed)
    page.goto(first_pages[question] + urlencode(walk.values))
    walk.take(12)
    if seed == 0:
        served.restart(walk.type)
    walk.turn()
    walk.take(12)
    if walk.step == "data":
        walk.turn()
    case = shown_case(page)
    for key in ("file", "predictions", "reference", "production"):
        case["data"].pop(key, None)
    case.get("backends", []).sort()
    case["data"].get("drop", []).sort()
    assert case == walk.expected_case()


@pytest.mark.parametrize("seed", range(2))
def test_the_saved_scenario_is_what_was_entered(page, served, seed):
    chance, entered = random.Random(seed), {}
    page.goto("/scenarios/new?start=plain&rows=100&predictors=3")
    press(page, "Review the specification")
    page.wait_for_url("**/review?*")
    fields = ["field.mean.0", "field.sd.1", "field.mean.2", "effect.weight.0", "effect.weight.1", "noise"]
    for field in [*fields, *chance.choices(fields, k=4)]:
        if chance.random() < 0.25:
            enter(page, field, "1,5")
            press(page, "Save")
            expect(page.locator(f"[id='{field}']")).to_have_attribute("aria-invalid", "true")
        entered[field] = chance.choice([0.5, 1.5, 2.5])
        enter(page, field, str(entered[field]))
        if (draw := chance.random()) < 0.2:
            page.reload()
        elif draw < 0.4:
            page.go_back()
            with page.expect_navigation():
                press(page, "Review the specification")
    enter(page, "name", f"walk-{seed}")
    press(page, "Save")
    page.wait_for_url("**/datasets/*")
    saved = json.loads((served.store / f"datasets/walk-{seed}/generation.json").read_text())["specification"]
    first, second, third = saved["features"].values()
    weights = [effect["weight"] for effect in saved["outcome"]["effects"]]
    assert [first["mean"], second["sd"], third["mean"], *weights, saved["outcome"]["noise"]] == [
        entered[field] for field in fields
    ]
