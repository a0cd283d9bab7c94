// Runs the extension against the real server, which TEXMIGRATE names. VS Code itself is
// replaced by stand-ins: its API, and a client that speaks the protocol with the same library.

const assert = require("node:assert/strict");
const { spawn } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { test } = require("node:test");
const { pathToFileURL } = require("node:url");
const esbuild = require("esbuild");
const protocol = require("vscode-languageserver-protocol/node");

function load(programPath, folder) {
  const seen = { errors: [], programPath };
  const vscode = {
    workspace: {
      getConfiguration: () => ({ get: () => seen.programPath }),
      onDidChangeConfiguration: (listener) => void (seen.onChange = listener),
    },
    window: { showErrorMessage: async (message) => void seen.errors.push(message) },
  };
  class LanguageClient {
    constructor(_name, server, options) {
      Object.assign(this, { server, options });
    }
    async start() {
      if (!this.server.command.endsWith("texmigrate")) throw new Error("The server has crashed.");
      Object.assign(seen, { options: this.options, process: spawn(this.server.command, this.server.args) });
      seen.server = protocol.createProtocolConnection(
        new protocol.StreamMessageReader(seen.process.stdout),
        new protocol.StreamMessageWriter(seen.process.stdin),
      );
      seen.server.listen();
      const capabilities = {
        workspace: { workspaceEdit: { documentChanges: true, resourceOperations: ["create"] } },
        textDocument: { codeAction: { codeActionLiteralSupport: { codeActionKind: { valueSet: ["quickfix"] } } } },
      };
      await seen.server.sendRequest("initialize", { processId: process.pid, rootUri: pathToFileURL(folder).href, capabilities });
      this.isRunning = true;
    }
    async stop() {
      if (!this.isRunning) throw new Error("Client is not running and can't be stopped.");
      await seen.server.sendRequest("shutdown");
      await seen.server.sendNotification("exit");
    }
  }
  const source = fs.readFileSync(path.join(__dirname, "../src/extension.ts"), "utf8");
  const { code } = esbuild.transformSync(source, { loader: "ts", format: "cjs" });
  const standIns = { vscode, "vscode-languageclient/node": { LanguageClient } };
  const loaded = { exports: {} };
  new Function("module", "require", code)(loaded, (name) => standIns[name] ?? require(name));
  return { extension: loaded.exports, seen };
}

test("says how to fix a missing program", async () => {
  const { extension, seen } = load("/no/such/texmigrate", os.tmpdir());
  await extension.activate({ subscriptions: [] });
  assert.match(seen.errors[0], /Cannot run "\/no\/such\/texmigrate".*texmigrate\.path/);
  assert.equal(seen.process, undefined);
});

test("starts with a new path after a program that is no server", async () => {
  const { extension, seen } = load("/bin/true", os.tmpdir());
  await extension.activate({ subscriptions: [] });
  assert.match(seen.errors[0], /Cannot run "\/bin\/true"/);
  seen.programPath = process.env.TEXMIGRATE;
  await seen.onChange({ affectsConfiguration: () => true });
  const exited = new Promise((resolve) => seen.process.on("exit", resolve));
  await extension.deactivate();
  assert.equal(await exited, 0);
});

test("starts the server, which offers a quick fix", async (context) => {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "texmigrate-"));
  context.after(() => fs.rmSync(folder, { recursive: true }));
  const { extension, seen } = load(process.env.TEXMIGRATE, folder);
  await extension.activate({ subscriptions: [] });
  assert.ok(seen.options.documentSelector.some((selector) => selector.language === "cuda-cpp"));

  const uri = pathToFileURL(path.join(folder, "unsaved.cu")).href;
  const published = new Promise((resolve) => seen.server.onNotification("textDocument/publishDiagnostics", resolve));
  await seen.server.sendNotification("textDocument/didOpen", { textDocument: { uri, version: 1, text: "texture<float> t;\n" } });
  const [{ code, range }] = (await published).diagnostics;
  assert.equal(code, "reference-declaration");
  const [fix] = await seen.server.sendRequest("textDocument/codeAction", { textDocument: { uri }, range, context: {} });
  assert.equal(fix.title, "Convert 't' to a kernel parameter");
  assert.ok(fix.edit.documentChanges.some((change) => change.kind === "create"));

  const exited = new Promise((resolve) => seen.process.on("exit", resolve));
  await extension.deactivate();
  assert.equal(await exited, 0);
});
