"""A small client of the language server, for tests and benchmarks."""

import json
import subprocess
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlparse


class Client:
    def __init__(self, tool: str, folder: Path, process: int | None = None) -> None:
        self.server = subprocess.Popen([tool, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.version = 0
        self.request("initialize", {"rootUri": folder.resolve().as_uri(), "processId": process, "capabilities": {}})

    def write(self, data: bytes) -> None:
        assert self.server.stdin
        self.server.stdin.write(data)
        self.server.stdin.flush()

    def send(self, method: str, params: Any, **more: Any) -> None:
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))

    def receive(self) -> Any:
        assert self.server.stdout
        length = int(self.server.stdout.readline().split(b":")[1])
        self.server.stdout.readline()
        return json.loads(self.server.stdout.read(length))

    def request(self, method: str, params: Any) -> Any:
        self.send(method, params, id=1)
        return self.receive()["result"]

    def open(self, path: Path, text: str | None = None) -> Any:
        """Returns its diagnostics."""
        self.version += 1
        document = {"uri": path.resolve().as_uri(), "version": self.version, "text": text or path.read_text()}
        self.send("textDocument/didOpen", {"textDocument": document})
        return self.receive()["params"]["diagnostics"]

    def actions(self, path: Path, line: int) -> Any:
        return self.request("textDocument/codeAction", action_params(path, line))


def action_params(path: Path, line: int) -> Any:
    place = {"line": line, "character": 0}
    return {"textDocument": {"uri": path.resolve().as_uri()}, "range": {"start": place, "end": place}, "context": {}}


def apply(edit: Any) -> None:
    """To files on disk, which must be ASCII."""
    for uri, changes in edit["changes"].items():
        path = Path(unquote(urlparse(uri).path))
        text = path.read_text() if path.exists() else ""
        lines = text.splitlines(keepends=True)
        for change in reversed(changes):
            ends = (change["range"][end] for end in ("start", "end"))
            start, end = (len("".join(lines[: place["line"]])) + place["character"] for place in ends)
            text = text[:start] + change["newText"] + text[end:]
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
