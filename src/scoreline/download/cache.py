"""Downloaded files. Each has a hidden metadata file beside it, which directory readers skip."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import msgspec

from scoreline.utils.files import open_atomic
from scoreline.utils.messages import ScorelineError

METADATA_SUFFIX = ".fetched"


class CacheMetadata(msgspec.Struct, frozen=True):
    """A file's state when it was downloaded. Each `name` is a key on disk, and must not change."""

    publisher: str = msgspec.field(name="publisher")
    url: str = msgspec.field(name="address")
    conditional_headers: dict[str, str] = msgspec.field(name="conditions")
    validated_at: float = msgspec.field(name="checked")
    """The Unix time at which the server last confirmed the content."""
    digest: str = msgspec.field(name="digest")
    result_count: int = msgspec.field(name="matches")
    fixture_count: int = msgspec.field(name="fixtures")
    last_date: str | None = msgspec.field(name="last_date")


@dataclass(frozen=True)
class CachedFile:
    """The local copy of a published file. It may not exist yet."""

    path: Path

    def read_digest(self) -> str | None:
        """Return the digest of the current content, or None if the file does not exist."""
        try:
            return compute_digest(self.path.read_bytes())
        except FileNotFoundError:
            return None
        except OSError as error:
            raise ScorelineError(f"cannot be read: {error.strerror}.") from None

    def read_metadata(self) -> CacheMetadata | None:
        """Return the metadata, or None if it is missing or corrupt."""
        return _read_metadata(self._get_hidden_path(METADATA_SUFFIX))

    def write_metadata(self, metadata: CacheMetadata) -> None:
        content = msgspec.json.format(msgspec.json.encode(metadata), indent=1)
        _write_atomically(self._get_hidden_path(METADATA_SUFFIX), content)

    def write_content(self, content: bytes, metadata: CacheMetadata) -> None:
        """Write the file, then its metadata. The next fetch repairs an interruption in between."""
        create_directory(self.path.parent)
        _write_atomically(self.path, content)
        self.write_metadata(metadata)

    def create_backup(self) -> Path:
        """Copy the file to a hidden file beside it, and return that path."""
        content = self.path.read_bytes()
        backup_path = self._get_hidden_path(f".{compute_digest(content)[:8]}.bak")
        _write_atomically(backup_path, content)
        return backup_path

    def _get_hidden_path(self, suffix: str) -> Path:
        return self.path.with_name(f".{self.path.name}{suffix}")


def compute_digest(content: bytes) -> str:
    """Return the SHA-256 digest of `content` in hexadecimal."""
    return hashlib.sha256(content).hexdigest()


def find_publishers(directory: Path) -> set[str]:
    """Return the publishers of the downloads that are still in `directory` or its children."""
    return {
        metadata.publisher
        for pattern in (f".*{METADATA_SUFFIX}", f"*/.*{METADATA_SUFFIX}")
        for path in directory.glob(pattern)
        if (path.parent / path.stem[1:]).is_file() and (metadata := _read_metadata(path))
    }


def create_directory(directory: Path) -> None:
    """Create `directory` and its parents, unless it exists."""
    try:
        directory.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ScorelineError(f"Cannot create directory {directory}: {error.strerror}.") from None


def _read_metadata(path: Path) -> CacheMetadata | None:
    """Treat corrupt metadata as missing, which protects its file like one that the user wrote."""
    try:
        return msgspec.json.decode(path.read_bytes(), type=CacheMetadata)
    except OSError, ValueError, msgspec.DecodeError:
        return None


def _write_atomically(path: Path, content: bytes) -> None:
    with open_atomic(path) as file:
        file.write(content)
