"""Whose a connection within this machine is. Linux tells that (see `man 7 sock_diag`)."""

import socket
import struct
import sys
from ipaddress import ip_address

_NETLINK_SOCK_DIAG, _SOCK_DIAG_BY_FAMILY, _NLM_F_REQUEST = 4, 20, 1
_TCP_ESTABLISHED = 1
_ANY = 0xFFFFFFFF

_HEADER = struct.Struct("=IHHII")  # nlmsghdr
_ANSWER = struct.Struct("=xB2x48x12xI4x")  # the state and the user, of an inet_diag_msg

Endpoint = tuple[str, int]


def user_of(client: Endpoint, server: Endpoint) -> int | None:
    """The id of the user whose socket is the client's end. None if the system does not say."""
    if sys.platform != "linux":
        return None
    source, destination = ip_address(client[0]), ip_address(server[0])
    family = socket.AF_INET if source.version == 4 else socket.AF_INET6
    request = (  # an inet_diag_req_v2
        struct.pack("=BBxxI", family, socket.IPPROTO_TCP, _ANY)
        + struct.pack("!HH16s16s", client[1], server[1], source.packed, destination.packed)
        + struct.pack("=III", 0, _ANY, _ANY)
    )
    header = _HEADER.pack(_HEADER.size + len(request), _SOCK_DIAG_BY_FAMILY, _NLM_F_REQUEST, 0, 0)
    try:
        with socket.socket(socket.AF_NETLINK, socket.SOCK_DGRAM, _NETLINK_SOCK_DIAG) as kernel:
            kernel.settimeout(1)
            kernel.send(header + request)
            reply = kernel.recv(8192)
    except OSError:
        return None
    if _HEADER.unpack_from(reply)[1] != _SOCK_DIAG_BY_FAMILY:
        return None
    state, user = _ANSWER.unpack_from(reply, _HEADER.size)
    # A socket that its program has closed is given as root's.
    return user if state == _TCP_ESTABLISHED else None


def is_told() -> bool:
    """Whether this system says whose a connection is, found by trying one."""
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        socket.create_connection(server.getsockname()) as client,
    ):
        return user_of(client.getsockname(), server.getsockname()) is not None
