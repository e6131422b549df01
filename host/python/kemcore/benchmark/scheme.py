"""What the benchmark needs of a scheme, and the checked operations that follow from that."""

import abc
import contextlib
import ctypes
from collections.abc import Iterator

from kemcore.benchmark.timing import LIBC, WORD, Column, Plan, Steps, does, perform, succeeds
from kemcore.errors import KemcoreError
from kemcore.library import Key

MOST_ROWS, MOST_BYTES = 50, 4_000_000

# The names of keygen, send and receive. Without the first, that is not timed.
Verbs = tuple[str | None, str, str]


class Keys:
    """Room for keys in whichever form a scheme keeps them: bytes, objects or a slot's handle."""

    def __init__(self, scheme: "Scheme", rows: int = 1) -> None:
        self.public, self.private = (
            Column(scheme.public_bytes, rows),
            Column(scheme.private_bytes, rows),
        )
        self.object, self.sending, self.receiving, self.peer = (
            Column(WORD, rows) for _ in range(4)
        )
        self.handle = Column(ctypes.sizeof(Key), rows)


class Scheme(abc.ABC):
    """A KEM. A signature scheme fits too: it sends a signature, and has no secret to compare."""

    name: str
    on: str  # whose implementation
    optimised = False
    verbs: Verbs = ("keygen", "encaps", "decaps")
    public_bytes = private_bytes = message_bytes = secret_bytes = 0

    @property
    def partner(self) -> "Scheme":
        """Takes the other side when a result is checked."""
        return self

    @abc.abstractmethod
    def keygen(self, keys: Keys) -> Steps: ...

    @abc.abstractmethod
    def send(self, keys: Keys, message: Column, secret: Column) -> Steps: ...

    @abc.abstractmethod
    def receive(self, keys: Keys, message: Column, secret: Column) -> Steps: ...

    def prepare(self, keys: Keys) -> Steps:
        """What a new key needs before use, which is not timed."""
        return []

    def release(self, keys: Keys) -> Steps:
        return []

    def placed(self, keys: Keys) -> contextlib.AbstractContextManager[None]:
        """Keeps the key on a device meanwhile, where the scheme uses it there."""
        return contextlib.nullcontext()

    def sizes(self, keys: Keys) -> dict[str, int]:
        return {
            "public_bytes": self.public_bytes,
            "private_bytes": self.private_bytes,
            "message_bytes": self.message_bytes,
        }

    @contextlib.contextmanager
    def one_key(self) -> Iterator[Keys]:
        keys = Keys(self)
        perform(self.keygen(keys) + self.prepare(keys))
        try:
            with self.placed(keys):
                yield keys
        except BaseException:
            with contextlib.suppress(KemcoreError):  # which would hide the first failure
                perform(self.release(keys))
            raise
        perform(self.release(keys))

    def round_trip(self, key: Keys) -> Steps:
        message, secret = Column(self.message_bytes), Column(self.secret_bytes)
        return self.send(key, message, secret) + self.receive(key, message, secret)

    def plans(self, key: Keys) -> dict[str, Plan]:
        rows = max(
            1,
            min(
                MOST_ROWS,
                MOST_BYTES // (self.public_bytes + self.private_bytes + self.message_bytes),
            ),
        )
        fresh, message, other = Keys(self, rows), Column(self.message_bytes, rows), self.partner
        sent, received = Column(self.secret_bytes, rows), Column(self.secret_bytes, rows)
        # The wipe keeps one round's secret from passing for the next's.
        compare = [
            succeeds(LIBC.memcmp, sent, received, self.secret_bytes),
            does(LIBC.memset, received, 0, self.secret_bytes),
        ]
        round_trip = other.send(fresh, message, sent) + other.receive(fresh, message, received)
        plans = [
            Plan(
                [],
                self.keygen(fresh),
                self.prepare(fresh) + round_trip + compare + self.release(fresh),
                rows,
            ),
            Plan(
                [],
                self.send(key, message, sent),
                other.receive(key, message, received) + compare,
                rows,
            ),
            Plan(
                other.send(key, message, sent), self.receive(key, message, received), compare, rows
            ),
        ]
        return {verb: plan for verb, plan in zip(self.verbs, plans, strict=True) if verb}
