"""Small document packs, written to a folder. Each case has three notes, and one rubric item a note."""

import json

import yaml

NOTES = ("history", "drugs", "plan")
FAKE = {"id": "stand-in", "kind": "llm_call", "binding": {"model_id": "fake"}}
ABLATION = [{"drop": []}, *({"drop": [name]} for name in NOTES)]


def write_pack(
    folder, *, cases=12, suts=(FAKE,), axes=None, battery=None, judge=None, thresholds=None, **files
):
    """`files` replaces whole YAML files, by stem."""
    contents = {
        "manifest.yaml": {"id": "notes", "version": "1", "intended_use": "Summarise three notes."},
        "casebank/schema.yaml": {"elements": [{"name": name, "critical": name == "drugs"} for name in NOTES]},
        "rubric/rubric.yaml": {
            "items": [
                {
                    "id": name,
                    "statement": f"States the {name}.",
                    "type": "binary",
                    "critical": name == "drugs",
                }
                for name in NOTES
            ]
        },
        "perturbations.yaml": {"axes": {"ablation": ABLATION} if axes is None else axes},
        "battery.yaml": {
            "batteries": [{"id": "all", "suts": [each["id"] for each in suts], **(battery or {})}]
        },
        "suts.yaml": {"suts": list(suts)},
        "judge.yaml": judge or {"id": "matcher", "kind": "fake"},
        "acceptance.yaml": {"thresholds": {"mean_score_min": 0.6} if thresholds is None else thresholds},
    }
    for name, content in contents.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(yaml.safe_dump(files.get(path.stem, content), sort_keys=False))
    (folder / "casebank/cases").mkdir(exist_ok=True)
    for number in range(cases):
        write_case(folder, number)
    return folder


def write_case(folder, number, **changes):
    case = {
        "case_id": f"c{number:02}",
        "elements": {name: f"Fact {name}-{number:02} was noted.\nNothing else." for name in NOTES},
        "ground_truth": {name: {"evidence": [f"FACT {name}-{number:02}"]} for name in NOTES},
    }
    (folder / f"casebank/cases/c{number:02}.json").write_text(json.dumps(case | changes))


def served(url, name="served", **binding):
    return {"id": name, "kind": "llm_call", "binding": {"model_id": "m", "endpoint": url, **binding}}


def planted(name):
    binding = {"callable": f"tests.capabilities.documents.planted:{name}"}
    return {"id": name, "kind": "llm_call", "binding": binding}
