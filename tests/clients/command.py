"""Runs the command as a process."""

import subprocess

from harness import COMMAND, PATIENCE, environment


def arguments(server, *given, target="fr"):
    return [*COMMAND, *map(str, given), "--url", server.url, *(["--target-lang", target] if target else [])]


def run(server, *given, stdin=b"", target="fr"):
    """The exit status, the lines of standard output, and standard error."""
    data = stdin.encode() if isinstance(stdin, str) else stdin
    ended = subprocess.run(
        arguments(server, *given, target=target),
        input=data,
        capture_output=True,
        env=environment(),
        timeout=PATIENCE,
    )
    return ended.returncode, ended.stdout.decode().split("\n")[:-1], ended.stderr.decode()


def forward(daemon, path, body):
    reply = daemon.client.request("POST" if body else "GET", path, content=body)
    return reply.status_code, {}, reply.content
