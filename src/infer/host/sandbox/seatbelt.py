"""The boundary as a profile for macOS's sandbox-exec. Of the rules that match, the last one wins."""

from infer.host.sandbox.boundary import HIDDEN, READ, WRITE, Boundary
from infer.host.sandbox.launch import Launch

BASE = """(version 1)
(deny default)
(allow process-exec process-fork pseudo-tty ipc-posix-sem ipc-posix-shm user-preference-read)
(allow signal process-info* (target same-sandbox))
(allow sysctl-read)
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
(allow mach-lookup
  (global-name "com.apple.system.opendirectoryd.libinfo")
  (global-name "com.apple.system.opendirectoryd.membership")
  (global-name "com.apple.bsd.dirhelper"))"""
DEVICES = """(allow file-write-data file-ioctl
  (literal "/dev/null") (literal "/dev/zero") (literal "/dev/ptmx") (subpath "/dev/fd") (regex #"^/dev/ttys[0-9]+$"))
(allow file-read-metadata)"""
NETWORK = """(allow network-bind network-inbound (local ip "*:*"))
(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))
(allow system-socket)
(allow mach-lookup
  (global-name "com.apple.SystemConfiguration.configd")
  (global-name "com.apple.SystemConfiguration.DNSConfiguration")
  (global-name "com.apple.trustd.agent"))"""
RULES = {
    WRITE: "(allow file-read* file-write* (subpath {0}))\n(deny file-write-unlink (literal {0}))",
    READ: "(allow file-read* (subpath {0}))\n(deny file-write* (subpath {0}))",
    HIDDEN: "(deny file-read* file-write* (subpath {0}))",
}


def launch(boundary: Boundary, network: bool) -> Launch:
    return Launch(["/usr/bin/sandbox-exec", "-p", profile(boundary, network)], {})


def profile(boundary: Boundary, network: bool) -> str:
    zones = [RULES[access].format(_quoted(path)) for path, access in boundary.zones.items()]
    return "\n".join([BASE, *zones, DEVICES, *([NETWORK] if network else [])])


def _quoted(path: str) -> str:
    return '"' + path.replace("\\", "\\\\").replace('"', '\\"') + '"'
