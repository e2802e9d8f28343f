import copy

import pandas as pd
from sklearn.linear_model import LinearRegression

from tests.capabilities.rules.builders import UNIT, check, domain, table

RULES = domain({"a": "inc"})
BLIND = {"searcher": "RS", "pop_size": 1, "max_iters": 1}


def cliff(x):
    return -1.0 * (x.a > 0.999)


def with_rule(name, premise):
    rules = copy.deepcopy(RULES)
    rules["rules"][name] = {"premises": {"b": premise}, "conclusion": {"y": "nodec"}}
    return rules


def test_stored_counterexamples_fail_the_next_version_where_its_search_is_blind():
    check(cliff, RULES, store=(store := []))
    assert check(cliff, RULES, table(seed=5), **BLIND).finding.verdict == "PASS"
    again = check(cliff, RULES, table(seed=5), store=store, version="2", **BLIND)
    assert again.finding.verdict == "FAIL"
    assert again.details["stored"] == again.details["replayed"] == again.details["still_violating"] >= 40
    assert (again.details["revealing_rows"], again.details["other_rows_by_replay"]) == (0, 40)


def test_replayed_rows_count_in_the_share_only_if_they_were_drawn():
    check(cliff, RULES, store=(store := []))
    half = pd.concat([table()[:10], table(10, seed=5)], ignore_index=True)
    finding = check(cliff, RULES, half, store=store, version="2", allow=0.5, **BLIND).finding
    assert (finding.value, finding.verdict) == (0.5, "PASS")
    assert (finding.details["found_only_by_replay"], finding.details["other_rows_by_replay"]) == (10, 30)


def test_a_mended_version_passes_and_says_what_was_replayed():
    check(cliff, RULES, store=(store := []))
    mended = check(lambda x: x.a, RULES, store=store, version="2")
    assert (mended.finding.verdict, mended.details["still_violating"]) == ("PASS", 0)
    assert mended.details["replayed"] >= 40
    assert "stored" not in check(cliff, RULES, store=store, version="3", replay=False).details


def test_a_counterexample_outside_the_present_domain_is_not_held_against_the_model():
    check(cliff, RULES, store=(store := []))
    narrower = domain({"a": "inc"}, constraints={"c": "a < 0.999"})
    assert check(cliff, narrower, store=store, version="2").finding.verdict == "PASS"
    lower = domain({"a": "inc"}, a=UNIT | {"range": [0, 0.9]})
    assert check(cliff, lower, store=store, version="2").finding.verdict == "PASS"
    wider = check(lambda x: x.a, RULES, table().assign(new=1.5), store=store, version="3").details
    assert wider["stored"] > wider["replayed"] == 0


def test_a_rerun_gives_the_same_findings_and_evidence():
    check(cliff, RULES, store=(store := []))
    check(cliff, RULES, store=store, version="2", seed=1)
    first, second = (check(cliff, RULES, store=store, version="2", **BLIND) for _ in range(2))
    assert first.findings == second.findings
    assert all(own.equals(second.tables[name]) for name, own in first.tables.items())


def test_a_total_counts_a_starting_row_once():
    frame, store = pd.concat([table(30), table(30)[:10]], ignore_index=True), []
    check(lambda x: x.a, RULES, frame[:25], store=store)
    details = check(lambda x: x.a, RULES, frame[::-1], store=store, searcher="GA").details
    assert (details["total_runs"], details["total_verifications"], details["total_evaluations"]) == (
        2,
        40,
        6_500,
    )
    assert "total_runs" not in check(lambda x: x.a, RULES, frame, store=store, version="2").details


def test_a_new_rule_about_a_column_that_the_model_ignores_counts_no_row_twice():
    frame, store = table(), []
    model = LinearRegression().fit(frame[["a"]], frame.a)
    first = {"variables": {"a": UNIT, "y": UNIT}, "rules": RULES["rules"]}
    second = copy.deepcopy(first)
    second["variables"]["b"] = UNIT
    second["rules"]["more"] = {"premises": {"a": "inc", "b": "inc"}, "conclusion": {"y": "nodec"}}
    check(model, first, store=store)
    starts = check(model, second, store=store).tables["rule_starts"]
    assert (len(starts), starts["key"].nunique()) == (80, 40)


def test_adding_a_rule_keeps_the_total_and_removing_or_editing_one_starts_anew():
    store, described = [], with_rule("more", "inc")
    described["rules"]["more"]["description"] = "Reworded"
    steps = [RULES, with_rule("more", "inc"), described, with_rule("more", "dec"), RULES, RULES]
    totals = [
        check(lambda x: x.a, rules, store=store, seed=seed).details.get("total_runs", 1)
        for seed, rules in enumerate(steps)
    ]
    assert totals == [1, 2, 3, 1, 1, 2]
