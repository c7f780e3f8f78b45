"""Host names. None reaches DNS: each gets an address in 198.18.0.0/15, which turns back into the name when dialed."""

import ipaddress
import socket

from . import control, imports
from .patch import replace_builtins

_FIRST_ADDRESS = ipaddress.IPv4Address("198.18.0.1")

_addresses: dict[str, str] = {}
_names: dict[str, str] = {}

AddressInfo = tuple[socket.AddressFamily, socket.SocketKind, int, str, tuple[str, int]]


def _is_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True


def resolve(host: str | bytes | None) -> str:
    imports.needs_a_life()
    name = host.decode() if isinstance(host, bytes) else host or "localhost"
    name = name.lower().removesuffix(".")
    if name == "localhost":
        return "127.0.0.1"
    if name == control.hostname:
        return control.address
    if _is_address(name):
        return name
    if name not in _addresses:
        _addresses[name] = str(_FIRST_ADDRESS + len(_addresses))
        _names[_addresses[name]] = name
    return _addresses[name]


def name_of(host: str) -> str:
    """Returns a host as the program spelled it."""
    address = resolve(host)
    parsed = ipaddress.ip_address(address)
    if parsed.is_loopback or parsed.is_unspecified:
        return "localhost"
    if address == control.address:
        return control.hostname
    return _names.get(address, address)


def spell(host: str, port: int | str) -> str:
    name = name_of(host)
    return f"[{name}]:{port}" if ":" in name else f"{name}:{port}"


def _getaddrinfo(
    host: str | bytes | None,
    port: str | bytes | int | None,
    family: int = 0,
    type: int = 0,
    proto: int = 0,
    flags: int = 0,
) -> list[AddressInfo]:
    address = resolve(host)
    service = port.decode() if isinstance(port, bytes) else str(port or 0)
    number = int(service) if service.isdigit() else socket.getservbyname(service)
    found_family = socket.AF_INET6 if ":" in address else socket.AF_INET
    return [(found_family, socket.SocketKind(type or socket.SOCK_STREAM), proto, "", (address, number))]


def _host_entry(host: str) -> tuple[str, list[str], list[str]]:
    return name_of(host), [], [resolve(host)]


def install() -> None:
    replace_builtins(
        socket,
        getaddrinfo=_getaddrinfo,
        gethostbyname=resolve,
        gethostbyname_ex=_host_entry,
        gethostbyaddr=_host_entry,
        getnameinfo=lambda address, _: (address[0], str(address[1])),
    )
