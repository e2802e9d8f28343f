"""An ONNX graph, with one matrix as its input or one input a column."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from validation_assets.backends.common import columns
from validation_assets.backends.foreign.adapter import Adapter
from validation_assets.backends.foreign.matching import Offer
from validation_assets.records.dataset import Array
from validation_assets.records.errors import InputError, import_extra
from validation_assets.records.grouping import spelled

_NUMPY_NAMES = {"float": "float32", "double": "float64"}


class OnnxAdapter(Adapter):
    def __init__(self, graph: Any, offer: Offer) -> None:
        self.content = graph.SerializeToString()
        inputs, outputs = self._session.get_inputs(), self._session.get_outputs()
        self.is_matrix = len(inputs) == 1 and inputs[0].shape[1:] not in ([], [1])
        if self.is_matrix:
            width = inputs[0].shape[-1]
            self.columns = offer.match(None, width if isinstance(width, int) else None)
            self.order_assumed = offer.assumes_order(None)
        else:
            self.columns = offer.match(
                [each.name for each in inputs] if len(inputs) > 1 else None, len(inputs)
            )
        is_score = [any(kind in each.type for kind in _NUMPY_NAMES) for each in outputs]
        self.scores = [each.name for each, score in zip(outputs, is_score, strict=True) if score]
        self.labels = [each.name for each, score in zip(outputs, is_score, strict=True) if not score]
        if len(self.scores) > 1:
            raise InputError(f"The ONNX model has several outputs of scores: {', '.join(self.scores)}.")
        if classes := _class_labels(graph):
            self.classes, self.classifies = classes, True
        self.labels_only = not self.scores

    @cached_property
    def _session(self) -> Any:
        runtime = import_extra("onnxruntime", "onnx")
        runtime.disable_telemetry_events()
        options = runtime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 3
        return runtime.InferenceSession(self.content, options, providers=["CPUExecutionProvider"])

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_session"}

    def score(self, features: pd.DataFrame) -> Any:
        answers = self._run((self.scores or self.labels)[0], features)
        if not isinstance(answers, list):
            return answers
        table = pd.DataFrame(answers)  # a mapping of class to probability for each row
        return table[self.classes].to_numpy() if self.classes else table

    def decide(self, features: pd.DataFrame) -> Any:
        return self._run(self.labels[0], features) if self.labels and self.scores else None

    def _run(self, output: str, features: pd.DataFrame) -> Any:
        inputs = self._session.get_inputs()
        if self.is_matrix:
            parts = [_tensor(features[name], inputs[0].type) for name in self.columns]
            feed = {inputs[0].name: np.column_stack(parts)}
        else:
            feed = {
                each.name: _tensor(features[name], each.type).reshape(-1, *[1] * (len(each.shape) - 1))
                for each, name in zip(inputs, self.columns, strict=True)
            }
        return self._session.run([output], feed)[0]


def _tensor(column: pd.Series, onnx_type: str) -> Array:
    kind = onnx_type.removeprefix("tensor(").removesuffix(")")
    if kind == "string":
        # ONNX has no missing text. Its converters take the empty string for that.
        return np.array(["" if pd.isna(value) else spelled(value) for value in column], dtype=object)
    if kind in _NUMPY_NAMES:
        return columns.numbers(column).astype(_NUMPY_NAMES[kind])
    if (np.mod(columns.numbers(column), 1) != 0).any():
        raise InputError(f'The ONNX model takes "{column.name}" as {kind}, which has no gaps or fractions.')
    return np.asarray(column.to_numpy().astype(kind))


def _class_labels(graph: Any) -> list[object]:
    """Those of the last node that has any: earlier ones may be members of an ensemble."""
    for node in reversed(graph.graph.node):
        for attribute in node.attribute:
            if attribute.name.startswith("classlabels_") and (attribute.strings or attribute.ints):
                return [text.decode() for text in attribute.strings] or list(attribute.ints)
    return []
