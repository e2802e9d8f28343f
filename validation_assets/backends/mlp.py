"""A small neural network in PyTorch, on the CPU or a GPU."""

import copy
import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from validation_assets.backends.base import Training
from validation_assets.backends.common.devices import Accelerated, confirmed
from validation_assets.backends.common.encoding import DenseEncoder
from validation_assets.backends.common.fitted import Learned, fit_encoded
from validation_assets.records.dataset import Array
from validation_assets.records.model import Model
from validation_assets.records.predictor import Predictor

_FEWEST_STEPS_AN_EPOCH = 8


class Network(Model):
    hidden: tuple[PositiveInt, ...] = (128, 64)
    """The width of each hidden layer."""
    dropout: float = Field(default=0.1, ge=0, lt=1)
    learning_rate: PositiveFloat = 0.002
    weight_decay: NonNegativeFloat = 0.01
    batch_size: PositiveInt = 256
    """A small table takes smaller batches, so that an epoch has at least eight steps."""
    epochs: PositiveInt = 100
    patience: PositiveInt = 10
    """Stop after this many epochs without a better loss on training rows that are held back."""


class MLP(Accelerated):
    """A multilayer perceptron on standardised numbers and one-hot categories, trained with AdamW."""

    backend: Literal["mlp"] = "mlp"
    params: Network = Network()
    """The network and how it is trained."""

    module = "torch"
    libraries = ("torch",)

    def fit(self, training: Training) -> Predictor:
        torch = self.torch(training)

        def learn(matrix: Array, y: Array) -> Learned:
            torch.manual_seed(training.seed)
            scale = None if training.schema.classes else (float(y.mean()), float(y.std()) or 1.0)
            if scale:
                target = torch.tensor((y[:, None] - scale[0]) / scale[1], dtype=torch.float32)
                outputs, loss = 1, torch.nn.MSELoss()
            else:
                target = torch.tensor(y, dtype=torch.int64)
                outputs, loss = int(y.max()) + 1, torch.nn.CrossEntropyLoss()
            network = self._network(torch, matrix.shape[1], outputs).to(training.device)
            inputs = torch.tensor(matrix, dtype=torch.float32).to(training.device)
            best_epoch = self._train(torch, network, loss, inputs, target.to(training.device))
            device = confirmed(next(network.parameters()).device, training)
            settings = self.params.model_dump() | {"best_epoch": best_epoch, "seed": training.seed}
            return Learned(_Forward(network, scale), settings, device)

        return fit_encoded(training, DenseEncoder(training.schema, training.features), learn)

    def _network(self, torch: Any, inputs: int, outputs: int) -> Any:
        widths, layers = [inputs, *self.params.hidden], []
        for before, after in pairwise(widths):
            layers += [torch.nn.Linear(before, after), torch.nn.ReLU(), torch.nn.Dropout(self.params.dropout)]
        return torch.nn.Sequential(*layers, torch.nn.Linear(widths[-1], outputs))

    def _train(self, torch: Any, network: Any, loss: Any, inputs: Any, target: Any) -> int:
        """Leaves the network as it was after its best epoch, and returns that epoch."""
        params = self.params
        order = torch.randperm(len(inputs))
        # A tenth of a small table is too few rows to show when the network overfits.
        held, rows = order.tensor_split([max(1, len(order) // (10 if len(order) >= 2000 else 4))])
        size = min(params.batch_size, math.ceil(len(rows) / _FEWEST_STEPS_AN_EPOCH))
        optimiser = torch.optim.AdamW(
            network.parameters(), params.learning_rate, weight_decay=params.weight_decay
        )
        best_loss, best_epoch, best_state = math.inf, 0, None
        for epoch in range(1, params.epochs + 1):
            network.train()
            for batch in rows[torch.randperm(len(rows))].split(size):
                optimiser.zero_grad()
                loss(network(inputs[batch]), target[batch]).backward()
                optimiser.step()
            network.eval()
            with torch.no_grad():
                held_loss = loss(network(inputs[held]), target[held]).item()
            if held_loss < best_loss:
                best_loss, best_epoch, best_state = held_loss, epoch, copy.deepcopy(network.state_dict())
            elif epoch - best_epoch >= params.patience:
                break
        if best_state is None:
            raise RuntimeError("The network diverged. Lower its learning_rate.")
        network.load_state_dict(best_state)
        return best_epoch


@dataclass(frozen=True)
class _Forward:
    network: Any
    scale: tuple[float, float] | None
    """The mean and spread of a regression's target."""

    def __call__(self, matrix: Array) -> Array:
        import torch

        device = next(self.network.parameters()).device
        with torch.inference_mode():
            outputs = self.network(torch.tensor(matrix, dtype=torch.float32).to(device)).double()
            values = outputs[:, 0] * self.scale[1] + self.scale[0] if self.scale else outputs.softmax(dim=1)
        return np.asarray(values.cpu().numpy())
