"""Stores a classifier as a description in plain values, and named float32 arrays."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import check_is_fitted

from .._checks import check_format
from .._estimator import GraphEstimator
from ._model import Model, load_arrays, load_header, save_file

if TYPE_CHECKING:
    from typing_extensions import Self

_FORMAT = 1
_DAMAGE = ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RuntimeError


class Stored(GraphEstimator):
    """Gives a classifier `save` and `load`, and pickles it in the same terms."""

    _model: Model
    classes_: NDArray[Any]
    history_: dict[str, NDArray[np.float64]]
    _reading: Mapping[str, Any] = MappingProxyType({})  # How the command line read its graphs.

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the classifier to one ``.npz`` file, with all that training needs to continue.

        The file is replaced atomically, and ``np.load(path, allow_pickle=False)`` reads it.
        """
        check_is_fitted(self)
        parameters = self.get_params()
        if isinstance(weights := parameters["class_weight"], Mapping):
            parameters["class_weight"] = list(weights.items())  # JSON would make the keys text.
        if isinstance(parameters["random_state"], np.random.RandomState):
            parameters["random_state"] = None  # The seed that it gave is part of the model.
        header = {
            "format": _FORMAT,
            "estimator": type(self).__name__,
            "parameters": parameters,
            "classes": {"values": self.classes_, "dtype": self.classes_.dtype.str},
            "history": self.history_,
            "model": self._model.describe(),
            "reading": dict(self._reading),
        }
        save_file(path, json.dumps(header, default=_plain), self._model.arrays)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a classifier that `save` wrote. Nothing is unpickled."""
        try:
            header = load_header(path)
            self = cls()
            check_format(self, header, _FORMAT)
            if header["estimator"] != cls.__name__:
                raise ValueError(f"it holds a {header['estimator']}")
            self.set_params(**{name: _unplain(name, v) for name, v in header["parameters"].items()})
            self.classes_ = np.array(header["classes"]["values"], header["classes"]["dtype"])
            self.history_ = {name: np.array(v, float) for name, v in header["history"].items()}
            self._model, self._reading = Model.described(header["model"]), dict(header["reading"])
            load_arrays(path, self._model.arrays)
        except _DAMAGE as error:
            cause = error if isinstance(error, ValueError) else "its description is damaged"
            raise ValueError(f"cannot load {path} as a {cls.__name__}: {cause}") from error
        return self

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        if model := state.pop("_model", None):
            state["model"] = model.describe(), model.arrays
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__({name: value for name, value in state.items() if name != "model"})
        if "model" in state:
            description, arrays = state["model"]
            self._model = Model.described(description)
            for name, array in self._model.arrays.items():
                array[...] = arrays[name]


def _plain(value: object) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, range):
        return list(value)
    raise TypeError(f"{value!r} cannot be saved; use plain numbers and strings, or pickle")


def _unplain(name: str, value: Any) -> Any:
    if not isinstance(value, list):
        return value
    return dict(value) if name == "class_weight" else tuple(value)
