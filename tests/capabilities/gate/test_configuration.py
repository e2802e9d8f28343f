import pytest

from tests.capabilities.gate.repositories import CONFIGURATION
from validation_assets.capabilities.gate.configuration.gate_file import read_configuration
from validation_assets.capabilities.gate.configuration.protocol import requirements_in
from validation_assets.capabilities.gate.configuration.weakening import weakenings
from validation_assets.case.pack import load_cases
from validation_assets.pipeline.prepare import preflight
from validation_assets.records.errors import InputError

AS_YAML = """\
data:
  metadata: ./data/metadata.csv
  group: patient_id
  split_function: study.split:make_split
  seeds: [7, 8, 9, 10, 11]
gate: {base_ref: main, regression_tests: tests/}
"""


@pytest.fixture
def read(tmp_path):
    def read(text, name="invariant.toml"):
        (tmp_path / name).write_bytes(text.encode())
        return read_configuration(tmp_path / name)

    return read


def test_every_spelling_gives_the_same_case(read):
    usual = read(CONFIGURATION)
    assert read(AS_YAML, "assay-gate.yaml") == usual
    assert read(CONFIGURATION.replace("[target]\n", "")) == usual
    assert read("\ufeff" + CONFIGURATION.replace("\n", "\r\n").replace("data/", "data\\\\")) == usual


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("group_key", "groupkey", 'Did you mean "group_key"'),
        ('group_key = "patient_id"', "", "group_key: is required"),
        ('"patient_id"', '"row_id"', "could never overlap"),
        ("= 7", "= 99999999999999999999", "split_seed.*less than"),
        ("= 7", '= "7"', "split_seed: should be a whole number"),
        ("= 7", "= 7\nunseen = false", "only with both a time column"),
        ("[target]", "split_seed = 1\n[target]", "one value at the top level and another"),
        ("[checks]", '[checks]\nrequired = ["inspect"]', r'required\[0\].*Did you mean "inspect_split"'),
        ("study.split:make_split", "split it", "split_function: .* not an import path"),
        ("[review]", "[review", "not valid TOML.*line 7"),
    ],
)
def test_a_bad_setting_is_named(read, old, new, words):
    with pytest.raises(InputError, match=words):
        read(CONFIGURATION.replace(old, new))


def test_a_gate_case_cannot_excuse_itself_or_be_fitted(read, tmp_path):
    with pytest.raises(InputError, match='"expect" is not a setting here'):
        read(AS_YAML + "expect: [{check: group_overlap, verdict: fail}]", "assay-gate.yaml")
    read(AS_YAML, "assay-gate.yaml")
    with pytest.raises(InputError, match="assay gate REPO"):
        preflight(load_cases([tmp_path / "assay-gate.yaml"]).or_raise()[0])


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (
            "[checks]",
            '[checks]\nrequired = ["inspect_split"]',
            "the required steps lost verify_split_overlap",
        ),
        ('"tests"', '"tests/test_rows.py"', "the required tests lost tests"),
        ("patient_id", "visit_id", "the group changed from patient_id to visit_id"),
        ("make_split", "other", "the split function changed"),
        ("metadata.csv", "few.csv", "the metadata changed"),
        ("= 7", "= 8", "the seeds lost 7"),
        ("= 7", "= 7\nread = {skip_footer = 40}", "read with other options"),
    ],
)
def test_asking_less_is_a_weakening(read, old, new, words):
    (change,) = weakenings(read(CONFIGURATION), read(CONFIGURATION.replace(old, new)))
    assert words in change


def test_asking_more_is_not(read):
    before = read(CONFIGURATION.replace('"tests"', '"tests/test_rows.py::test_one"'))
    after = read(CONFIGURATION.replace("= 7", '= 7\nprotocol = "p.md"\npreprocess_function = "a:b"'))
    assert list(weakenings(before, after)) == []
    assert len(list(weakenings(after, before))) == 3


def test_a_protocol_gives_its_items_and_demands():
    text = "# Must read\r\nWe study scans. Labels must be\r\nblinded.\r\n\r\n"
    text += "1. One site is\r\n   held out\r\n- [ ] Seeds"
    assert [(each.source, each.text) for each in requirements_in(text.encode("utf-8-sig"), "p.md")] == [
        ("p.md:2", "Labels must be blinded."),
        ("p.md:5", "One site is held out"),
        ("p.md:7", "Seeds"),
    ]
