"""A component's state as bytes: msgpack, with a format version and a checksum. Never pickle."""

import struct
from zlib import crc32

import srsly

from ..about import FORMAT_VERSION
from ..errors import PipelineError
from ..models.values import State

FORMAT_1 = "format 1"  # the one key of a state that `legacy` reads

_MAGIC = b"spacy_icd10\n"
_HEADER = struct.Struct(f"<{len(_MAGIC)}sII")


def pack(state: State | None) -> bytes:
    payload: bytes = srsly.msgpack_dumps(state)
    return _HEADER.pack(_MAGIC, FORMAT_VERSION, crc32(payload)) + payload


def unpack(data: bytes, name: str) -> State | None:
    """The state of the component `name`. None if it was saved untrained."""
    damaged = PipelineError(f"The saved component {name} is damaged. Copy or install the pipeline again.")
    if len(data) < _HEADER.size or not data.startswith(_MAGIC):
        raise damaged
    _, version, checksum = _HEADER.unpack_from(data)
    if version > FORMAT_VERSION:
        raise PipelineError(
            f"{name} was saved in format {version}, and this release reads up to {FORMAT_VERSION}. "
            "Upgrade en_icd10."
        )
    payload = memoryview(data)[_HEADER.size :]
    if crc32(payload) != checksum:
        raise damaged
    state: State | None = srsly.msgpack_loads(payload)
    return {FORMAT_1: state} if version == 1 and state is not None else state
