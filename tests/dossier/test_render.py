import re

import pytest
from markdown_it import MarkdownIt

from tests.dossier.pages import Page
from tests.dossier.reports import RUN_ID, case, cell, finding, metric, report
from validation_assets.dossier.bars import bar_against_limit
from validation_assets.dossier.markdown import escaped
from validation_assets.dossier.render import MOST_BYTES, render
from validation_assets.records.cell import Cost, DeviceUse
from validation_assets.records.exhibit import Plot, Prose, Series, Table

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
AWKWARD = '<script>alert(1)</script> "&amp; | **b** [l](x) `c` $\\frac{$ _u_ ~~s~~ 年齢'


def both(content):
    files = render(content)
    return Page(files["dossier.html"]), Page(MARKDOWN.render(files["dossier.md"]))


def plot(name="model", points=5, **fields):
    series = Series(name=name, x=range(points), y=[(7 * n % 13) / 13 for n in range(points)], style="points")
    return Plot(**({"title": "Curve", "x_label": "x", "y_label": "y", "series": [series]} | fields))


@pytest.fixture(scope="module")
def full():
    drop = {"value": 0.031, "low": 0.021, "high": 0.041, "limit": 0.01, "limit_source": "user"}
    findings = [
        finding(),
        finding("quality_drop", "FAIL", "The candidate is worse.", **drop),
        finding("population", "NOT_CHECKED", "No reference was given.", required=False),
        finding("target_copy", "PASS", "Close to the target.", details={"reviewed": "Known at sign-up."}),
    ]
    cells = [
        cell(
            settings={"alpha": 0.25},
            cost=Cost(fit_seconds=2.5, contended=True),
            device=DeviceUse(requested="auto", effective="cpu"),
        ),
        cell("forest", outcome="timeout", reason="It took longer than 60 s."),
    ]
    facts = {
        "stamps": ["Synthetic data"],
        "scope": {"Intended use": "Retention calls."},
        "left_out": {"customerID": "an identifier"},
        "notes": ["Blanks are missing values."],
        "sources": {"/data/churn.csv": "ab" * 32},
    }
    slices = Table(title="Slices", columns=["Slice", "Verdict"], rows=[["new", "FAIL"]], section="examples")
    return report(
        case(*findings, cells=cells),
        facts=facts,
        exhibits=[plot(), plot(title="Another"), slices],
        exports={"exports/changed.csv": "Holds feature values."},
        signatures=["Quality manager"],
    )


def test_both_formats_say_everything_in_the_reviewers_order(full):
    in_order = [
        "Synthetic data",
        "1 check failed: quality_drop.",
        "Retention calls.",
        "What failed or is uncertain",
        "The candidate is worse.",
        "0.021 to 0.041",
        "≤ 0.01",
        "set by the case",
        "It took longer than 60 s.",
        "Known at sign-up.",
        "What was not checked",
        "No reference was given.",
        "an identifier",
        "Blanks are missing values.",
        "0.82 to 0.86",
        "no result",
        "Slices",
        "exports/changed.csv",
        "What ran",
        "asked for auto",
        "0 of 1",
        "1 of 1 contended",
        "2.5 s",
        "alpha",
        RUN_ID,
        "ab" * 32,
        "Quality manager",
    ]
    for page in both(full):
        rest = page.text
        for words in in_order:
            assert words in rest
            rest = rest.partition(words)[2]


def test_it_needs_nothing_outside_itself_and_is_repeatable(full):
    html = render(full)["dossier.html"]
    page = Page(html)
    assert "script" not in page.tags
    links = set(page.values("href", "src", "xlink:href")) - {"data:,"}
    assert links and links <= {f"#{name}" for name in page.values("id")}
    assert not re.search(r"url\((?!#)|@import", html)
    assert render(full)["dossier.html"] == html


def test_users_text_stays_text():
    text = AWKWARD
    result = case(
        finding("rule", "FAIL", text, subject=[text], backend=text, details={text: text}),
        cells=[cell(text, settings={text: text}), cell("b", outcome="error", reason=text)],
        metrics=[metric(text)],
    )
    exhibits = [
        plot(text, title=text, x_label=text, y_label=text, caption=text),
        Table(title=text, columns=[text], rows=[[text]]),
        Prose(title=text, text=f"# {text}\n\n- {text}"),
    ]
    facts = {
        "target": text,
        "stamps": [text],
        "scope": {text: text},
        "notes": [text],
        "left_out": {text: text},
    }
    content = report(
        result, facts=facts, exhibits=exhibits, description=text, signatures=[text], release=text
    )
    html, markdown = both(content)
    assert "script" not in html.tags
    assert not markdown.tags & {"script", "a", "code", "s"}
    for page in (html, markdown):
        assert page.text.count(text) >= 20
        assert page.text.count("<script>") == page.text.count("</script>")


