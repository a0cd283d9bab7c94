import { execFile } from "node:child_process";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

let client: LanguageClient | undefined;
/** A client cannot be stopped while it starts, so restarts wait for each other. */
let restarts = Promise.resolve();

async function explainMissingProgram(command: string): Promise<void> {
  const choice = await vscode.window.showErrorMessage(
    `Cannot run "${command}". Install texmigrate, or set "texmigrate.path" to where it is.`,
    "Open Settings",
  );
  if (choice) {
    await vscode.commands.executeCommand("workbench.action.openSettings", "texmigrate.path");
  }
}

async function stop(): Promise<void> {
  const stopping = client;
  client = undefined;
  // It throws if the server has failed, and then there is nothing to stop.
  await stopping?.stop().catch(() => undefined);
}

async function start(): Promise<void> {
  const command = vscode.workspace.getConfiguration("texmigrate").get("path", "texmigrate");
  const documentSelector = ["file", "untitled"].flatMap((scheme) =>
    ["cuda-cpp", "cpp", "c"].map((language) => ({ scheme, language })),
  );
  try {
    await promisify(execFile)(command, ["--version"]);
    client = new LanguageClient("texmigrate", { command, args: ["lsp"] }, { documentSelector });
    await client.start();
  } catch {
    void explainMissingProgram(command);
  }
}

function restart(): Promise<void> {
  restarts = restarts.then(stop).then(start);
  return restarts;
}

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  context.subscriptions.push(
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("texmigrate.path")) {
        await restart();
      }
    }),
  );
  await restart();
}

export async function deactivate(): Promise<void> {
  await restarts.then(stop);
}
