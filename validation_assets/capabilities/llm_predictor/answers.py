"""Reading one row's answer. What a model says of its own confidence is never read."""

import math
import re
from contextlib import suppress
from typing import Any

import numpy as np

from validation_assets.capabilities.llm_predictor.prompt import LETTERS
from validation_assets.llm.completion import Completion, object_in
from validation_assets.records.dataset import Array

_ANSWER = re.compile(r'"answer"\s*:\s*"([A-Z])')
_LARGEST = 1e150
"""Beyond it, a squared error overflows."""


def answer_in(completion: Completion, classes: int) -> float | None:
    """The class's position, or without `classes` the number. None if the reply does not fit the schema."""
    answer: Any = object_in(completion.text).get("answer")
    if classes:
        return LETTERS.index(answer) if answer in tuple(LETTERS[:classes]) else None
    is_number = isinstance(answer, int | float) and not isinstance(answer, bool)
    return float(answer) if is_number and abs(answer) < _LARGEST else None


def probabilities_in(completion: Completion, answer: int, classes: int) -> Array | None:
    """From the alternatives to the token that holds the answer's letter. None if the service lists none."""
    with suppress(
        LookupError, TypeError, ValueError, OverflowError
    ):  # services differ in what they leave out
        tokens = completion.token_logprobs()
        *_, said = _ANSWER.finditer("".join(each["token"] for each in tokens))  # thinking may hold drafts
        ends = np.cumsum([len(each["token"]) for each in tokens])
        index = int(np.searchsorted(ends, said.start(1), side="right"))
        if said[1] == LETTERS[answer]:
            lead = said.string[ends[index] - len(tokens[index]["token"]) : said.start(1)]
            return _of_classes(tokens[index], lead, classes)
    return None


def _of_classes(token: dict[str, Any], lead: str, classes: int) -> Array | None:
    """`lead` is what the token holds before the letter, such as a quotation mark."""
    listed = [(each["token"], math.exp(each["logprob"])) for each in token["top_logprobs"]]
    if len(listed) < 2:
        return None
    if token["token"] not in dict(listed):
        listed.append((token["token"], math.exp(token["logprob"])))
    spellings = [re.compile(rf"{re.escape(lead)}{letter}\b") for letter in LETTERS[:classes]]
    mass = np.array([sum(chance for text, chance in listed if each.match(text)) for each in spellings], float)
    # A class that is not listed gets the most that it can have had, so that none is ruled out unseen.
    chances = [chance for _, chance in listed]
    mass[mass == 0] = max(min(*chances, 1 - sum(chances)), 0)
    return mass / total if 0 < (total := float(mass.sum())) < math.inf else None
