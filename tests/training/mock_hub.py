"""A Hugging Face hub on loopback, with what a download asks of one."""

import hashlib
import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

_ROUTE = re.compile(r"(?:/api/models)?/([^/]+/[^/]+)(?:/(revision|tree|resolve)/([^/]+)/?(.*))?")


def _digest(content):
    return hashlib.sha1(content).hexdigest()


class _Handler(BaseHTTPRequestHandler):
    def _reply(self):
        repo, action, revision, name = _ROUTE.fullmatch(unquote(urlsplit(self.path).path)).groups()
        revisions = self.server.repos.get(repo)
        if not revisions or (revision or "main") not in revisions:
            return 404, b"{}", {"X-Error-Code": "RevisionNotFound" if revisions else "RepoNotFound"}
        commit, files = revisions[revision or "main"]
        if action == "resolve" and name in self.server.withheld:
            return 403, b"{}", {}
        if action == "resolve":
            return 200, files[name], {"X-Repo-Commit": commit, "ETag": f'"{_digest(files[name])}"'}
        tree = [{"type": "file", "path": path, "size": len(data), "oid": _digest(data)} for path, data in files.items()]
        return 200, json.dumps(tree if action == "tree" else {"id": repo, "sha": commit}).encode(), {}

    def do_GET(self):
        self.server.requests.append(self.path)
        status, content, headers = self._reply()
        self.send_response(status)
        for key, value in {"Content-Length": len(content), **headers}.items():
            self.send_header(key, str(value))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(content)

    def do_HEAD(self):
        self.do_GET()

    def log_message(self, *_):
        pass


class MockHub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.repos, self.requests, self.withheld = {}, [], set()
        self.url = f"http://127.0.0.1:{self.server_port}"

    def upload(self, repo, folder, revision="main"):
        files = {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*") if file.is_file()}
        commit = _digest(b"".join(files.values()))
        self.repos.setdefault(repo, {}).update(dict.fromkeys([revision, commit], (commit, files)))


@contextmanager
def serving():
    with MockHub() as hub:
        threading.Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
        yield hub
        hub.shutdown()
