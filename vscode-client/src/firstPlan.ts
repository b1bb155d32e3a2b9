import * as path from "node:path";
import * as vscode from "vscode";
import { withoutLinks } from "./plainText";
import type { InitResult } from "./protocol";
import type { Server } from "./server";
import { count } from "./wording";

/** `planbound init` for one of the workspace's folders. */
export async function writeFirstPlan(server: Server): Promise<void> {
  const folders = vscode.workspace.workspaceFolders ?? [];
  if (folders.length === 0) {
    throw new Error("Open your project's folder first: the plan is written from the agent runs recorded there.");
  }
  const folder = folders.length === 1 ? folders[0] : await vscode.window.showWorkspaceFolderPick();
  if (!folder) {
    return;
  }
  const result = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Notification, title: "Reading this project's recorded runs" },
    () => server.request("planbound/init", { folder: folder.uri.toString() }),
  );
  await vscode.window.showTextDocument(vscode.Uri.file(result.path), { preview: false });
  if (result.notes.length > 0) {
    void vscode.window.showWarningMessage(
      withoutLinks(`About ${path.basename(result.path)}: ${result.notes.join("; ")}.`),
    );
  }
  void offerToTurnOn(result);
}

async function offerToTurnOn(result: InitResult): Promise<void> {
  const commands: Record<string, string> = { "Turn It On": "planbound.install", "Observe First": "planbound.observe" };
  const choice = await vscode.window.showInformationMessage(withoutLinks(outcome(result)), ...Object.keys(commands));
  const command = commands[choice ?? ""];
  if (command) {
    await vscode.commands.executeCommand(command, vscode.Uri.file(result.path).toString());
  }
}

function outcome(result: InitResult): string {
  const name = path.basename(result.path);
  if (!result.created) {
    return `${name} already exists, and was left as it is.`;
  }
  return result.runs > 0
    ? `Wrote ${name} from ${count(result.runs, "recorded run")}. Read it, and then turn it on.`
    : `Found no recorded runs of this project, so ${name} is a starter plan.`;
}
