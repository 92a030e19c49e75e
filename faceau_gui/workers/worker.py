"""A thread that runs jobs one at a time and hands their results to the main thread."""

import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QThread, Signal

from faceau_gui.progress import Cancelled, Progress

Result = TypeVar("Result")

_STACK_BYTES = 16 * 2**20  # macOS gives a thread 512 KB, too little for BLAS and torch
_REPORT_SECONDS = 0.1


@dataclass
class _Job:
    key: Hashable
    work: Callable[[Progress], Any]
    done: Callable[[Any], object]
    failed: Callable[[Exception], object]
    cancelled: bool = False


class Worker(QThread):
    """A job replaces the waiting one with the same key, so requests never pile up.

    Callbacks and signals arrive on the main thread. A cancelled job calls nothing back.
    """

    progressed = Signal(str, int, int)
    failed = Signal(object)
    idle = Signal()
    _posted = Signal(object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.setStackSize(_STACK_BYTES)
        self._waiting: dict[Hashable, _Job] = {}
        self._unfinished: list[_Job] = []  # main thread only: until the result is delivered
        self._wake = threading.Condition()
        self._stopping = False
        self._reported = ("", 0.0)
        self._posted.connect(self._call)

    def submit(
        self,
        key: Hashable,
        work: Callable[[Progress], Result],
        done: Callable[[Result], object] = lambda result: None,
        failed: Callable[[Exception], object] | None = None,
    ) -> None:
        if self._stopping:
            return
        job = _Job(key, work, done, failed or self.failed.emit)
        with self._wake:
            replaced = self._waiting.get(key)
            self._waiting[key] = job
            self._wake.notify()
        self._unfinished = [other for other in self._unfinished if other is not replaced] + [job]
        self.start()

    def cancel(self, key: Hashable | None = None) -> None:
        """Cancel the jobs with this key, or all of them."""
        for job in self._unfinished:
            job.cancelled |= key is None or job.key == key

    def busy(self, key: Hashable | None = None) -> bool:
        return any(key is None or job.key == key for job in self._unfinished)

    def post(self, call: Callable[[], object]) -> None:
        """From a job: run `call` on the main thread."""
        self._posted.emit(call)

    def interrupt(self) -> None:
        """Ask the thread to end; `wait` for it afterwards."""
        self.cancel()
        with self._wake:
            self._stopping = True
            self._wake.notify()

    def run(self) -> None:
        while True:
            with self._wake:
                self._wake.wait_for(lambda: self._waiting or self._stopping)
                if self._stopping:
                    return
                job = self._waiting.pop(next(iter(self._waiting)))
            self._perform(job)

    def _perform(self, job: _Job) -> None:
        def progress(what: str, done: int, total: int) -> None:
            if job.cancelled:
                raise Cancelled
            now = time.monotonic()
            if what != self._reported[0] or now - self._reported[1] > _REPORT_SECONDS:
                self._reported = what, now
                # Qt's int has 32 bits, and a download is counted in bytes.
                self.progressed.emit(what, 1000 * done // max(total, 1), 1000 if total else 0)

        callback, outcome = job.done, None
        try:
            if not job.cancelled:
                outcome = job.work(progress)
        except Cancelled:
            job.cancelled = True
        except Exception as error:
            callback, outcome = job.failed, error
        except BaseException as error:  # a library's exit or panic must not end the thread
            outcome = RuntimeError(repr(error)).with_traceback(error.__traceback__)
            callback = job.failed
        self.post(lambda: self._finish(job, callback, outcome))

    def _finish(self, job: _Job, callback: Callable[[Any], object], outcome: object) -> None:
        self._unfinished = [other for other in self._unfinished if other is not job]
        try:
            if not job.cancelled:
                callback(outcome)
        finally:
            if not self._unfinished:
                self.idle.emit()

    def _call(self, call: Callable[[], object]) -> None:
        if not self._stopping:
            try:
                call()
            except Exception as error:
                self.failed.emit(error)
