import json

import jsonschema
import pytest

from tests.support import assay, small_table
from validation_assets.case.pack import bundled_packs, load_cases
from validation_assets.config.bundled import PACKS
from validation_assets.config.yaml_file import read_yaml
from validation_assets.records.errors import InputError


@pytest.fixture
def pack(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    small_table().to_csv("table.csv", index=False)

    def write(**files):
        for name, text in files.items():
            (tmp_path / f"{name}.yaml").write_text(text)

    return write


def test_lint_reports_every_error_at_once_with_file_and_line(pack, capsys):
    pack(
        pack="defaults:\n  seeds: [0, 0]\n",
        first="data:\n  file: table.csv\n  target: label\nbackends:\n  - linear\n  - lightgmb\nchecs: []\n",
        second="seeds: [1]\ndata:\n  file: table.csv\n  target: lable\n",
        third="data: [unclosed\n",
        fourth="seeds: [1]\ndata: {file: table.csv, target: label}\n",
    )
    ended = assay(capsys, "lint", ".")
    assert ended.code == 2
    for expected in (
        'pack.yaml:2  defaults.seeds: "0" is listed 2 times.',
        'first.yaml:6  backends[1]: "lightgmb" is not a backend. Did you mean "lightgbm"?',
        'first.yaml:7  checs: "checs" is not a setting here. Did you mean "checks"?',
        'second.yaml:4  data.target: "lable" is not a column',
        "third.yaml:2  This is not valid YAML",
    ):
        assert expected in ended.err
    assert "fourth: ready to run (24 cells)" in ended.out


def test_lint_fails_on_a_bad_split_without_writing(pack, capsys, tmp_path):
    small_table().assign(patient=[f"p{row // 4}" for row in range(240)]).to_csv("table.csv", index=False)
    pack(case="data: {file: table.csv, target: label, group: patient}\nsplit: {by: random}\n")
    ended = assay(capsys, "lint", ".")
    assert (ended.code, "FAIL  group_overlap" in ended.out) == (1, True)
    assert {path.name for path in tmp_path.iterdir()} == {"table.csv", "case.yaml"}


def test_a_case_is_laid_over_its_packs_defaults(pack):
    pack(
        pack="defaults:\n  data: {file: table.csv}\n  backends: [weak]\n",
        one="data: {target: label, positive: no}\n",
    )
    (case,) = load_cases(["one.yaml"]).or_raise()
    assert (case.name, case.data.file.name, case.data.positive) == ("one", "table.csv", "no")
    assert [backend.name for backend in case.backends] == ["weak"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name: ../x\ndata: {example: iris}", "cannot be a name"),
        ("data: {example: iris}\nbackends: [linear, linear]", 'its own "name"'),
        ("data: {example: iris}\ndata: {example: wine}", "already stands on line 1"),
        ("data:\n\texample: iris", "not tabs"),
        ("- data", "keys and values"),
        ("", "data: is required"),
        ("a: &a [*a]", "refers to itself"),
        ("a: " + "[" * 5000 + "]" * 5000, "levels of nesting"),
        (
            "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12)),
            "aliases",
        ),
        ("data: !!python/object/apply:os.getcwd []", "not valid YAML"),
    ],
    ids=range(10),
)
def test_a_bad_file_is_refused_by_its_cause(pack, text, message):
    pack(case=text)
    with pytest.raises(InputError, match=message):
        load_cases(["case.yaml"]).or_raise()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_scalars_read_as_they_were_typed(tmp_path, encoding):
    path = tmp_path / "values.yaml"
    path.write_bytes("a: [1e6, Yes, NO, 007, 12:30, 2024-01-02, true, -.5, größe]\r\n".encode(encoding))
    assert read_yaml(path).data == {
        "a": [1e6, "Yes", "NO", "007", "12:30", "2024-01-02", True, -0.5, "größe"]
    }


def test_a_new_pack_lints_and_matches_its_schema(tmp_path, capsys):
    assert assay(capsys, "new", tmp_path / "pack").code == 0
    assert assay(capsys, "lint", tmp_path / "pack").code == 0
    assert assay(capsys, "new", tmp_path / "pack").code == 2
    schema = json.loads((tmp_path / "pack" / "case.schema.json").read_text())
    for path in [tmp_path / "pack" / "first.yaml", PACKS / "quickstart" / "breast-cancer.yaml"]:
        jsonschema.validate(read_yaml(path).data, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"backends": ["lightgmb"]}, schema)


def test_every_bundled_case_survives_being_stored():
    for case in load_cases(bundled_packs()).or_raise():
        stored = case.model_dump(mode="json")
        assert type(case).model_validate(stored).model_dump(mode="json") == stored


@pytest.mark.parametrize(
    "typo", ["swap: {incumbent: linear, candidate: dumy}", "watch: {folder: new, incumbent: dumy}"]
)
def test_a_mistyped_backend_is_placed_in_the_case_and_not_in_the_pack(tmp_path, typo):
    (tmp_path / "pack.yaml").write_text("name: own\ndefaults:\n  backends: [linear, dummy]\n")
    (tmp_path / "iris.yaml").write_text(f"data: {{example: iris}}\nsplit: {{cv: holdout}}\n{typo}\n")
    (problem,) = load_cases([tmp_path]).problems
    assert f'iris.yaml:3  {typo.split(":")[0]}: "dumy" is not a backend' in problem
