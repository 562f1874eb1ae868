"""Running a command as the controlling process of a terminal of its own."""

import fcntl
import os
import re
import select
import struct
import termios

from harness import PATIENCE_S, Process


class Terminal:
    def __init__(self, command, env=None, columns=100, **streams):
        self.master, slave = os.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
        streams = {"stdin": slave, "stdout": slave, "stderr": slave, **streams}
        self.process = Process(command, env={"TERM": "xterm", **(env or {})}, **streams,
                               preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0))
        os.close(slave)
        self.screen = ""
        self.position = 0

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.hang_up()
        self.process.__exit__(*exception)

    def hang_up(self):
        if self.master is not None:
            os.close(self.master)
        self.master = None

    def type(self, keys):
        os.write(self.master, keys.encode())

    def read_more(self):
        assert select.select([self.master], [], [], PATIENCE_S)[0], self.screen
        try:
            text = os.read(self.master, 65536).decode(errors="replace")
        except OSError:
            return False
        self.screen += text
        return True

    def expect(self, pattern):
        """Waits for output that matches, after whatever was last expected."""
        while not (match := re.compile(pattern).search(self.screen, self.position)):
            assert self.read_more(), self.screen
        self.position = match.end()
        return match

    def finish(self):
        while self.read_more():
            pass
        return self.process.wait(PATIENCE_S)
