"""Honest accuracy: repeated, stratified, nested cross-validation."""

from ._evaluate import evaluate
from .result import Evaluation

__all__ = ["Evaluation", "evaluate"]
