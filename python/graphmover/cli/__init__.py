"""The ``graphmover`` command."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Sequence

from ._arguments import parser

__all__ = ["main"]


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status. A failure is one line on stderr."""
    arguments = parser().parse_args(argv)
    try:
        from . import _commands  # Only now, so that --help need not wait for scikit-learn.

        getattr(_commands, arguments.command)(arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        print("graphmover: interrupted", file=sys.stderr)
        return 130
    except BrokenPipeError:  # As after `| head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (ValueError, TypeError, OSError, MemoryError, ImportError) as error:
        print("graphmover: error:", *_with_flags(str(error)).split(), file=sys.stderr)
        return 1
    return 0


def _with_flags(message: str) -> str:
    """Turn advice about Python's parameters into the flags that set them."""
    message = re.sub(r"as_graphs\(graphs, (\w+=)[^)]*\)", r"\1", message)
    names = r"\b(smiles|node_label|edge_label)="
    return re.sub(names, lambda name: f"--{name[1].replace('_', '-')} ", message)