@pytest.mark.parametrize(
    "text", ["# a", "1. a", "- a", "---", "+ a", "> a", "![a](b)", "a_b", "__a__", "a\\", "<b>"]
)
def test_escaped_markdown_reads_as_it_was_written(text):
    page = Page(MARKDOWN.render(escaped(text)))
    assert (page.tags, page.text) == ({"p"}, text)


def test_control_codes_and_broken_text_are_spelled_out():
    for text in render(report(case(finding(message="a\x1b[31m\x00\u202eb")))).values():
        assert not re.search("[\x1b\x00\u202e]", text)
        assert "x1b" in text


def test_a_huge_case_is_summarised_and_keeps_its_failure():
    findings = [finding(f"check_{n}", message="Fine. " * 40, value=n, limit=9999) for n in range(2000)]
    cells = [cell(f"b{n % 40}", f"r{n}", "error", reason=f"{n} " + "é" * 600) for n in range(2000)]
    wide = Table(title="Wide", columns=[f"c{n}" for n in range(40)], rows=[["<" * 90] * 40] * 300)
    result = case(*findings, finding("the_last", "FAIL", "The one that matters."), cells=cells)
    files = render(report(result, exhibits=[wide, wide, plot(points=20_000)], description="x" * 2_000_000))
    for text in files.values():
        assert len(text.encode()) < MOST_BYTES
        assert "The one that matters." in text
        assert re.search(r"[\d,]+ more findings are in", text)
    assert "thinned evenly" in files["dossier.html"]


@pytest.mark.parametrize(
    "series",
    [
        [],
        [Series(name="empty", x=[], y=[])],
        [Series(name="blank", x=[None, None], y=[1, None], low=[None, 0], high=[2, None])],
        [Series(name="zero", x=[0, -1], y=[1, 1], style="step")],
    ],
)
def test_a_plot_with_nothing_to_draw_does_not_cost_the_dossier(series):
    assert "<figure>" in render(report(exhibits=[plot(series=series, log_x=True)]))["dossier.html"]


def test_a_declared_failure_and_a_smoke_run_say_so():
    planted = case(finding("group_overlap", "FAIL"), as_expected=True)
    for page in both(report(planted, expected=["group_overlap must fail."])):
        assert "so its FAIL counts as a success" in page.text
        assert "group_overlap must fail." in page.text
    for page in both(report(case(smoke=True))):
        assert "Smoke run" in page.text
        assert "can approve nothing" in page.text


def test_a_halted_case_with_one_class_gets_its_dossier():
    halt = finding("degenerate_target", "FAIL", halts=True)
    halted = case(halt, cells=[cell(outcome="halted", reason="The target is constant.")], metrics=[])
    for page in both(report(halted, facts={"classes": ["No"]})):
        assert "one class" in page.text
        assert "The case halted before any fit." in page.text
        assert "The target is constant." in page.between("Work that was not started", "Provenance")


def test_a_value_is_never_shown_as_equal_to_a_limit_that_it_misses():
    close = finding("quality_drop", "FAIL", value=0.020004, limit=0.02)
    assert all("0.020004" in page.text for page in both(report(case(close))))


def test_findings_that_differ_only_in_backend_are_one_line():
    same = [finding(message="Batches agree.", backend=name) for name in ("linear", "histgb")]
    for page in both(report(case(*same))):
        assert page.text.count("Batches agree.") == 1
        assert "linear, histgb" in page.text


def test_a_bar_keeps_the_order_of_interval_and_limit():
    bar = bar_against_limit(finding(value=2, low=1, high=3, limit=5))
    assert (bar.low, bar.value, bar.high, bar.limit) == (10, 30, 50, 90)
    assert bar_against_limit(finding(value=0.97, limit=0.98)).value > 89
    assert bar_against_limit(finding(value=0, limit=0)).value == 50
    assert bar_against_limit(finding(value=None, limit=0)) is None
