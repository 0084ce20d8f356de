"""Starts each command afresh, reports its end, and ends everything when infer goes away.

Standard input is a socket to infer. A request is a letter and a serial number. One to run a command carries two
descriptors: a channel, which brings the command and takes back its status, and the pipe for its output.
"""

import _signal  # type: ignore[import-not-found]  # `signal` would bring in enum, which doubles the start-up time
import _socket
import marshal
import os
import select
import sys

from . import processes

MARK = "INFER_COMMAND_ID"
CANNOT_RUN = 126
SHELL_FOLDERS = ("/opt/homebrew/bin", "/usr/local/bin", "/usr/bin", "/bin", "/run/current-system/sw/bin")
PLAIN = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 _-./,:=+@"
# Those that also exist as programs on some system, and behave otherwise there.
BUILT_IN = " . alias bg cd command echo fc fg getopts hash jobs kill printf pwd read test time type ulimit umask wait "


class Supervisor:
    def __init__(self) -> None:
        self.control = _socket.socket(fileno=0)
        self.nothing = os.open(os.devnull, os.O_RDONLY)
        self.leaders: dict[int, int] = {}  # the shell of each serial number, while it or its offspring may live
        self.channels: dict[int, int] = {}  # by the process id of a running shell
        self.shell = ""

    def serve(self) -> None:
        woken, wake = os.pipe()
        os.set_blocking(wake, False)
        _signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
        _signal.signal(_signal.SIGCHLD, lambda *_: None)
        _signal.signal(_signal.SIGINT, _signal.SIG_IGN)
        self.control.send(b"\0")
        while True:
            ready = select.select([0, woken], [], [])[0]
            if woken in ready:
                os.read(woken, 4096)
                self.reap()
            if 0 in ready and not self.obey():
                return

    def obey(self) -> bool:
        request, attached, _, _ = self.control.recvmsg(5, _socket.CMSG_SPACE(8))
        serial = int.from_bytes(request[1:])
        if attached:
            self.run(serial, *memoryview(attached[0][2]).cast("i"))
        elif serial in self.leaders:
            processes.end_tree(self.leaders[serial], f"{MARK}={os.getpid()}.{serial}")
        return bool(request)

    def run(self, serial: int, channel: int, output: int) -> None:
        os.set_inheritable(channel, False)
        os.set_inheritable(output, False)
        try:
            command, env = receive(channel)
            self.shell = self.shell or find_shell(env.get("PATH", ""))
            env[MARK] = f"{os.getpid()}.{serial}"
            pid = self.spawn_plain(os.fsdecode(command), env, output) or self.spawn(
                self.shell, [os.path.basename(self.shell), "-c", command], env, output
            )
        except (OSError, ValueError, EOFError) as error:
            tell(output, f"The command could not start: {error}")
            tell(channel, f"{CANNOT_RUN} 1")
        else:
            self.leaders[serial] = pid
            self.channels[pid] = channel
            os.close(output)

    def spawn_plain(self, command: str, env: dict[str, str], output: int) -> int:
        """As make does, run a line of plain words without a shell, which halves its cost. 0 if it needs one."""
        words = command.split()
        if not words or f" {words[0]} " in BUILT_IN or "=" in words[0] or command.strip(PLAIN):
            return 0
        if any(name.startswith(("BASH_ENV", "BASH_FUNC_")) for name in env):
            return 0
        try:
            return self.spawn(find_program(words[0], env.get("PATH", "")), words, env, output)
        except OSError:
            return 0  # the shell runs a script without #!, and words the error for anything else

    def spawn(self, program: str, words: list[str], env: dict[str, str], output: int) -> int:
        return os.posix_spawn(
            program,
            words,
            env,
            file_actions=[(os.POSIX_SPAWN_DUP2, *pair) for pair in ((self.nothing, 0), (output, 1), (output, 2))],
            setpgroup=0,  # our session has no terminal already, and a Python built for an old glibc lacks `setsid`
            setsigdef=(_signal.SIGINT, _signal.SIGPIPE, _signal.SIGXFSZ),
        )

    def reap(self) -> None:
        ended, inhabited = {}, True
        try:
            while (child := os.waitpid(-1, os.WNOHANG))[0]:
                ended[child[0]] = os.waitstatus_to_exitcode(child[1])
        except ChildProcessError:
            inhabited = sys.platform != "linux"  # elsewhere orphans are not handed to us
        for pid in ended.keys() & self.channels.keys():
            status = ended[pid] if ended[pid] >= 0 else 128 - ended[pid]
            tell(self.channels.pop(pid), f"{status} {inhabited:d}")
        if not inhabited:
            self.leaders.clear()


def receive(descriptor: int):  # type: ignore[no-untyped-def]  # naming Any would cost the import of typing
    size, data = int.from_bytes(os.read(descriptor, 4)), b""
    while len(data) < size and (more := os.read(descriptor, size - len(data))):
        data += more
    return marshal.loads(data)


def tell(descriptor: int, text: str) -> None:
    """A last word, for a listener who may have left."""
    try:
        os.write(descriptor, text.encode(errors="replace"))
    except OSError:
        pass
    finally:
        os.close(descriptor)


def find_program(name: str, path: str) -> str:
    candidates = [name] if "/" in name else [f"{folder or '.'}/{name}" for folder in path.split(":")]
    return next((program for program in candidates if os.access(program, os.X_OK)), "")


def find_shell(path: str) -> str:
    """The system's folders come first, since a command may have put a `bash` into one of the project's."""
    candidates = [f"{folder}/bash" for folder in (*SHELL_FOLDERS, *path.split(":")) if os.path.isabs(folder)]
    return next((shell for shell in candidates if os.access(shell, os.X_OK)), "/bin/sh")


def fork_undertaker() -> None:
    """Returns in the child. The parent stays outside the sandbox, to end the commands should one kill the child."""
    if supervisor := os.fork():
        os.closerange(0, 3)
        os.waitpid(supervisor, 0)
        processes.end_all([])
        os._exit(0)


def main() -> None:
    os.closerange(3, 4096)  # what infer itself inherited would be a way round the boundary
    workspace, confinement = receive(0)
    if sys.platform == "linux":
        from . import linux

        if os.getpid() != 1:  # the first process of a namespace cannot be killed from within, and takes all with it
            linux.adopt_orphans()
            fork_undertaker()
        if confinement:
            linux.confine(**confinement)
        linux.adopt_orphans()
        linux.refuse_debuggers()
    os.chdir(workspace)
    supervisor = Supervisor()
    try:
        supervisor.serve()
    finally:
        if supervisor.leaders:
            processes.end_all(list(supervisor.leaders.values()))
    os._exit(0)
