"""What scikit-learn must be told about estimators that take graphs."""

from __future__ import annotations

from inspect import cleandoc
from typing import Any, ClassVar

from sklearn.base import BaseEstimator
from sklearn.utils import Tags

from ._checks import check_format

_FORMAT = 1


class GraphEstimator(BaseEstimator):
    """Takes lists of graphs, and pickles with the version of its format.

    A subclass's docstring may say ``{shared}`` for the parameters that its base describes.
    """

    _shared_doc = ""
    # An attribute that is mostly a cache, and its class, which has `state` and `restored`.
    _rebuilt: ClassVar[tuple[str, Any] | None] = None

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        if cls.__doc__:
            cls.__doc__ = cleandoc(cls.__doc__).replace("{shared}", cleandoc(cls._shared_doc))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        return tags

    # The format's number stands in for scikit-learn's warning about its own version.
    def __getstate__(self) -> dict[str, Any]:
        state = {"format": _FORMAT, **vars(self)}
        if self._rebuilt and (fitted := state.pop(self._rebuilt[0], None)):
            state["fitted"] = fitted.state()
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_format(self, state, _FORMAT)
        self.__dict__.update({k: v for k, v in state.items() if k not in ("format", "fitted")})
        if self._rebuilt and "fitted" in state:
            name, kind = self._rebuilt
            setattr(self, name, kind.restored(state["fitted"]))
