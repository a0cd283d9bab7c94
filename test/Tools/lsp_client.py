"""A small client of the language server, for tests and benchmarks."""

import json
import subprocess
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlparse

ACTIONS = {"textDocument": {"codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}}}}}


class Client:
    def __init__(self, tool: str, folder: Path, process: int | None = None, capabilities: Any = ACTIONS) -> None:
        self.server = subprocess.Popen([tool, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.version = 0
        self.passed: list[Any] = []  # What the server sent while an answer was awaited.
        params = {"rootUri": folder.absolute().as_uri(), "processId": process, "capabilities": capabilities}
        self.offers = self.request("initialize", params)["capabilities"]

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
        while "method" in (message := self.receive()):
            self.passed.append(message)
        return message["result"]

    def open(self, path: Path, text: str | None = None) -> Any:
        """Returns its diagnostics."""
        self.version += 1
        document = {"uri": path.absolute().as_uri(), "version": self.version, "text": text or path.read_text()}
        self.send("textDocument/didOpen", {"textDocument": document})
        while (message := self.receive())["params"].get("uri") != document["uri"]:
            self.passed.append(message)
        return message["params"]["diagnostics"]

    def actions(self, path: Path, line: int) -> Any:
        return self.request("textDocument/codeAction", action_params(path, line))

    def take(self, action: Any) -> None:
        apply(action["edit"])
        if "command" in action:
            self.request("workspace/executeCommand", action["command"])


def action_params(path: Path, line: int) -> Any:
    place = {"line": line, "character": 0}
    return {"textDocument": {"uri": path.absolute().as_uri()}, "range": {"start": place, "end": place}, "context": {}}


def apply(edit: Any) -> None:
    """To files on disk, which must be ASCII."""
    for uri, changes in edit["changes"].items():
        path = Path(unquote(urlparse(uri).path))
        text = path.read_text()
        lines = text.splitlines(keepends=True)
        for change in reversed(changes):
            ends = (change["range"][end] for end in ("start", "end"))
            start, end = (len("".join(lines[: place["line"]])) + place["character"] for place in ends)
            text = text[:start] + change["newText"] + text[end:]
        path.write_text(text)
