"""What scikit-learn must be told about estimators that take graphs."""

from __future__ import annotations

from inspect import cleandoc
from typing import Any

from sklearn.base import BaseEstimator
from sklearn.utils import Tags

from ._checks import check_format

_FORMAT = 1


class GraphEstimator(BaseEstimator):
    """Takes lists of graphs, and pickles with the version of its format.

    A subclass's docstring may say ``{shared}`` for the parameters that its base describes.
    """

    _shared_doc = ""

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
        return {"format": _FORMAT, **vars(self)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_format(self, state, _FORMAT)
        self.__dict__.update({name: value for name, value in state.items() if name != "format"})
