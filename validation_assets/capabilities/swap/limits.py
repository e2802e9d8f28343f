"""Each limit of a swap, declared once: the case key, the flag and the workbench's field come from here.

`assay --help` imports this module, so it imports nothing heavy.
"""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class SwapLimit:
    key: str
    check: str
    """The check whose `limit` it sets."""
    kind: Literal["difference", "share", "ratio"]
    """Any finite number, one from 0 to 1, or one above 0."""
    label: str
    help: str
    flag: str = ""
    """By default the key, with dashes."""
    tasks: tuple[str, ...] = ("binary", "multiclass", "regression")
    """Those for which the workbench offers it."""
    on_the_metrics_scale: bool = False
    """It means something else once the deciding metric is another."""


_CLASSES = ("binary", "multiclass")

QUALITY_DROP = SwapLimit(
    "max_quality_drop",
    "quality_drop",
    "difference",
    "Max quality drop",
    "How much worse the candidate may score; a share for errors and costs. Negative demands a gain.",
    flag="--max-drop",
    on_the_metrics_scale=True,
)
SWAP_LIMITS = (
    QUALITY_DROP,
    SwapLimit(
        "max_disagreement",
        "disagreement",
        "share",
        "Max disagreement",
        "The share of answers that may change, such as 0.05.",
    ),
    SwapLimit(
        "max_confident_disagreement",
        "confident_disagreement",
        "share",
        "Max confident disagreement",
        "The share of rows on which both may be sure of different classes.",
        tasks=_CLASSES,
    ),
    SwapLimit(
        "max_slice_drop",
        "worst_slice",
        "difference",
        "Max slice drop",
        "The drop allowed in any slice, on the scale of the quality drop. Only declared slices must pass.",
        on_the_metrics_scale=True,
    ),
    SwapLimit(
        "max_item_drop",
        "item_drop",
        "difference",
        "Max item drop",
        "For each item of a rubric, as a share of its full marks.",
        tasks=("generation",),
    ),
    SwapLimit(
        "max_ece_increase",
        "calibration",
        "difference",
        "Max ECE increase",
        "The rise allowed in expected calibration error, such as 0.02.",
        tasks=_CLASSES,
    ),
    SwapLimit(
        "max_latency_ratio",
        "latency_ratio",
        "ratio",
        "Max latency ratio",
        "The candidate's median time for one row, over the incumbent's. 2 allows twice as long.",
    ),
    SwapLimit(
        "max_memory_ratio",
        "memory_ratio",
        "ratio",
        "Max memory ratio",
        "The peak memory that the candidate's fit adds, over the incumbent's.",
    ),
    SwapLimit(
        "max_tokens_per_answer",
        "tokens_per_answer",
        "ratio",
        "Max tokens per answer",
        "The tokens that a language model may read and write for one answer, on average.",
        tasks=(),
    ),
    SwapLimit(
        "max_cost_per_answer",
        "cost_per_answer",
        "ratio",
        "Max cost per answer",
        "What a language model's answer may cost on average, at its endpoint's prices.",
        tasks=(),
    ),
)
