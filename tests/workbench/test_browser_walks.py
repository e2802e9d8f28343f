"""Seeded random walks through the forms. Whatever happens on the way, the result is what was entered."""

import json
import random
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.support import small_table
from tests.workbench.chromium import press, settle, shown_case, upload

pytestmark = pytest.mark.browser

DATA_VALUES = {
    "group": ["", "who"],
    "group_pattern": ["", "p(.+)"],
    "positive": ["", "yes", "no"],
    "encoding": ["", "utf-8"],
}
RUN_VALUES = {
    "cv": ["3x1", "4x1", "holdout"],
    "seeds": ["1", "2, 3"],
    "threshold": ["0.2", "0.35"],
    "max_quality_drop": ["0.01", "-0.02"],
    "false_negative": ["5", "size"],
    "floor": ["0.6", "0.7"],
    "weight": ["", "size"],
    "name": ["first", "second"],
}
TICKS = {
    "data": [("drop", "b"), ("drop", "colour"), ("categorical", "level"), ("drop_missing_labels", "yes")],
    "configure": [("backends", "weak"), ("backends", "histgb"), ("protected", "colour")],
}
SLIPS = {
    "data": [
        ("target", "b"),
        ("target", "colour"),
        ("group", "b"),
        ("time", "colour"),
        ("encoding", "utf-99"),
    ],
    "configure": [("cv", "many"), ("threshold", "20%"), ("incumbent", ""), ("false_positive", "")],
}
BEGINNING = {"target": "label", "incumbent": "dummy", "candidate": "linear", "false_positive": "1"}
BEGINNING |= {"floor_metric": "auc"} | {name: values[0] for name, values in RUN_VALUES.items()}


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

    def __init__(self, page, seed):
        self.page, self.random = page, random.Random(seed)
        self.values, self.ticked = dict(BEGINNING), set()

    @property
    def step(self):
        return "configure" if "/configure" in self.page.url else "data"

    def type(self):
        field, values = self.random.choice(list((DATA_VALUES if self.step == "data" else RUN_VALUES).items()))
        self.values[field] = self.random.choice(values)
        enter(self.page, field, self.values[field])

    def tick(self):
        name, value = tick = self.random.choice(TICKS[self.step])
        reach(self.page, f"[name={name}][value={value}]").set_checked(tick not in self.ticked)
        self.ticked ^= {tick}

    def slip(self):
        field, wrong = self.random.choice(SLIPS[self.step])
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
        def ticked(field):
            return sorted(value for name, value in self.ticked if name == field)

        def kept(**settings):
            return {key: value for key, value in settings.items() if value}

        own = dict.fromkeys(DATA_VALUES, "") | self.values
        pattern, cost = own["group"] and own["group_pattern"], own["false_negative"]
        return kept(
            name=own["name"],
            data=kept(
                target="label",
                positive=own["positive"],
                group={"column": "who", "pattern": pattern} if pattern else own["group"],
                drop=ticked("drop"),
                categorical=ticked("categorical"),
                drop_missing_labels=bool(ticked("drop_missing_labels")),
                read=kept(encoding=own["encoding"]),
            ),
            split={"cv": own["cv"]},
            seeds=json.loads(f"[{own['seeds']}]"),
            backends=sorted(["dummy", "linear", *ticked("backends")]),
            swap={
                "incumbent": "dummy",
                "candidate": "linear",
                "max_quality_drop": float(own["max_quality_drop"]),
            },
            weight=own["weight"],
            decision={
                "threshold": float(own["threshold"]),
                "costs": {"false_positive": 1, "false_negative": int(cost) if cost.isdecimal() else cost},
            },
            require={"auc": {"at_least": float(own["floor"])}},
            fairness=kept(groups=ticked("protected")),
        )


@pytest.fixture(scope="module")
def table_file(tmp_path_factory):
    table = small_table().assign(
        who=[f"p{n % 60}" for n in range(240)], level=[1, 2, 3] * 80, size=[1, 2.5] * 120
    )
    table.to_csv(file := tmp_path_factory.mktemp("walks") / "walk.csv", index=False)
    return file


@pytest.mark.parametrize("seed", range(3))
def test_the_case_is_what_was_entered(page, served, table_file, seed):
    upload(page, table_file)
    page.wait_for_url("**/datasets/*")
    page.goto(f"{page.url.partition('?')[0]}?{urlencode(BEGINNING)}")
    walk = Walk(page, seed)
    walk.take(15)
    if seed == 0:
        served.restart(walk.type)
    walk.take(15)
    if walk.step == "data":
        walk.turn()
    case = shown_case(page)
    del case["data"]["file"]
    case["backends"].sort()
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
