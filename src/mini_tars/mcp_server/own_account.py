"""Telling whether a connection on loopback comes from the account that runs this process."""

import ipaddress
from collections.abc import Iterator

import psutil

Address = tuple[str, int]


class OwnAccount:
    """The account that runs this process.

    It looks for a connection's other end among the account's processes, which needs no privilege on
    any system.
    """

    def __init__(self) -> None:
        self._name = psutil.Process().username()
        self._last_client: psutil.Process | None = None

    def has_connection(self, client: Address, server: Address) -> bool:
        """Tell whether a process of this account has the connection from `client` to `server`."""
        ends = (_normalized(client), _normalized(server))
        for process in self._likeliest_first():
            if self._holds(process, ends):
                self._last_client = process
                return True
        return False

    def _likeliest_first(self) -> Iterator[psutil.Process]:
        if self._last_client:
            yield self._last_client
        yield from reversed(list(psutil.process_iter()))

    def _holds(self, process: psutil.Process, ends: tuple[Address, Address]) -> bool:
        try:
            if process.username() != self._name:
                return False
            connections = process.net_connections("tcp")
        except (psutil.Error, OSError):  # it has ended, or is not ours to look at
            return False
        for connection in connections:
            local = connection.laddr
            remote = connection.raddr
            if local and remote and (_normalized(local), _normalized(remote)) == ends:
                return True
        return False


def _normalized(address: Address) -> Address:
    """Return an address in one spelling: a client may reach IPv4 through an IPv6 socket."""
    host = ipaddress.ip_address(address[0])
    if isinstance(host, ipaddress.IPv6Address) and host.ipv4_mapped:
        host = host.ipv4_mapped
    return str(host), address[1]
