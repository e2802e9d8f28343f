"""What a column's name says about its values."""

import re
from enum import IntEnum

from validation_assets.tables.identifiers import named_like_an_id

_UNITS = (
    "subj|resp(ondent)?|individual|child|kid|student|pupil|teacher|prof(essor)?|instructor|doctor|physician|"
    "provider|employee|worker|driver|player|author|speaker|rater|donor|mother|family|household|litter|animal|"
    "school|classroom|hospital|clinic|firm|company|store|shop|merchant|seller|farm|plot|team|batch|machine|name"
)
_PLACES = (
    "country|state|province|county|district|municipality|commune|community|city|town|village|site|location"
)
_SUFFIXES = "id|code|key|nr|nbr|no|num|number|name"
_ENDS_IN_ID = "aid|acid|bid|brid|covid|fluid|grid|humid|lid|mid|oid|pid|quid|rigid"
"""As paid, valid and thyroid do."""
_UNIT = re.compile(rf"({_UNITS})( ?({_SUFFIXES}))?|({_PLACES})id|(?!.*({_ENDS_IN_ID})$)\w+id")
_LABEL = re.compile(
    rf"({_PLACES}|class|group|cluster|unit)|id\w+|.*(code|name)|(.* )?({_SUFFIXES})|\w+(nr|num)"
)
_TIME = re.compile(r"(.* )?(year|yr|quarter|month|week|day|date|hour|time|period|wave|age|trend)s?( .*)?")


class Naming(IntEnum):
    TIME = 0
    """A time or an age, which orders a unit's rows and is no unit itself."""
    NEUTRAL = 1
    LABEL = 2
    """Its values are names or codes, but may be those of an ordinary category, as `state` often is."""
    UNIT = 3
    ID = 4


def naming_of(name: str) -> Naming:
    if named_like_an_id(name):
        return Naming.ID
    words = " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()))
    for pattern, naming in ((_UNIT, Naming.UNIT), (_TIME, Naming.TIME), (_LABEL, Naming.LABEL)):
        if pattern.fullmatch(words):
            return naming
    return Naming.NEUTRAL
