"""Workers on a Dask cluster."""

import logging
from concurrent.futures import CancelledError, Future
from importlib.metadata import version

lazy import dask
lazy import distributed

from scoreline.parallel.tasks import Batch, BatchResult, run_serialized_batch, serialize_batch
from scoreline.utils.messages import ScorelineError
from scoreline.utils.validation import build_argument_error

CONNECT_TIMEOUT_SECONDS = 10  # for the scheduler to respond, and again for it to have a worker
EXPECTED_ADDRESS = "the address of a running Dask scheduler, such as tcp://host:8786"


class DaskBackend:
    """A `Backend` of the workers of the Dask scheduler at `address`."""

    def __init__(self, address: str) -> None:
        self._address, self._client = address, _connect_client(address)
        # Dask cancels a task when its future is garbage-collected.
        self._dask_futures: set[distributed.Future] = set()
        try:
            self._validate_workers()
            self.worker_count: int = sum(self._client.nthreads().values())
        except BaseException:
            self.close()
            raise

    def submit_batch[T](self, batch: Batch[T]) -> Future[BatchResult[T]]:
        """Serialize `batch` and send it to the scheduler."""
        future: Future[BatchResult[T]] = Future()

        def forward_result(dask_future: distributed.Future) -> None:
            try:
                future.set_result(dask_future.result())
            except CancelledError, distributed.KilledWorker:
                message = f"The cluster at {self._address} lost its scheduler or its workers."
                future.set_exception(ScorelineError(message))
            except BaseException as error:
                future.set_exception(error)
            self._dask_futures.discard(dask_future)

        payload = serialize_batch(batch)
        # Each batch goes to one worker once, so scattering it first would save nothing.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
            dask_future = self._client.submit(run_serialized_batch, payload, pure=False)
        self._dask_futures.add(dask_future)
        dask_future.add_done_callback(forward_result)
        return future

    def close(self) -> None:
        """Disconnect. The scheduler drops the remaining tasks, and the cluster keeps running."""
        logger = logging.getLogger("distributed.client")  # it logs a traceback on reconnecting
        was_disabled, logger.disabled = logger.disabled, True
        try:
            self._client.close()
        finally:
            logger.disabled = was_disabled

    def _validate_workers(self) -> None:
        try:
            self._client.wait_for_workers(1, CONNECT_TIMEOUT_SECONDS)
        except TimeoutError:
            raise ScorelineError(f"The Dask scheduler at {self._address} has no workers.") from None
        local_version = version("scoreline")
        worker_versions = self._client.run(version, "scoreline", on_error="return")
        for worker_address, worker_version in worker_versions.items():
            if worker_version != local_version:
                raise ScorelineError(
                    f"The worker {worker_address} does not have Scoreline {local_version}. "
                    "Install it there."
                )


def _connect_client(address: str) -> distributed.Client:
    try:
        from distributed import Client
    except ImportError:
        raise ScorelineError(
            '`scheduler` requires Dask. In Scoreline\'s directory, run: pip install ".[dask]"'
        ) from None
    if not isinstance(address, str) or not address.strip():
        raise build_argument_error("scheduler", EXPECTED_ADDRESS, address)
    try:
        return Client(address, timeout=CONNECT_TIMEOUT_SECONDS, set_as_default=False)
    except OSError, ValueError, RuntimeError, TypeError:
        raise ScorelineError(
            f"No Dask scheduler responds at {address}. `scheduler` must be {EXPECTED_ADDRESS}."
        ) from None
