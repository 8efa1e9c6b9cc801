"""Writes api.md from the docstrings: python docs/write_api.py"""

from __future__ import annotations

import inspect
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import graphmover as gm
from graphmover.evaluation import Evaluation
from graphmover.measures import Features, Match, Pattern

_RESULTS = Evaluation, Features, Match, Pattern
_SECTION = re.compile(r"^(\w+)\n-{3,}\n", re.MULTILINE)


def public_objects() -> Iterator[tuple[str, Any]]:
    for name in sorted(gm.__all__, key=str.lower):
        if inspect.ismodule(item := getattr(gm, name)):
            yield from ((f"{name}.{inner}", getattr(item, inner)) for inner in item.__all__)
        else:
            yield name, item
    yield from ((kind.__name__, kind) for kind in _RESULTS)


def signature(name: str, item: Any) -> str:
    listed = inspect.signature(item).parameters.values()
    bare = [p.replace(annotation=p.empty) for p in listed if p.name != "self"]
    return f"`{name}{inspect.Signature(bare)}`".replace("<class 'numpy.float64'>", "np.float64")


def one_line(text: str) -> str:
    return " ".join(text.replace("``", "`").split())


def describe(item: Any, said: set[str]) -> Iterator[str]:
    """Yield paragraphs. An entry that many classes share is spelled out the first time."""
    summary, *sections = _SECTION.split(inspect.getdoc(item) or "")
    yield from map(one_line, summary.strip().split("\n\n"))
    for title, body in zip(sections[::2], sections[1::2], strict=True):
        if title == "Examples":
            yield f"```pycon\n{body.strip()}\n```"
            continue
        lines, repeated = [], []
        for entry in re.split(r"\n(?=\S)", body.strip()):
            head, _, text = entry.partition("\n")
            names, _, kind = head.partition(" : ")
            if text and entry in said:
                repeated.append(f"`{names}`")
            else:
                details = f" ({kind})" * bool(kind) + f": {one_line(text)}" * bool(text)
                lines.append(f"- `{names}`{details}")
            said.add(entry)
        lines += [f"- As above: {', '.join(repeated)}"] * bool(repeated)
        yield f"{title}:\n\n" + "\n".join(lines)


def methods(kind: type) -> Iterator[tuple[str, Any]]:
    for name, member in inspect.getmembers(kind, inspect.isroutine):
        own = (getattr(member, "__module__", "") or "").startswith("graphmover")
        if own and not name.startswith("_") and inspect.getdoc(member):
            yield name, member


def reference() -> str:
    parts = ["# API reference", "`make docs` writes this page from the docstrings."]
    said: set[str] = set()
    owners: dict[str | None, str] = {}
    for name, item in public_objects():
        parts += [
            f"## {name}",
            *[signature(name, item)] * (item not in _RESULTS),
            *describe(item, said),
        ]
        shared: dict[str, list[str]] = {}
        for method, member in methods(item) if inspect.isclass(item) else ():
            if (owner := owners.setdefault(inspect.getdoc(member), name)) == name:
                parts += [
                    f"### {name}.{method}",
                    signature(method, member),
                    *describe(member, said),
                ]
            else:
                shared.setdefault(owner, []).append(f"`{method}`")
        parts += [f"As for [{o}](#{o.lower()}): {', '.join(names)}." for o, names in shared.items()]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    Path(__file__).with_name("api.md").write_text(reference(), encoding="utf-8")
