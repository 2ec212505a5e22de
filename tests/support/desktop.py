"""A session bus of the test's own, with a notification server on it that keeps what it is sent."""

import subprocess
import tempfile
import threading
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from jeepney import HeaderFields, MessageType, new_method_return
from jeepney.bus_messages import message_bus
from jeepney.io.blocking import open_dbus_connection

# No service folders, so the bus starts nothing that is installed on the machine.
_BUS = """<busconfig><type>session</type><listen>unix:path={}/bus</listen>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
</busconfig>"""
_ANSWERS = {
    "GetServerInformation": ("ssss", ("test", "test", "1", "1.2")),
    "GetCapabilities": ("as", (["body", "body-markup", "sound"],)),
    "Notify": ("u", (1,)),
}


class Banner(NamedTuple):
    title: str
    body: str
    hints: dict


@contextmanager
def session_bus():
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:  # a socket's path must be short
        config = Path(folder, "bus.conf")
        config.write_text(_BUS.format(folder))
        command = ["dbus-daemon", f"--config-file={config}", "--nofork", "--print-address"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as daemon:
            try:
                yield daemon.stdout.readline().strip()
            finally:
                daemon.terminate()


class Desktop:
    """Follows the Desktop Notifications Specification, 1.2."""

    def __init__(self, address):
        self.banners = []
        self.answering = threading.Event()
        self.answering.set()
        self._closing = False
        self._connection = open_dbus_connection(address)
        self._connection.send_and_get_reply(message_bus.RequestName("org.freedesktop.Notifications"))
        self._thread = threading.Thread(target=self._serve)
        self._thread.start()

    def _serve(self):
        while not self._closing:
            with suppress(TimeoutError):
                call = self._connection.receive(timeout=0.05)
                member = call.header.fields.get(HeaderFields.member)
                if call.header.message_type == MessageType.method_call and member in _ANSWERS:
                    self.answering.wait()
                    if member == "Notify":
                        self.banners.append(Banner(call.body[3], call.body[4], call.body[6]))
                    self._connection.send(new_method_return(call, *_ANSWERS[member]))

    def close(self):
        self._closing = True
        self.answering.set()
        self._thread.join()
        self._connection.close()


@contextmanager
def desktop_for(home, monkeypatch):
    with session_bus() as address:
        home.env["DBUS_SESSION_BUS_ADDRESS"] = address
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", address)
        desktop = Desktop(address)
        try:
            yield desktop
        finally:
            desktop.close()
