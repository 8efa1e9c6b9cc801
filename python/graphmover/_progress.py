"""A progress bar that quick work never sees."""

from __future__ import annotations

import time
from typing import Any

from tqdm import tqdm

_DELAY_SECONDS = 1.0


class ProgressBar:
    """Appears on stderr once the work has lasted a second."""

    def __init__(self, title: str, unit: str, *, enabled: bool) -> None:
        self._title, self._unit, self._enabled = title, unit, enabled
        self._start = time.monotonic()
        self._bar: tqdm[Any] | None = None

    @property
    def due(self) -> bool:
        return self._enabled and time.monotonic() - self._start >= _DELAY_SECONDS

    def update(self, done: int, total: int | None, status: str = "") -> None:
        """Show the state of the work. Without a total, only the time is shown."""
        if self._bar is None:
            if not self.due:
                return
            self._bar = tqdm(
                desc=self._title,
                initial=done,
                total=total or None,
                unit=self._unit,
                unit_scale=(total or done) >= 10_000,
                miniters=0,
                bar_format=None if total or done else "{desc}: {elapsed}",
            )
        self._bar.total = total or None
        self._bar.set_postfix_str(status, refresh=False)
        self._bar.update(done - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
