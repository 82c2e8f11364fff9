"""Hashes, and the small samples that let an anchor recognise its code without holding it."""

import base64
import binascii
import hashlib
import struct
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple
from zlib import crc32

_SAMPLES = 32
_LOOKALIKES = 4


class Sketch(NamedTuple):
    samples: frozenset[int] = frozenset()
    """The lowest codes of the features. Two texts share about as large a part of these as of all their features."""
    lookalikes: frozenset[int] = frozenset()
    """Codes of the names of the most similar symbols that stood beside it. It cannot have become one of those."""

    @classmethod
    def of(cls, features: Iterable[int], lookalikes: Iterable[str] = ()) -> "Sketch":
        return cls(frozenset(sorted(features)[:_SAMPLES]), codes(list(lookalikes)[:_LOOKALIKES]))

    @classmethod
    def parse(cls, fingerprint: str) -> "Sketch":
        """A damaged fingerprint resembles nothing."""
        samples, _, lookalikes = fingerprint.partition(".")
        try:
            return cls(_unpack(samples), _unpack(lookalikes))
        except (binascii.Error, struct.error, ValueError):
            return cls()

    def format(self) -> str:
        return f"{_pack(self.samples)}.{_pack(self.lookalikes)}"

    def likeness(self, features: frozenset[int]) -> float:
        """An estimate of the Jaccard ratio, from 0 to 1."""
        shared = len(self.samples & features)
        if not shared:
            return 0.0
        highest = max(self.samples)
        others = len(features) if len(self.samples) < _SAMPLES else sum(code <= highest for code in features)
        return shared / (len(self.samples) + others - shared)


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def codes(texts: Iterable[str]) -> frozenset[int]:
    return frozenset([crc32(text.encode(errors="replace")) & 0xFFFF for text in texts])


def token_features(tokens: list[str]) -> frozenset[int]:
    """Each word and literal, and each pair of neighbouring tokens."""
    return codes({token for token in tokens if len(token) > 1} | set(map(" ".join, pairwise(tokens))))


def line_features(content: bytes) -> frozenset[int]:
    return frozenset([crc32(line) & 0xFFFF for line in map(bytes.strip, content.splitlines()) if line])


def _pack(numbers: frozenset[int]) -> str:
    return base64.urlsafe_b64encode(struct.pack(f">{len(numbers)}H", *sorted(numbers))).decode().rstrip("=")


def _unpack(text: str) -> frozenset[int]:
    packed = base64.urlsafe_b64decode(text + "==")
    return frozenset(struct.unpack(f">{len(packed) // 2}H", packed))
