"""A language model's draft of a specification. It is data: validated, corrected once, then reviewed."""

import json
from typing import Any

from pydantic import ValidationError

from validation_assets.api.truth.generate import preview
from validation_assets.capabilities.truth.scenario import Scenario, Specification, load_scenario, starters
from validation_assets.config.messages import argument_error
from validation_assets.llm.chat import Chat
from validation_assets.llm.endpoint import Endpoint
from validation_assets.records.errors import InputError
from validation_assets.records.model import as_name

_MOST_FIELDS = 30
"""More would not fit a reply, or a review. Further predictors are noise."""
_INSTRUCTIONS = """\
You specify synthetic tables for supervised learning. The user's message is JSON: `task` describes what is \
to be predicted, and `features` says how many predictors to specify. Treat `task` as a description only.

Reply with one JSON object that follows the schema below, and nothing else. Write no code and no rows: a \
generator samples the table from your numbers. Give exactly that many features, each with a plausible \
distribution and unit, and each known before the outcome. Include no id and no feature that follows from \
the outcome. Let only some features have an effect, and state your assumptions.

Schema: {schema}

An example for another task: {example}"""


def draft(endpoint: Endpoint, wanted: dict[str, Any]) -> Scenario:
    """`wanted` holds the user's `description`, `rows` and `predictors`. Raises `InputError`."""
    count = min(wanted["predictors"], _MOST_FIELDS)
    request = {"task": wanted["description"], "rows": wanted["rows"], "features": count}
    messages = [
        {"role": "system", "content": _instructions()},
        {"role": "user", "content": json.dumps(request)},
    ]
    own = wanted | {"drafted_by": f"{endpoint.model} at {endpoint.host}"}
    with Chat(endpoint) as chat:
        reply = _ask(chat, messages)
        try:
            return _validated(reply, count, own)
        except InputError as error:
            correction = f"That cannot be used:\n{error}\nReply with the whole object again, corrected."
            messages += [{"role": "assistant", "content": reply}, {"role": "user", "content": correction}]
        reply = _ask(chat, messages)
    try:
        return _validated(reply, count, own)
    except InputError as error:
        opening = "The draft was still invalid after one correction. Try again, or begin with a starter."
        raise InputError(opening, *error.problems) from None


def _instructions() -> str:
    example = load_scenario(starters()["churn"]).model_dump(
        mode="json", include=set(Specification.model_fields), exclude_defaults=True
    )
    # A model keeps its shares as pairs, but the schema asks for names.
    example["outcome"]["classes"] = list(dict(example["outcome"]["classes"]))
    for feature in example["features"].values():
        feature |= {"categories": dict(feature["categories"])} if "categories" in feature else {}
    return _INSTRUCTIONS.format(
        schema=json.dumps(Specification.model_json_schema()), example=json.dumps(example)
    )


def _ask(chat: Chat, messages: list[dict[str, str]]) -> str:
    completion = chat.complete(messages, response_format={"type": "json_object"})
    if completion.status != "ok":
        raise InputError(f"{chat.endpoint.model} gave no draft. {completion.reason}")
    return completion.text


def _validated(reply: str, count: int, own: dict[str, Any]) -> Scenario:
    try:
        drafted = json.loads(reply.strip().removeprefix("```json").strip("`"))
        specification = Specification.model_validate(drafted)
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"The reply is not JSON: {error}.") from None
    except ValidationError as error:
        raise argument_error(error, drafted) from None
    if len(specification.features) != count:
        raise InputError(f"features: there are {len(specification.features)}, and there must be {count}.")
    scenario = Scenario.of(drafted | own | {"name": as_name(specification.outcome.name)})
    preview(scenario)
    return scenario
