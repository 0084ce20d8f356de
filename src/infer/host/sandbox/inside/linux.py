"""What the supervisor asks of the Linux kernel, for itself and so for every command."""

import _socket
import ctypes
import os
import struct

CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
WRITE_FILE, READ_FILE, REFER, TRUNCATE, RESOLVE_UNIX = (1 << bit for bit in (1, 2, 13, 14, 16))
CHANGE_FOLDER = sum(1 << bit for bit in range(4, 13)) | REFER
SCOPE_SOCKETS_AND_SIGNALS = 3
# The versions of Landlock that learned to stop truncation, signals and abstract sockets, and sockets with a path.
WITH_TRUNCATE, WITH_SCOPES, WITH_SOCKETS = 3, 6, 9
SET_DUMPABLE, SET_NAME, SET_SECCOMP, SET_SUBREAPER, NO_NEW_PRIVILEGES = 4, 15, 22, 36, 38
NEW_USER_AND_NETWORK = 0x10000000 | 0x40000000
SET_INTERFACE_FLAGS, INTERFACE_UP = 0x8914, 1
CAPABILITIES_V3 = 0x20080522

libc = ctypes.CDLL(None, use_errno=True)


def adopt_orphans() -> None:
    call("prctl", SET_SUBREAPER, 1, 0, 0, 0)
    call("prctl", SET_NAME, b"infer-sandbox", 0, 0, 0)  # out of the way of `pkill python`


def refuse_debuggers() -> None:
    call("prctl", SET_DUMPABLE, 0, 0, 0, 0)


def confine(rules: dict[str, list[str]] | None, network: bool) -> None:
    """Without rules the files are bubblewrap's business, and Landlock only cuts off the host's sockets."""
    version = libc.syscall(CREATE_RULESET, None, ctypes.c_long(0), ctypes.c_long(1))
    call("prctl", NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    if rules is None:
        if version >= WITH_SOCKETS:
            _restrict(version, REFER, [("/", REFER)])  # any rule on files forbids moving them, unless this is granted
        elif version >= WITH_SCOPES:
            _restrict(version, 0, [])
        return
    if version < WITH_TRUNCATE:
        raise SystemExit("it needs Linux 6.2 or newer, with Landlock switched on")
    from . import seccomp

    families = [_socket.AF_NETLINK, *([_socket.AF_UNIX] if version >= WITH_SOCKETS else [])]
    if network or _has_own_network():
        families += [_socket.AF_INET, _socket.AF_INET6]
    call("capset", struct.pack("Ii", CAPABILITIES_V3, 0), bytes(24))
    reading, writing = READ_FILE, WRITE_FILE | TRUNCATE | CHANGE_FOLDER
    grants = [(path, reading) for path in rules["read"]] + [(path, writing) for path in rules["write"]]
    _restrict(version, reading | writing, grants)
    program = seccomp.program(families)
    buffer = ctypes.create_string_buffer(program)
    call("prctl", SET_SECCOMP, 2, struct.pack("HP", len(program) // 8, ctypes.addressof(buffer)), 0, 0)


def call(function: str, *arguments: int | bytes) -> int:
    result: int = getattr(libc, function)(*(ctypes.c_long(a) if isinstance(a, int) else a for a in arguments))
    if result < 0:
        raise OSError(ctypes.get_errno(), f"{function}: {os.strerror(ctypes.get_errno())}")
    return result


def _restrict(version: int, handled: int, grants: list[tuple[str, int]]) -> None:
    handled |= RESOLVE_UNIX if version >= WITH_SOCKETS else 0
    attributes = struct.pack("QQQ", handled, 0, SCOPE_SOCKETS_AND_SIGNALS if version >= WITH_SCOPES else 0)
    ruleset = call("syscall", CREATE_RULESET, attributes, len(attributes), 0)
    for path, rights in grants:
        try:
            target = os.open(path, os.O_PATH | os.O_NOFOLLOW)
        except OSError:
            continue
        fitting = rights if os.path.isdir(target) else rights & ~CHANGE_FOLDER
        call("syscall", ADD_RULE, ruleset, 1, struct.pack("=Qi", fitting, target), 0)
        os.close(target)
    call("syscall", RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def _has_own_network() -> bool:
    """Move to a network with nothing but a loopback. A child tries first, since a half-made move cannot be undone."""
    if (child := os.fork()) == 0:
        try:
            _leave_network()
            os._exit(0)
        finally:
            os._exit(1)
    if os.waitpid(child, 0)[1]:
        return False
    _leave_network()
    return True


def _leave_network() -> None:
    user, group = os.getuid(), os.getgid()
    call("unshare", NEW_USER_AND_NETWORK)
    for name, text in (("setgroups", "deny"), ("uid_map", f"{user} {user} 1"), ("gid_map", f"{group} {group} 1")):
        with open(f"/proc/self/{name}", "wb") as file:
            file.write(text.encode())
    handle = _socket.socket(_socket.AF_INET, _socket.SOCK_DGRAM)
    call("ioctl", handle.fileno(), SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", INTERFACE_UP))
    handle.close()
