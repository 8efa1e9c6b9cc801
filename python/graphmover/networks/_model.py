"""A trained network as plain values, and the jobs and files that it goes into."""

from __future__ import annotations

import json
import os
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._extension import call
from .._jobs import Runner, new_matrix
from ..graph import Graph
from ._inputs import Inputs

Arrays = dict[str, NDArray[np.float32]]
Table = list[NDArray[Any] | None]

# The fields of Go's nn.Record.
RECORD = "loss", "cross_entropy", "accuracy", "wd_ratio", "validation_loss", "validation_accuracy"


@dataclass
class Model:
    design: dict[str, Any]  # The fields of pybind's design.
    inputs: Inputs
    seed: int
    epochs: int
    steps: int
    arrays: Arrays  # In the order of the design's layout.
    _key_points: NDArray[np.uint8] | None = None  # A cache, for predictions.

    @classmethod
    def blank(cls, design: dict[str, Any], inputs: Inputs, seed: int) -> Model:
        layout = json.loads(call("Layout", json.dumps(design)))
        arrays = {a["Name"]: np.zeros((a["Rows"], a["Cols"]), np.float32) for a in layout}
        return cls(design, inputs, seed, 0, 0, arrays)

    def describe(self) -> dict[str, Any]:
        """Return everything but the arrays, as JSON values."""
        fields = {name: getattr(self, name) for name in ("design", "seed", "epochs", "steps")}
        return fields | {"inputs": asdict(self.inputs)}

    @classmethod
    def described(cls, description: dict[str, Any]) -> Model:
        """Undo `describe`, with arrays of zeros."""
        inputs = Inputs(**description["inputs"])
        model = cls.blank(description["design"], inputs, int(description["seed"]))
        model.epochs, model.steps = int(description["epochs"]), int(description["steps"])
        return model

    def train(
        self,
        runner: Runner,
        settings: dict[str, Any],
        data: Table,
        validation: Table | None,
        records: list[list[float]],
    ) -> None:
        """Train in place. However it ends, this model and the records are of whole epochs."""
        self._key_points = None
        counters = np.array([self.epochs, self.steps, 0], np.int64)
        history = new_matrix(settings["Epochs"], len(RECORD))

        def status() -> str:
            return f"loss {history[counters[2] - 1, 0]:.4f}" if counters[2] else ""

        texts = json.dumps(self.design), json.dumps(settings | {"Seed": self.seed})
        tables = data, validation, list(self.arrays.values())
        try:
            runner.run(
                *("Train", *texts, self.inputs.names, *tables, counters, history),
                title="Training",
                unit="epoch",
                status=status,
            )
        finally:
            self.epochs, self.steps, rows = counters.tolist()
            records += history[:rows].tolist()

    def calibrate(self, runner: Runner, settings: dict[str, Any], data: Table) -> bool:
        """Ready a model whose training was cut short, and report whether it can predict."""
        while True:
            try:
                self.train(runner, settings | {"Epochs": 0}, data, None, [])
            except KeyboardInterrupt:
                continue  # This takes a moment, and giving up would lose all the training.
            except (ValueError, MemoryError):
                return False
            return True

    def predict(
        self, runner: Runner, graphs: list[Graph]
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Return the class probabilities and the readout's vectors."""
        probabilities = new_matrix(len(graphs), self.design["Classes"])
        vectors = new_matrix(len(graphs), len(self.arrays["head.0.weight"]))
        design, state = json.dumps(self.design), list(self.arrays.values())
        if self._key_points is None and "Dictionary" in self.design:
            self._key_points = runner.run("KeyPoints", design, state, title="Encoding keys")
        data = self.inputs.names, [*self.inputs.encode(graphs), None, None]
        arguments = design, *data, state, self._key_points, probabilities, vectors
        runner.run("Predict", *arguments, title="Predicting", unit="graph", small=len(graphs) <= 8)
        return probabilities, vectors

    def key_distances(self, runner: Runner) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        first = self.arrays["keys.first_distances"]
        now, state = np.empty_like(first), list(self.arrays.values())
        runner.run("KeyDistances", json.dumps(self.design), state, now, title="Comparing keys")
        return (first if self.steps else now).copy(), now


def save_file(path: str | os.PathLike[str], header: str, arrays: Arrays) -> None:
    target = _path(os.path.realpath(os.path.expanduser(path)))
    Runner().run("Save", target, header, "\n".join(arrays), list(arrays.values()), title="Saving")


def load_header(path: str | os.PathLike[str]) -> Any:
    source = _path(path)
    return json.loads(call("LoadHeader", id(source)))


def load_arrays(path: str | os.PathLike[str], arrays: Arrays) -> None:
    Runner().run("Load", _path(path), "\n".join(arrays), list(arrays.values()), title="Loading")


def _path(path: str | os.PathLike[str]) -> NDArray[np.uint8]:
    return np.frombuffer(os.fsencode(os.path.expanduser(path)), np.uint8)
