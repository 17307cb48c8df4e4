"""The Hugging Face hub's file protocol on loopback: a hub that redirects large files to a second server."""

import hashlib
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

NAME = "toys/marian"
LARGE = 300_000  # bytes from which a file has a SHA-256 and lives on the second server


def checksum(data):
    if len(data) >= LARGE:
        return hashlib.sha256(data).hexdigest()
    return hashlib.sha1(b"blob %d\0" % len(data) + data).hexdigest()


@dataclass
class Call:
    server: str
    method: str
    file: str
    range: str | None
    authorization: str | None


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def reply(self, status, length=0, **headers):
        self.send_response(status)
        for name, value in (headers | {"Content_Length": length}).items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()

    def do_GET(self):
        hub, role = self.server.hub, self.server.role
        repository, _, rest = self.path[1:].partition("/resolve/")
        revision, file = map(unquote, rest.split("/"))
        hub.calls.append(Call(role, self.command, file, self.headers["Range"], self.headers["Authorization"]))
        commit = hub.refs.get(revision, revision)
        if hub.refusal:
            return self.reply(hub.refusal[0], X_Error_Code=hub.refusal[1])
        if repository == "old-name":
            return self.reply(307, Location=f"/{NAME}/resolve/{rest}")
        if repository != NAME:
            return self.reply(401, X_Error_Code="RepoNotFound")
        if commit not in hub.commits:
            return self.reply(404, X_Error_Code="RevisionNotFound")
        data = hub.commits[commit].get(file)
        if data is None:
            return self.reply(404, X_Error_Code="EntryNotFound", X_Repo_Commit=commit)
        tag, told = f'"{checksum(data)}"', {"X_Repo_Commit": commit}
        if role == "hub" and len(data) >= LARGE:
            told |= {"Location": hub.files_url + self.path, "X_Linked_Etag": tag, "X_Linked_Size": len(data)}
            return self.reply(302, **told | hub.headers)
        return self.send_file(data, told | {"ETag": f"W/{tag}"} | hub.headers if role == "hub" else {})

    do_HEAD = do_GET

    def send_file(self, data, headers):
        hub = self.server.hub
        start = int(self.headers["Range"][6:-1]) if self.headers["Range"] and hub.resumes else 0
        if start:
            headers["Content_Range"] = f"bytes {start}-{len(data) - 1}/{len(data)}"
        self.reply(206 if start else 200, len(data) - start, **headers)
        if self.command == "GET":
            self.wfile.write(hub.spoil(data, start) if len(data) >= LARGE else data[start:])


class MockHub:
    """Serves `files` as NAME. A test may replace any attribute to make it misbehave."""

    def __init__(self, files):
        self.commits, self.refs, self.calls = {}, {}, []
        self.headers = {}  # override those of the hub's replies
        self.refusal = None  # (status, error code) for every request
        self.resumes = True
        self.spoil = lambda data, start: data[start:]  # what is sent of a large file
        self.publish(files)
        self._servers = [self._serve(role) for role in ("hub", "files")]
        self.url, self.files_url = (f"http://127.0.0.1:{server.server_port}" for server in self._servers)

    def _serve(self, role):
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.hub, server.role = self, role
        server.handle_error = lambda *_: None  # clients hang up on purpose
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        return server

    def publish(self, files, revision="main"):
        commit = hashlib.sha1(b"%d" % len(self.commits)).hexdigest()
        self.commits[commit], self.refs[revision] = files, commit
        return commit

    def fetched(self):
        return {call.file for call in self.calls if call.method == "GET"}

    def close(self):
        for server in self._servers:
            server.shutdown()
            server.server_close()
