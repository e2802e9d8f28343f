"""Something that kept a case or a version from getting a verdict."""

from validation_assets.records.model import Model


class Trouble(Model):
    case: str
    pack: str | None = None
    subject: str = ""
    """The version, file or service concerned. Empty when it is the case itself."""
    cause: str
