"""What the neural classifiers share: their training parameters and scikit-learn's conventions."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin, TransformerMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from .._checks import check_choice, check_flag, check_integer, check_positive, check_real
from .._jobs import Runner
from .._labelled import Labelled
from ..convert import Options, graph_list
from ..datasets import Dataset
from ..graph import Graph
from ._inputs import NODE_INPUTS, Inputs
from ._model import RECORD, Model
from ._storage import Stored

if TYPE_CHECKING:
    from typing_extensions import Self

MAX_WIDTH = 65_536
_SLOPES = {"relu": 0.0, "leaky_relu": 0.01}


@dataclass(kw_only=True, eq=False, repr=False)
class NetworkClassifier(ClassifierMixin, TransformerMixin, Stored):
    """An encoder, a readout and a head, which the Go core trains."""

    _shared_doc = """
    hidden_sizes : sequence of int
        The widths of the encoder's layers.
    head_size : int, default=64
        The width of the head's hidden layer.
    activation : {"relu", "leaky_relu"}, default="relu"
    node_input : {"auto", "labels", "degrees", "features"}, default="auto"
        "auto" takes the labels and the features that the graphs have, or else degrees.
        An unseen label is all zeros, and an unseen degree counts as the nearest seen.
    scale_adjacency : bool, default=True
        Whether A + I is divided by its mean row sum over the training set.
    standardize : bool, default=True
        Whether the head standardises its input, as batch normalisation does. WGDL first
        subtracts a graph's mean distance to the keys.
    epochs : int, default=100
    batch_size : int, default=32
        With ``standardize``, a batch has at least 2 graphs.
    learning_rate : float, default=1e-3
        Adam's rate at the start.
    schedule : {"cosine", "constant"}, default="cosine"
        "cosine" lowers the rate to zero over each call of `fit`.
    weight_decay : float, default=1e-4
    max_gradient_norm : float or None, default=5.0
        Longer gradients are shortened to this.
    early_stopping : bool, default=False
        Whether to keep the epoch with the least validation loss, and stop after
        ``patience`` epochs without a better one.
    validation_fraction : float, default=0.1
        The share of each class that early stopping sets aside, unless `fit` gets validation data.
    patience : int, default=30
    class_weight : dict or "balanced", optional
    warm_start : bool, default=False
        Whether `fit` trains a fitted model for ``epochs`` more. The graphs should be a
        fair sample, because the head's statistics are measured on them afresh.
    random_state : int or RandomState, optional
        The same one gives the same model at any ``n_jobs``.
    n_jobs : int, optional
        The number of threads; by default every core, capped by ``OMP_NUM_THREADS``.
    progress : bool, default=True
        Whether work that lasts over a second shows a progress bar, with the loss.

    Attributes
    ----------
    classes_ : array
    history_ : dict of arrays
        For each epoch, "loss", "cross_entropy" and "accuracy" over its steps; with
        validation, "validation_loss" and "validation_accuracy" after it.
    n_epochs_ : int
        The epochs behind the model that was kept. ``history_`` also has those that early
        stopping undid.
    """

    hidden_sizes: Sequence[int] = (512, 256, 32)
    head_size: int = 64
    activation: str = "relu"
    node_input: str = "auto"
    scale_adjacency: bool = True
    standardize: bool = True
    epochs: int = 100
    batch_size: int = 32
    learning_rate: float = 1e-3
    schedule: str = "cosine"
    weight_decay: float = 1e-4
    max_gradient_norm: float | None = 5.0
    early_stopping: bool = False
    validation_fraction: float = 0.1
    patience: int = 30
    class_weight: Mapping[Any, float] | str | None = None
    warm_start: bool = False
    random_state: int | np.random.RandomState | None = None
    n_jobs: int | None = None
    progress: bool = True

    _is_gin: ClassVar[bool] = False

    def fit(
        self,
        X: Iterable[Any],
        y: ArrayLike,
        *,
        validation_data: tuple[Iterable[Any], ArrayLike] | None = None,
    ) -> Self:
        """Train on graphs and their classes.

        ``validation_data`` is scored after each epoch, and steers only ``early_stopping``.
        After Ctrl-C or divergence the classifier holds the last whole epoch, if there was one.
        """
        settings, runner = self._training_settings(), Runner.of(self.n_jobs, self.progress)
        training = Labelled.of("X", self._graphs(X), y)
        warm = check_flag("warm_start", self.warm_start) and hasattr(self, "_model")
        classes = self.classes_ if warm else np.unique(training.y)
        if warm and self.standardize and len(np.unique(training.y)) < len(classes):
            raise ValueError("warm_start needs graphs of every class, to standardise the head by")
        if len(classes) < 2:
            raise ValueError(f"y must have at least 2 classes, but has {len(classes)} class")
        seed = self._model.seed if warm else check_random_state(self.random_state).randint(2**31)

        validation = None
        if validation_data:
            name, (held_X, held_y) = "validation_data", validation_data
            validation = Labelled.of(name, self._graphs(held_X, name), held_y)
        if self.early_stopping and not validation:
            fraction = check_real("validation_fraction", self.validation_fraction, 0.001, 0.9)
            training, validation = training.split(fraction, seed)
        model = self._continued_model() if warm else self._new_model(training.graphs, classes, seed)
        weights = training.class_weights(classes, self.class_weight)
        data = [*model.inputs.encode(training.graphs), *training.targets(classes, weights)]
        held = None
        if validation:
            held = [*model.inputs.encode(validation.graphs), *validation.targets(classes, weights)]

        records: list[list[float]] = []
        try:
            model.train(runner, settings, data, held, records)
        except (KeyboardInterrupt, ValueError, MemoryError):
            if records and model.calibrate(runner, settings, data):
                self._adopt(model, classes, records, validated=held is not None, warm=warm)
            raise
        self._adopt(model, classes, records, validated=held is not None, warm=warm)
        return self

    def predict_proba(self, X: Iterable[Any]) -> NDArray[np.float64]:
        """Return the probability of each of ``classes_`` for each graph."""
        return self._outputs(X)[0]

    def predict(self, X: Iterable[Any]) -> NDArray[Any]:
        """Return the likeliest class of each graph."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])

    def transform(self, X: Iterable[Any]) -> NDArray[np.float64]:
        """Return what the head reads: the distances to WGDL's keys, or else the pooled nodes."""
        return self._outputs(X)[1]

    def fit_transform(self, X: Iterable[Any], y: ArrayLike, **keywords: Any) -> NDArray[np.float64]:
        """Return ``fit(X, y).transform(X)``."""
        graphs = self._graphs(X)
        return self.fit(graphs, y, **keywords).transform(graphs)

    @property
    def n_epochs_(self) -> int:
        check_is_fitted(self)
        return self._model.epochs

    def _graphs(self, X: Iterable[Any], name: str = "X") -> list[Graph]:
        """Convert as the command line did for this model, unless that has been done."""
        done = isinstance(X, list | Dataset) and all(isinstance(item, Graph) for item in X)
        return graph_list(name, X, self.progress, Options(**{} if done else self._reading))

    def _outputs(self, X: Iterable[Any]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        check_is_fitted(self)
        return self._model.predict(Runner.of(self.n_jobs, self.progress), self._graphs(X))

    def _training_settings(self) -> dict[str, Any]:
        norm, stopping = self.max_gradient_norm, check_flag("early_stopping", self.early_stopping)
        return {
            "Epochs": check_integer("epochs", self.epochs, 0, 10**7),
            "BatchSize": check_integer("batch_size", self.batch_size, 1, 10**9),
            "Rate": check_positive("learning_rate", self.learning_rate),
            "WeightDecay": check_real("weight_decay", self.weight_decay, 0),
            "Cosine": check_choice("schedule", self.schedule, ["cosine", "constant"]) == "cosine",
            "MaxNorm": 0 if norm is None else check_positive("max_gradient_norm", norm),
            "Patience": check_integer("patience", self.patience, 1, 10**7) if stopping else 0,
        }

    def _design(self, inputs: Inputs, n_classes: int) -> dict[str, Any]:
        sizes = self.hidden_sizes
        if np.ndim(sizes) != 1 or not 1 <= len(sizes) <= 100:
            raise ValueError(f"hidden_sizes must be a sequence of 1 to 100 widths, not {sizes!r}")
        scaled = check_flag("scale_adjacency", self.scale_adjacency)
        return {
            "Inputs": inputs.width,
            "Labels": inputs.one_hot_width,
            "Classes": n_classes,
            "Widths": [check_integer("each of hidden_sizes", n, 1, MAX_WIDTH) for n in sizes],
            "HeadWidth": check_integer("head_size", self.head_size, 1, MAX_WIDTH),
            "GIN": self._is_gin,
            "Slope": _SLOPES[check_choice("activation", self.activation, _SLOPES)],
            "AdjacencyScale": 1 / (1 + inputs.mean_degree) if scaled else 1.0,
            "Standardise": check_flag("standardize", self.standardize),
        }

    def _new_model(self, graphs: list[Graph], classes: NDArray[Any], seed: int) -> Model:
        inputs = Inputs.learn(graphs, check_choice("node_input", self.node_input, NODE_INPUTS))
        return Model.blank(self._design(inputs, len(classes)), inputs, seed)

    def _continued_model(self) -> Model:
        """Copy the fitted model, with the current value of each parameter that changes no shape."""
        old = self._model
        model = Model.blank(self._design(old.inputs, len(self.classes_)), old.inputs, old.seed)
        shapes = [{name: array.shape for name, array in m.arrays.items()} for m in (old, model)]
        if shapes[0] != shapes[1]:
            raise ValueError("warm_start cannot continue: the sizes in the network have changed")
        model.epochs, model.steps = old.epochs, old.steps
        model.arrays = {name: array.copy() for name, array in old.arrays.items()}
        return model

    def _adopt(
        self,
        model: Model,
        classes: NDArray[Any],
        records: list[list[float]],
        *,
        validated: bool,
        warm: bool,
    ) -> None:
        columns = dict(zip(RECORD, np.reshape(records, (-1, len(RECORD))).T, strict=True))
        if not validated:
            del columns["validation_loss"], columns["validation_accuracy"]
        if not model.design.get("Dictionary", {}).get("Beta"):
            del columns["wd_ratio"]
        parts = [self.history_, columns] if warm else [columns]
        history = {
            name: np.concatenate([part.get(name, part["loss"] * np.nan) for part in parts])
            for name in RECORD
            if any(name in part for part in parts)
        }
        self._model, self.classes_, self.history_ = model, classes, history
