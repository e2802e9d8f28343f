import hashlib
import json

import pytest

from tests.capabilities.documents.in_process import case_of, evidence_of
from tests.capabilities.documents.packs import FAKE, served, write_case, write_pack
from validation_assets.capabilities.documents.backends.toolbox import arguments_hash
from validation_assets.capabilities.documents.live import live_from
from validation_assets.case.overrides import Overrides
from validation_assets.case.pack import load_cases
from validation_assets.case.translate import build_case
from validation_assets.records.errors import InputError

LOCAL = "http://127.0.0.1:1/v1"  # never called


def examples(folder, **pack):
    return case_of(write_pack(folder, cases=1, **pack)).data.load().examples.set_index("variant")


def test_ids_join_in_file_order_and_a_battery_picks_whole_ids(tmp_path):
    axes = {"format": [{"style": "tabular"}], "ablation": [{"drop": []}, {"drop": ["plan", "drugs"]}]}
    both = ["format:tabular|ablation:none", "format:tabular|ablation:drugs-plan"]
    assert list(examples(tmp_path, axes=axes, battery={"axes": ["ablation", "format"]}).index) == both
    assert list(examples(tmp_path, axes=axes, battery={"perturbations": both[1:]}).index) == both[1:]


def test_a_powerset_goes_by_size_then_name(tmp_path):
    table = examples(tmp_path, axes={"ablation": [{"powerset": True, "budget": 5}]})
    assert [name.removeprefix("ablation:") for name in table.index] == [
        "none",
        "drugs",
        "history",
        "plan",
        "drugs-history",
    ]


def test_formats_and_translations(tmp_path):
    styles = [{"style": style} for style in ("structured", "raw_dump", "tabular")]
    write_pack(tmp_path, cases=0, axes={"language": [{"lang": "de"}], "format": styles})
    write_case(
        tmp_path,
        0,
        elements={"plan": {"dose": 5}, "history": "a\nb"},
        translations={"de": {"history": "ä\nb"}},
    )
    assert list(case_of(tmp_path).data.load().examples["prompt"]) == [
        '## history\nä\nb\n\n## plan\n{"dose": 5}',
        'ä\nb\n\n{"dose": 5}',
        '| element | content |\n| --- | --- |\n| history | ä b |\n| plan | {"dose": 5} |',
    ]


def test_a_shuffle_always_moves_something(tmp_path):
    table = examples(tmp_path, axes={"order": [{"order": "shuffled", "seed": seed} for seed in range(30)]})
    orders = {tuple(json.loads(documents)) for documents in table["documents"]}
    assert len(orders) == 5 and ("history", "drugs", "plan") not in orders


def test_a_model_is_never_shown_a_gold_answer(tmp_path):
    dataset = case_of(write_pack(tmp_path, cases=1)).data.load()
    assert "FACT" in dataset.tables["cases"]["gold"][0] and "FACT" not in dataset.examples.to_csv()


def test_anchors_empty_values_and_unknown_keys_load_with_a_warning(tmp_path, caplog):
    write_pack(tmp_path, cases=2)
    write_case(tmp_path, 1, source="ward 3")
    (tmp_path / "suts.yaml").write_text(
        "shared: &b {model_id: fake, endpoint: null, params: , colour: red}\n"
        "suts: [{id: stand-in, kind: llm_call, binding: *b}]\n"
    )
    notes = " ".join(case_of(tmp_path).data.notes)
    assert all(f'"{key}"' in notes and key in caplog.text for key in ("shared", "colour", "source"))


@pytest.mark.parametrize(
    ("pack", "message"),
    [
        ({"axes": {"ablation": [{"drop": ["drug"]}]}}, 'Did you mean "drugs"'),
        ({"axes": {"noise": [{}]}, "battery": {"axes": ["noise"]}}, "not an axis"),
        ({"battery": {"cases": ["c99"]}}, "not a case"),
        ({"battery": {"judge": "other"}}, "not a judge"),
        ({"battery": {"n_samples": 0}}, r"battery.yaml:\d+  batteries\[0\].n_samples"),
        ({"suts": [FAKE, FAKE]}, "twice"),
        ({"suts": [served("")]}, "needs"),
        ({"suts": [served(LOCAL, params={"api_key": "x"})]}, "Use api_key_env"),
        ({"cases": 0}, "holds no case"),
    ],
)
def test_a_faulty_pack_is_refused_by_name(tmp_path, pack, message):
    with pytest.raises(InputError, match=message):
        case_of(write_pack(tmp_path, **{"cases": 1} | pack))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{\n"a": 1,}', "c00.json:2"),
        (b'{"a": 1, "a": 2}', "sets a more than once"),
        (b'{"a": "\xe4"}', "UTF-8"),
        (b"[]", "keys"),
    ],
)
def test_a_faulty_case_file_is_named(tmp_path, content, message):
    (write_pack(tmp_path, cases=1) / "casebank/cases/c00.json").write_bytes(content)
    with pytest.raises(InputError, match=message):
        case_of(tmp_path)


def test_the_case_stands_without_its_pack(tmp_path):
    case = case_of(write_pack(tmp_path, cases=2, suts=[FAKE, served(LOCAL)]))
    assert build_case(json.loads(case.model_dump_json())).model_dump() == case.model_dump()


