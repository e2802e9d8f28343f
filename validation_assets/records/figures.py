"""A number as a message gives it."""


def figure(value: float) -> str:
    """To three significant digits, but large amounts in full: 43,216 and not 4.32e+04."""
    return f"{round(value):,}" if 999.5 <= abs(value) < 1e15 else f"{value:.3g}"
