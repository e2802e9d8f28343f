from types import SimpleNamespace

from validation_assets.operations.alarm_news import KnownAlarms

NAME = "quality_holds (auc)"


def told(*nights):
    """Each night is its alarms so far, as first period and end, or None where the check could not judge."""
    known, news = None, []
    for night in nights:
        alarms = [{"subject": "auc", "first_period": first, "ended": ended} for first, ended in night or ()]
        details = {} if night is None else {"alarms": alarms}
        before, finding = known, SimpleNamespace(check="quality_holds", is_open=True, details=details)
        known = KnownAlarms.of([finding], before)
        news.append([(event, named[NAME]) for event, named in known.news_since(before)])
    return news


def test_a_check_that_cannot_judge_ends_no_alarm_and_late_rows_repeat_none():
    nights = told([("3", None)], None, [("2", None)], [("2", "5")], [("2", "5")])
    assert nights == [[("alarm_began", "3")], [], [], [("alarm_ended", "2")], []]


def test_an_alarm_that_came_and_went_is_news_except_on_the_first_night():
    nights = told([("1", "2")], [("1", "2"), ("4", "6")])
    assert nights == [[], [("alarm_began", "4"), ("alarm_ended", "4")]]
