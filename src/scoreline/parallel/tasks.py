"""Batches of tasks, run so that their warnings and errors can be replayed in another process."""

import pickle
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any, Protocol

lazy import cloudpickle

from scoreline.utils.messages import ScorelineError, capture_warnings, log_warning

type Batch[T] = Sequence[Callable[[], T]]


@dataclass(frozen=True)
class BatchResult[T]:
    """The values and warnings of a batch's tasks, up to its first error."""

    values: list[T]
    warnings: list[str]
    error: ScorelineError | None = None

    def unwrap_values(self) -> list[T]:
        """Log the warnings, then raise the error or return the values."""
        for message in self.warnings:
            log_warning(message)
        if self.error:
            raise self.error
        return self.values


class Backend(Protocol):
    """Workers in other processes."""

    worker_count: int

    def submit_batch[T](self, batch: Batch[T]) -> Future[BatchResult[T]]:
        """Serialize `batch` and queue it for a worker."""

    def close(self) -> None:
        """Cancel the remaining batches and release the workers."""


def run_batch[T](batch: Batch[T]) -> BatchResult[T]:
    """Run the tasks in order, capturing their warnings and the first `ScorelineError`."""
    values = []
    with capture_warnings() as warnings:
        try:
            for task in batch:
                values.append(task())
        except ScorelineError as error:
            return BatchResult(values, warnings, error)
    return BatchResult(values, warnings)


def serialize_batch(batch: Batch[object]) -> bytes:
    """Pickle `batch`, storing shared objects once and code from a script or notebook by value."""
    try:
        return cloudpickle.dumps(batch)
    except (pickle.PicklingError, TypeError) as error:
        raise ScorelineError(f"A model cannot be sent to another process: {error}.") from None


def run_serialized_batch(payload: bytes) -> BatchResult[Any]:
    """Run the output of `serialize_batch`."""
    return run_batch(pickle.loads(payload))
