"""What was released keeps working. Add to `facts/` at a release; never remove or change what is there."""

import pkgutil

import pytest

import validation_assets
from tests.released import surface

PARTS = [
    "python_api",
    "extensions",
    "command_line",
    "workbench",
    "case_keys",
    "other_file_keys",
    "result_json",
    "names",
    "dagster",
]


def breaks(released, current):
    """Additions are allowed, unless users would have to supply them."""
    for owner, members in released.items():
        if owner not in current:
            yield f"{owner} is gone"
            continue
        for name, now in current[owner].items():
            if now.get("required") and not members.get(name, {}).get("required"):
                yield f"{owner}: {name} is newly required"
        for name, facts in members.items():
            if (now := current[owner].get(name)) is None:
                yield f"{owner}: {name} is gone"
                continue
            for fact, value in facts.items():
                if fact == "choices":
                    kept = all(choice in now.get(fact, ()) for choice in value)
                else:
                    kept = fact == "required" or (fact in now and _holds(value, now[fact]))
                if not kept:
                    yield f"{owner}: {name} had {fact} {value!r}, and now has {now}"


def _holds(old, new):
    """Equality, but a default that is itself a section may gain keys."""
    if old and isinstance(old, dict) and isinstance(new, dict):
        return all(key in new and _holds(value, new[key]) for key, value in old.items())
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(_holds, old, new))
    return old == new and isinstance(old, bool) == isinstance(new, bool)


@pytest.mark.parametrize("part", PARTS)
def test_nothing_released_has_changed(part, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert list(breaks(surface.released(part), getattr(surface, part)())) == []


@pytest.mark.parametrize("path", surface.released("import_paths"))
def test_an_import_path_resolves(path):
    assert pkgutil.resolve_name(path) is not None


@pytest.mark.parametrize(
    "keyword", ["device", "jobs", "timeout", "memory_mb", "retry_failed", "smoke", "release"]
)
def test_execution_keywords_are_read(keyword, tmp_path):
    """A value that cannot be right is refused for what it is, and not as an unknown setting."""
    (case := tmp_path / "case.yaml").write_text("data: {example: diabetes}\n")
    calls = {"run": [case], "audit": ["table.csv"], "check_rules": ["model.pkl", "domain.yaml", "table.csv"]}
    for name, arguments in calls.items():
        with pytest.raises(validation_assets.InputError, match=f"{keyword}: (should|.* is not a choice)"):
            getattr(validation_assets, name)(*arguments, out=tmp_path, profile="local", **{keyword: [1]})


@pytest.mark.parametrize(
    ("now", "allowed"),
    [
        ({"a": {"position": 0, "default": 1}, "b": {"default": 2}}, True),
        ({"a": {"position": 0, "default": 1}, "b": {"required": True}}, False),
        ({"b": {"position": 0, "default": 1}}, False),
        ({"a": {"position": 1, "default": 1}}, False),
        ({"a": {"position": 0, "default": 2}}, False),
        ({"a": {"position": 0, "required": True}}, False),
    ],
)
def test_only_optional_additions_are_allowed(now, allowed):
    assert any(breaks({"f": {"a": {"position": 0, "default": 1}}}, {"f": now})) is not allowed
