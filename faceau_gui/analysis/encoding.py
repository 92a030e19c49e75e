"""Running the encoder beside tracking, with a thread for each face and no idle core."""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from faceau_gui.analysis.pretrained import Pretrained
from faceau_gui.learning.signals import Encoder

Crops = NDArray[np.uint8]


class Batch:
    """Faces that the pool will encode, unless their features are wanted before it gets to them."""

    def __init__(self, pool: ThreadPoolExecutor, encoder: Future[Encoder], crops: Crops) -> None:
        self._encoder, self._waiting = encoder, [crops]
        self._grids: NDArray[np.float32] | None = None
        self._future = pool.submit(self._encode)

    def grids(self) -> NDArray[np.float32]:
        if self._grids is None:
            self._grids = self._encode() if self._future.cancel() else self._future.result()
        return self._grids

    def _encode(self) -> NDArray[np.float32]:
        return self._encoder.result().encode(self._waiting.pop())


Embed = Callable[[Crops], list[Batch]]
"""Starts on some crops in other threads. The results, joined, have a row for each crop."""


@contextmanager
def encoding(models: Pretrained) -> Iterator[Embed]:
    """One core is left to the thread that tracks, which goes on while the encoder loads."""
    allowed = os.environ.get("OMP_NUM_THREADS", "")
    threads = (allowed.isdecimal() and int(allowed)) or max(1, (os.cpu_count() or 1) - 1)
    pool = ThreadPoolExecutor(threads, "encoder")

    @cache
    def loading() -> Future[Encoder]:
        models.fetch_encoder()  # in this thread, where Ctrl+C can stop a download
        return pool.submit(lambda: models.encoder)

    def embed(crops: Crops) -> list[Batch]:
        encoder = loading()
        size = encoder.result().batch if encoder.done() else 1
        return [Batch(pool, encoder, crops[n : n + size]) for n in range(0, len(crops), size)]

    try:
        with _no_idle_threads():
            yield embed
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _no_idle_threads() -> Iterator[None]:
    """Those of BLAS and OpenCV would spin between small calls, on the encoder's cores."""
    with threadpool_limits(1, "blas"), ExitStack() as undo:
        # OpenCV's must not change while another thread uses it, so the window sets its own.
        if threading.current_thread() is threading.main_thread():
            undo.callback(cv2.setNumThreads, cv2.getNumThreads())
            cv2.setNumThreads(1)
        yield
