"""A system-call filter that allows only some families of socket. Landlock alone would let UDP through."""

import _socket
import os
import struct

MACHINES = {"x86_64": (0xC000003E, 41, 53), "aarch64": (0xC00000B7, 198, 199)}  # audit id, socket, socketpair
IO_URING_SETUP, FIRST_X32_CALL = 425, 0x40000000  # both lead to sockets by another way
LOAD, AND, IF_EQUAL, IF_AT_LEAST, RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
NUMBER, MACHINE, FIRST_ARGUMENT, SECOND_ARGUMENT = 0, 4, 16, 24
ALLOW, REFUSE = 0x7FFF0000, 0x00050000 | 97  # EAFNOSUPPORT, which programs know how to report


def program(families: list[int]) -> bytes:
    if os.uname().machine not in MACHINES:
        raise SystemExit(f"it cannot close the network on {os.uname().machine}")
    machine, socket, socketpair = MACHINES[os.uname().machine]
    allow, refuse = _step(RETURN, ALLOW), _step(RETURN, REFUSE)
    by_family = b"".join(_when(IF_EQUAL, family, allow) for family in families)
    # One of a datagram pair can be aimed at any path. Unix sockets take SOCK_RAW for SOCK_DGRAM.
    aimable = () if _socket.AF_UNIX in families else (_socket.SOCK_DGRAM, _socket.SOCK_RAW)
    by_kind = _step(AND, 0xF) + b"".join(_when(IF_EQUAL, kind, refuse) for kind in aimable)
    native = (
        _step(LOAD, NUMBER)
        + _when(IF_AT_LEAST, FIRST_X32_CALL, refuse)
        + _when(IF_EQUAL, IO_URING_SETUP, refuse)
        + _when(IF_EQUAL, socket, _step(LOAD, FIRST_ARGUMENT) + by_family + refuse)
        + _when(IF_EQUAL, socketpair, _step(LOAD, SECOND_ARGUMENT) + by_kind + allow)
        + allow
    )
    return _step(LOAD, MACHINE) + _when(IF_EQUAL, machine, native) + refuse


def _step(code: int, value: int, otherwise_skip: int = 0) -> bytes:
    return struct.pack("HBBI", code, 0, otherwise_skip, value)


def _when(test: int, value: int, steps: bytes) -> bytes:
    return _step(test, value, len(steps) // 8) + steps
