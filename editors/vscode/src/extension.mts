// Starts `unleak server`, and starts it again when another program would be chosen.

import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

import { locate } from "./locate.mts";

/** The part of the Python extension's interface that names the chosen environment. */
interface Python {
  environments: {
    getActiveEnvironmentPath(resource?: vscode.Uri): { path: string };
    onDidChangeActiveEnvironmentPath: vscode.Event<unknown>;
  };
}

let client: LanguageClient | undefined;
/** Restarts take turns. */
let latest = Promise.resolve();

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const log = vscode.window.createOutputChannel("unleak", { log: true });
  let python: Python | undefined;
  const restart = (): Promise<void> => (latest = latest.then(stop).then(() => start(log, python)));
  const askPython = async (): Promise<void> => {
    // That extension runs the workspace's interpreters.
    if (python === undefined && vscode.workspace.isTrusted) {
      python = await vscode.extensions
        .getExtension<Python>("ms-python.python")
        ?.activate()
        .then(undefined, () => undefined);
      if (python !== undefined) {
        context.subscriptions.push(python.environments.onDidChangeActiveEnvironmentPath(restart));
      }
    }
  };
  context.subscriptions.push(
    log,
    vscode.commands.registerCommand("unleak.restart", restart),
    vscode.workspace.onDidChangeWorkspaceFolders(restart),
    vscode.workspace.onDidGrantWorkspaceTrust(() => askPython().then(restart)),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("unleak") && restart()),
  );
  await askPython();
  await restart();
}

export function deactivate(): Promise<void> {
  return latest.then(stop);
}

async function stop(): Promise<void> {
  // A server that has crashed cannot be stopped, and need not be.
  await client?.dispose().catch(() => undefined);
  client = undefined;
}

async function start(log: vscode.LogOutputChannel, python: Python | undefined): Promise<void> {
  const settings = vscode.workspace.getConfiguration("unleak");
  const folders = vscode.workspace.workspaceFolders ?? [];
  const found = locate({
    setting: settings.get("path", ""),
    folders: folders.map((folder) => folder.uri.fsPath),
    interpreter: python?.environments.getActiveEnvironmentPath(folders[0]?.uri).path,
    env: process.env,
    trusted: vscode.workspace.isTrusted,
  });
  if ("failure" in found) {
    void complain(log, found.failure);
    return;
  }
  const args = ["server", ...settings.get<string[]>("arguments", [])];
  log.info(`Starting ${found.program} ${args.join(" ")}`);
  client = new LanguageClient(
    "unleak",
    { command: found.program, args, options: { env: found.env } },
    {
      documentSelector: ["file", "untitled", "vscode-notebook-cell"].map((scheme) => ({ scheme, language: "python" })),
      outputChannel: log,
      // VS Code puts a diagnostic and its chain at the top of the hover.
      initializationOptions: { joinedHover: true },
    },
  );
  await client.start().catch(() => {
    void complain(log, `\`${found.program} ${args.join(" ")}\` did not start. The log has its words.`);
  });
}

async function complain(log: vscode.LogOutputChannel, message: string): Promise<void> {
  log.error(message);
  const choices: Record<string, () => unknown> = {
    "Open Settings": () => vscode.commands.executeCommand("workbench.action.openSettings", "unleak."),
    "Try Again": () => vscode.commands.executeCommand("unleak.restart"),
    "Show Log": () => {
      log.show();
    },
  };
  // A path could otherwise form a link in the message.
  const chosen = await vscode.window.showErrorMessage(message.replaceAll("](", "] ("), ...Object.keys(choices));
  await choices[chosen ?? ""]?.();
}
