"""Column names that speak of an identity and not of a measurement."""

import re

_UNITS = "subject|patient|participant|person|customer|client|user|account|member|device|session|encounter|row"
_NAMES = re.compile(
    r"id( .*)?|(.* )?(id|uuid|guid|mrn)|index|idx|key|unnamed \d+"
    rf"|({_UNITS})( ?(id|key|nbr|nr|no|num|number|code|name|index|idx))?"
)


def named_like_an_id(name: str) -> bool:
    """As `customerID`, `patient_nbr` and `subject` are, and `paid` and `price index` are not."""
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())
    return bool(_NAMES.fullmatch(" ".join(words)))
