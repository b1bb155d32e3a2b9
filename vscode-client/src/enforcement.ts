import * as vscode from "vscode";
import { withoutIcons } from "./plainText";
import { PLAN_LANGUAGE } from "./protocol";
import type { Server } from "./server";

/** The plan that a command is about. From the walkthrough or a page, no plan is the active editor. */
export async function choosePlan(server: Server): Promise<vscode.Uri | undefined> {
  const active = vscode.window.activeTextEditor?.document;
  if (active?.languageId === PLAN_LANGUAGE) {
    return active.uri;
  }
  const paths = (await server.request("planbound/files", {})).filter((path) => path.endsWith(".plan"));
  if (paths.length === 0) {
    throw new Error("This workspace has no plan yet. Run Planbound: Write a First Plan from Recorded Runs.");
  }
  const choices = paths.map((path) => ({ label: withoutIcons(vscode.workspace.asRelativePath(path)), path }));
  const choice =
    choices.length === 1 ? choices[0] : await vscode.window.showQuickPick(choices, { title: "Which plan?" });
  if (!choice) {
    return undefined;
  }
  // The server follows the runs of open plans only.
  const uri = vscode.Uri.file(choice.path);
  await showPlan(uri);
  return uri;
}

/** The hook reads the saved file, and the person means what they see. False if it could not be saved. */
export async function saveIfEdited(plan: vscode.Uri): Promise<boolean> {
  const document = vscode.workspace.textDocuments.find(({ uri }) => uri.toString() === plan.toString());
  return document?.isDirty && !document.isUntitled ? document.save() : true;
}

/** Opens the quick fixes for the latest thing that the agent had to ask. */
export async function showFixes(plan: vscode.Uri): Promise<void> {
  const asked = vscode.languages.getDiagnostics(plan).find(({ code }) => code === "agent-asked");
  if (asked) {
    await showPlan(plan, new vscode.Range(asked.range.start, asked.range.start));
    await vscode.commands.executeCommand("editor.action.quickFix");
  }
}

async function showPlan(plan: vscode.Uri, selection?: vscode.Range): Promise<void> {
  const shown = vscode.window.visibleTextEditors.find(({ document }) => document.uri.toString() === plan.toString());
  await vscode.window.showTextDocument(plan, { viewColumn: shown?.viewColumn, selection, preview: false });
}
