// What the report view and the forecast view share on the extension's side.
import { randomUUID } from "node:crypto";
import * as path from "node:path";
import * as vscode from "vscode";
import type { Place } from "./report/messages";

/** A panel with an empty page: nothing from a plan or a trace is ever part of its markup. */
export function createPage(
  extensionUri: vscode.Uri,
  name: "report" | "forecast",
  column = vscode.ViewColumn.Beside,
): vscode.WebviewPanel {
  const assets = vscode.Uri.joinPath(extensionUri, "dist");
  const panel = vscode.window.createWebviewPanel(`planbound.${name}`, "Planbound", column, {
    enableScripts: true,
    enableForms: false,
    retainContextWhenHidden: true,
    localResourceRoots: [assets],
  });
  const icon = (theme: string) => vscode.Uri.joinPath(extensionUri, "icons", `file-${theme}.svg`);
  panel.iconPath = { light: icon("light"), dark: icon("dark") };
  const asset = (file: string) => panel.webview.asWebviewUri(vscode.Uri.joinPath(assets, file)).toString();
  const nonce = randomUUID();
  panel.webview.html = `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; base-uri 'none'; form-action 'none'; style-src 'nonce-${nonce}'; script-src 'nonce-${nonce}'">
<title>Planbound ${name}</title>
<link rel="stylesheet" nonce="${nonce}" href="${asset(`${name}.css`)}">
</head>
<body><script nonce="${nonce}" src="${asset(`${name}.js`)}"></script></body>
</html>`;
  return panel;
}

/** Opens a line beside the panel. */
export async function openPlace(place: Place, plan: vscode.Uri, panel: vscode.WebviewPanel | undefined): Promise<void> {
  const uri = place.path && path.isAbsolute(place.path) ? vscode.Uri.file(place.path) : plan;
  const start = new vscode.Position(Math.max(place.line - 1, 0), 0);
  const otherGroup = vscode.window.tabGroups.all.find(({ viewColumn }) => viewColumn !== panel?.viewColumn);
  // Unlike showTextDocument, this also opens files too large to be sent to extensions.
  await vscode.commands.executeCommand("vscode.open", uri, {
    selection: new vscode.Range(start, start),
    viewColumn: otherGroup?.viewColumn ?? vscode.ViewColumn.Beside,
  });
}
