"""What calls took in time, tokens and money, as a table of the dossier."""

from collections.abc import Iterator, Mapping

import pandas as pd

from validation_assets.records.errors import listed
from validation_assets.records.exhibit import Table

MEASURES = ("seconds", "prompt_tokens", "completion_tokens", "cost")
"""The numeric columns of a table of calls."""


def usage_table(calls: Mapping[str, pd.DataFrame]) -> Iterator[Table]:
    """From each model's calls, by its name. There is none if no call was timed."""
    if rows := [_usage(name, own) for name, own in calls.items() if own["seconds"].notna().any()]:
        yield Table(
            title="Latency and tokens",
            caption="Seconds include retries. Tokens, thinking included, and the model's name are as the "
            "service reported. Cost is the total, in the currency of the prices given.",
            columns=(
                "Model",
                "Served by",
                "Replies",
                "Median s",
                "95% s",
                "Tokens in",
                "Tokens out",
                "Cost",
                "Received",
            ),
            rows=rows,
            section="provenance",
        )


def _usage(name: str, calls: pd.DataFrame) -> list[object]:
    seconds, totals = calls["seconds"].dropna(), calls.reindex(columns=MEASURES).sum(min_count=1).dropna()
    times = sorted(set(calls.get("received", ())) - {""})
    return [
        name,
        listed(sorted(set(calls["served_by"]) - {""})),
        len(seconds),
        seconds.median(),
        seconds.quantile(0.95),
        *(int(totals[kind]) if kind in totals else None for kind in ("prompt_tokens", "completion_tokens")),
        totals.get("cost"),
        " to ".join(dict.fromkeys(time[:16].replace("T", " ") for time in times[:1] + times[-1:])),
    ]
