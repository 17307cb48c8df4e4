"""A mirror of Mozilla's list of models on loopback, in the form that Mozilla's db/updater.py writes."""

import gzip
import hashlib
import json
import threading
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

from marian_file import unpacked

LIST = "db/models.json"
KEYS = {"model": "model", "vocab": "vocab", "srcvocab": "srcVocab", "trgvocab": "trgVocab"}


@cache
def files_in(folder):
    """By the catalogue's key: the file unpacked, and gzipped."""
    kinds = {path.name.partition(".")[0]: path for path in folder.iterdir()}
    contents = {key: unpacked(kinds[kind]) for kind, key in KEYS.items() if kind in kinds}
    return {key: (content, gzip.compress(content, 1)) for key, content in contents.items()}


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        mirror, path = self.server.mirror, unquote(self.path[1:])
        mirror.calls.append((path, self.headers["Range"]))
        mirror.authorizations.add(self.headers["Authorization"])
        data = mirror.files.get(path, json.dumps(mirror.listing).encode() if path == LIST else None)
        if mirror.status or data is None:
            return self.send_error(mirror.status or 404)
        start = int(self.headers["Range"][6:-1]) if self.headers["Range"] else 0
        if start >= len(data):
            return self.send_error(416)
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(data) - start))
        self.end_headers()
        return self.wfile.write(data[start : mirror.cut_at if "/model." in path else None])


class MockCatalogue:
    """A test may replace any attribute to make it misbehave."""

    def __init__(self):
        self.files, self.calls, self.authorizations = {}, [], set()
        self.status = None  # of every reply
        self.cut_at = None  # the byte of a model at which the connection drops
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.mirror = self
        self._server.handle_error = lambda *_: None  # clients hang up on purpose
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        base = f"http://127.0.0.1:{self._server.server_port}"
        self.url = f"{base}/{LIST}"
        self.listing = {"generated": "2026-01-01T00:00:00Z", "baseUrl": base, "models": {}}

    def publish(self, pair, folder, architecture="tiny", status="Release"):
        """Lists the folder's model under `pair`, whatever it translates. Gives the entry's files."""
        entries = self.listing["models"].setdefault(pair, [])
        source, target = pair.split("-")
        place = f"models/{pair}/{architecture} {len(entries)}/exported"
        files = {"lexicalShortlist": {"path": f"{place}/lex.50.50.{source}{target}.s2t.bin.gz"}}
        for key, (content, packed) in files_in(folder).items():
            ending = "intgemm.alphas.bin" if key == "model" else "spm"
            files[key] = {"path": f"{place}/{key.lower()}.{source}{target}.{ending}.gz"}
            self.files[files[key]["path"]] = packed
            if key == "model":
                digest = hashlib.sha256(content).hexdigest()
                files[key] |= {"uncompressedSize": len(content), "uncompressedHash": digest}
        languages = {"sourceLanguage": source, "targetLanguage": target}
        entries.append({"architecture": architecture, "releaseStatus": status, "files": files} | languages)
        return files

    def fetched(self):
        return [path for path, _ in self.calls]

    def close(self):
        self._server.shutdown()
        self._server.server_close()
