"""A closed loop of HTTP clients on loopback. It is lean because it shares the cores with the daemon."""

import json
import re
import selectors
import socket
import time
from dataclasses import dataclass

PATIENCE = 600
KEPT_ENDS = 512


@dataclass
class Exchange:
    request: bytes
    reply: bytearray
    started: float = 0.0
    seconds: float = 0.0
    length: int | None = None  # of the whole reply; 0 for one that comes in chunks

    def complete(self):
        if self.length is None and (head := self.reply.find(b"\r\n\r\n")) >= 0:
            stated = re.search(rb"(?i)content-length: (\d+)", self.reply[:head])
            self.length = head + 4 + int(stated[1]) if stated else 0
        if self.length == 0:
            return self.reply.endswith(b"\r\n0\r\n\r\n")
        return len(self.reply) == self.length

    def json(self):
        head, _, body = bytes(self.reply).partition(b"\r\n\r\n")
        assert head.startswith(b"HTTP/1.1 200"), self.reply[:1000]
        if self.length == 0:
            body = b"".join(body.split(b"\r\n")[1::2])  # JSON holds no bare line ends
        return json.loads(body)


def exchange(route, fields):
    body = json.dumps(fields).encode()
    head = f"POST /v1/{route} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
    return Exchange(head.encode() + body, bytearray())


def drive(port, route, requests, clients=1, keep_chunks=True):
    """Sends each request once, `clients` at a time. Gives the seconds in all, and the exchanges.

    Without `keep_chunks`, a chunked reply is read whole but only its two ends are kept: to hoard gigabytes
    would cost the client more than the daemon takes to write them.
    """
    exchanges = [exchange(route, fields) for fields in requests]
    waiting = iter(exchanges)
    connections = [socket.create_connection(("127.0.0.1", port)) for _ in range(clients)]
    in_hand = {}

    def send_next(connection):
        in_hand.pop(connection, None)
        if following := next(waiting, None):
            in_hand[connection] = following
            following.started = time.perf_counter()
            connection.sendall(following.request)

    with selectors.DefaultSelector() as selector:
        start = time.perf_counter()
        for connection in connections:
            selector.register(connection, selectors.EVENT_READ)
            send_next(connection)
        while in_hand:
            ready = selector.select(PATIENCE)
            assert ready, "the daemon stopped answering"
            for key, _ in ready:
                current, received = in_hand[key.fileobj], key.fileobj.recv(1 << 18)
                assert received, "the daemon closed a connection"
                current.reply += received
                if current.complete():
                    current.seconds = time.perf_counter() - current.started
                    send_next(key.fileobj)
                if current.length == 0 and not keep_chunks:
                    del current.reply[KEPT_ENDS:-KEPT_ENDS]
        seconds = time.perf_counter() - start
    for connection in connections:
        connection.close()
    return seconds, exchanges
