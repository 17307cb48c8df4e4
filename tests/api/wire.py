"""Bare sockets, for what a well-behaved client would never do."""

import contextlib
import http.client
import json
import socket
import time

from daemon import PATIENCE


def connect(daemon, receive_buffer=None):
    connection = socket.socket()
    if receive_buffer:
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, receive_buffer)
    connection.settimeout(PATIENCE)
    connection.connect(("127.0.0.1", daemon.port))
    return connection


def head(route, *headers):
    return "\r\n".join([f"POST /v1/{route} HTTP/1.1", "Host: localhost", *headers, "", ""]).encode()


def send(daemon, route, receive_buffer=None, **fields):
    """A connection on which the request has been sent and nothing read."""
    body = json.dumps(fields).encode()
    connection = connect(daemon, receive_buffer)
    connection.sendall(head(route, f"Content-Length: {len(body)}") + body)
    return connection


def reply(connection):
    response = http.client.HTTPResponse(connection)
    response.begin()
    return response


def rest(connection):
    """All that comes until the daemon closes the connection."""
    parts = []
    with connection, contextlib.suppress(ConnectionError):
        while part := connection.recv(1 << 20):
            parts.append(part)
    return b"".join(parts)


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.02)