def test_a_named_endpoint_takes_the_prompt_and_ends_the_declaration():
    live = live_from({"endpoint": LOCAL, "models": ["org/small"], "params": {"max_tokens": 9}})
    case = case_of("remote-consultation", battery="full", live=live)
    (backend,) = case.backends
    assert (backend.name, backend.endpoint.params, backend.tools[0].name) == (
        "org-small",
        {"max_tokens": 9},
        "allergy_record",
    )
    assert "consultation" in backend.system_prompt and not case.expect


def test_one_services_key_never_goes_to_the_judges():
    live = {"endpoint": LOCAL, "models": "m", "api_key_env": "K", "judge_model": "j"}
    assert live_from(live).judge_settings({})["api_key_env"] == "K"
    assert live_from(live | {"judge_endpoint": LOCAL + "x"}).judge_settings({})["api_key_env"] is None


def test_options_that_would_do_nothing_are_refused():
    assert "would do nothing" in load_cases(["quickstart"], Overrides(battery="full")).problems[0]
    assert 'Did you mean "full"' in load_cases(["case-conference"], Overrides(battery="ful")).problems[0]
    with pytest.raises(InputError, match="without --model"):
        live_from({"endpoint": LOCAL})


def test_a_case_bank_cannot_go_ungraded(tmp_path):
    with pytest.raises(InputError, match="go together"):
        build_case(case_of(write_pack(tmp_path, cases=1)).model_dump(mode="json", exclude={"grading"}))


def test_the_echo_skips_rules_and_suppressed_lines(tmp_path):
    sut = {"id": "e", "binding": {"model_id": "fake", "params": {"suppress": ["DRUGS", "plan"]}}}
    case = case_of(write_pack(tmp_path, cases=1, suts=[sut], axes={"format": [{"style": "tabular"}]}))
    assert evidence_of(case, tmp_path).tables["outputs"]["text"][0].splitlines() == [
        "- | element | content |",
        "- | history | Fact history-00 was noted. Nothing else. |",
    ]


def test_recorded_outputs_are_held_or_named(tmp_path):
    sut = {"id": "r", "kind": "external_api", "binding": {"params": {"protocol": "recorded"}}}
    write_pack(tmp_path / "pack", cases=4, suts=[sut])
    (tmp_path / "pack/said.json").write_text('{"output": "named"}')
    for number, held in enumerate([{"raw_output": "raw", "output": "no"}, '{"output": "text"}', "said.json"]):
        write_case(tmp_path / "pack", number, references={"output": held})
    assert case_of(tmp_path / "pack").backends[0].outputs == {"c00": "raw", "c01": "text", "c02": "named"}

    (tmp_path / "private.json").write_text('{"output": "private"}')
    write_case(tmp_path / "pack", 0, references={"output": "../private.json"})
    with pytest.raises(InputError, match="outside the pack"):
        case_of(tmp_path / "pack")


def test_the_hash_of_arguments_is_the_formats():
    assert arguments_hash({"b": "ü", "a": 1}) == hashlib.sha256('{"a":1,"b":"ü"}'.encode()).hexdigest()[:12]


def test_odd_tools_mocks_and_adjudications_load(tmp_path):
    tool = {"type": "function", "function": {"name": "lab", "strict": True}}
    sut = served(LOCAL) | {"kind": "agent", "tools": [tool]}
    write_pack(tmp_path, cases=1, suts=[sut], axes={"tool_availability": [{"remove": ["labs"]}]})
    files = {
        "mocks/c00.json": {"lab": {"a": {"result": 1, "error": False}, "b": {"error": {"code": 503}}}},
        "rubric/adjudication/c00.json": {"adjudicated_by": ["test-a", "test-b"]},
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(json.dumps(content))
    data = case_of(tmp_path).data
    assert [each.error for each in data.casebank[0].mocks["lab"].values()] == [None, '{"code": 503}']
    assert data.scope["Gold answers set by"] == "test-a, test-b"
    assert '"strict"' in data.notes[0] and '"labs" is not a tool' in data.notes[1]


def test_two_levels_may_not_share_an_id(tmp_path):
    with pytest.raises(InputError, match="both be"):
        case_of(
            write_pack(tmp_path, cases=1, axes={"tool_availability": [{"remove": []}, {"remove": "all"}]})
        )


def test_a_battery_is_the_same_alone_and_after_others(tmp_path):
    recorded = {"id": "r", "kind": "external_api", "binding": {"params": {"protocol": "recorded"}}}
    write_pack(tmp_path, cases=1, suts=[recorded, FAKE])
    write_case(tmp_path, 0, references={"output": "said.json"})
    (tmp_path / "said.json").write_text('{"output": "Nothing."}')
    (tmp_path / "battery.yaml").write_text("batteries: [{id: a, suts: r}, {id: b, suts: stand-in}]")
    first, second = load_cases([tmp_path], Overrides()).or_raise()
    assert second.data == case_of(tmp_path, battery="b").data
    assert len(first.data.read_from) == len(second.data.read_from) + 1
