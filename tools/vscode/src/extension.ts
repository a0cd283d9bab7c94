import { execFile } from "node:child_process";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

let client: LanguageClient | undefined;

async function explainMissingProgram(command: string): Promise<void> {
  const choice = await vscode.window.showErrorMessage(
    `Cannot run "${command}". Install texmigrate, or set "texmigrate.path" to where it is.`,
    "Open Settings",
  );
  if (choice) {
    await vscode.commands.executeCommand("workbench.action.openSettings", "texmigrate.path");
  }
}

async function restart(): Promise<void> {
  await deactivate();
  const command = vscode.workspace.getConfiguration("texmigrate").get("path", "texmigrate");
  try {
    await promisify(execFile)(command, ["--version"]);
  } catch {
    void explainMissingProgram(command);
    return;
  }
  const documentSelector = ["cuda-cpp", "cpp", "c"].map((language) => ({ scheme: "file", language }));
  client = new LanguageClient("texmigrate", { command, args: ["lsp"] }, { documentSelector });
  await client.start();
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
  await client?.stop();
  client = undefined;
}
