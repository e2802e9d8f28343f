"""Column names that speak of an identity and not of a measurement."""

import re

_LAST_WORDS = frozenset(("id", "uuid", "guid", "key", "nbr", "nr", "no", "number", "index", "idx", "mrn"))
_WHOLE_NAMES = re.compile(
    r"unnamed \d+|row ?(name|num|number)?s?|"
    r"(subject|patient|participant|person|customer|client|user|account|member|device|session|order)(id)?"
)


def named_like_an_id(name: str) -> bool:
    """As `customerID`, `patient_nbr` and `subject` are, and `paid` and `humid` are not."""
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())
    return bool(words) and (
        words[0] == "id" or words[-1] in _LAST_WORDS or bool(_WHOLE_NAMES.fullmatch(" ".join(words)))
    )
