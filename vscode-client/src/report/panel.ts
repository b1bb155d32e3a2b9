import { randomUUID } from "node:crypto";
import * as path from "node:path";
import * as vscode from "vscode";
import { messageOf } from "../plainText";
import type { CheckResult } from "../protocol";
import type { Server } from "../server";
import { fileName } from "../wording";
import { loadReport, type Subject } from "./load";
import type { FromView, Place, ToView } from "./messages";

/** The one report view. It follows its plan's results while it is visible. */
export class ReportPanel {
  private panel: vscode.WebviewPanel | undefined;
  private subject: Subject | undefined;
  private latest: ToView | undefined;
  private isListening = false;
  private isStale = false;
  private loading: vscode.CancellationTokenSource | undefined;
  private readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly server: Server,
  ) {
    this.subscriptions = vscode.Disposable.from(
      server.onResultsChanged((uri) => {
        if (uri.toString() === this.subject?.uri.toString()) {
          this.refresh();
        }
      }),
      server.onStateChanged(() => this.refresh()),
    );
  }

  /** Shows a plan's traces, those of one line (from 0), or a log. `result` is a check that is already under way. */
  show(uri: vscode.Uri, line?: number, result?: Promise<CheckResult | undefined>, log?: string): void {
    const plan = fileName(uri.path);
    this.subject = { uri, line, result, log };
    this.panel ??= this.createPanel();
    this.panel.title = `Report: ${plan}`;
    this.panel.reveal();
    this.post({ kind: "checking", plan });
    this.loading?.cancel();
    this.loading = undefined;
    void this.load(this.subject);
  }

  dispose(): void {
    this.subscriptions.dispose();
    this.panel?.dispose();
  }

  /** One load at a time: edits that come during it cost a single further one. */
  private refresh(): void {
    this.isStale = true;
    if (this.subject && this.panel?.visible && !this.loading) {
      void this.load(this.subject);
    }
  }

  private async load(subject: Subject): Promise<void> {
    const loading = (this.loading = new vscode.CancellationTokenSource());
    this.isStale = false;
    const message = await loadReport(this.server, subject, loading.token).catch((error: unknown): ToView => ({
      kind: "nothing",
      plan: fileName(subject.uri.path),
      message: messageOf(error),
    }));
    if (!loading.token.isCancellationRequested) {
      this.loading = undefined;
      this.post(message);
      this.catchUp();
    }
  }

  private catchUp(): void {
    if (this.isStale) {
      this.refresh();
    }
  }

  private post(message: ToView): void {
    this.latest = message;
    if (this.isListening) {
      void this.panel?.webview.postMessage(message);
    }
  }

  private async receive(message: FromView): Promise<void> {
    if (message.kind === "ready") {
      this.isListening = true;
      if (this.latest) {
        this.post(this.latest);
      }
    } else if (message.kind === "choose" && this.subject) {
      this.subject.chosen = message.run;
      this.refresh();
    } else if (message.kind === "open" && this.subject) {
      await this.open(message, this.subject.uri);
    }
  }

  private async open(place: Place, plan: vscode.Uri): Promise<void> {
    const uri = place.path && path.isAbsolute(place.path) ? vscode.Uri.file(place.path) : plan;
    const start = new vscode.Position(Math.max(place.line - 1, 0), 0);
    const otherGroup = vscode.window.tabGroups.all.find(({ viewColumn }) => viewColumn !== this.panel?.viewColumn);
    // Unlike showTextDocument, this also opens files too large to be sent to extensions.
    await vscode.commands.executeCommand("vscode.open", uri, {
      selection: new vscode.Range(start, start),
      viewColumn: otherGroup?.viewColumn ?? vscode.ViewColumn.Beside,
    });
  }

  private createPanel(): vscode.WebviewPanel {
    const assets = vscode.Uri.joinPath(this.extensionUri, "dist");
    const panel = vscode.window.createWebviewPanel("planbound.report", "Report", vscode.ViewColumn.Beside, {
      enableScripts: true,
      enableForms: false,
      retainContextWhenHidden: true,
      localResourceRoots: [assets],
    });
    const icon = (theme: string) => vscode.Uri.joinPath(this.extensionUri, "icons", `file-${theme}.svg`);
    panel.iconPath = { light: icon("light"), dark: icon("dark") };
    panel.webview.onDidReceiveMessage((message: FromView) => this.receive(message));
    panel.webview.html = page(panel.webview, assets);
    panel.onDidChangeViewState(() => this.catchUp());
    panel.onDidDispose(() => {
      this.loading?.cancel();
      this.panel = this.subject = this.latest = this.loading = undefined;
      this.isListening = false;
    });
    return panel;
  }
}

/** An empty page: nothing from a plan or a trace is ever part of its markup. */
function page(webview: vscode.Webview, assets: vscode.Uri): string {
  const asset = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(assets, name)).toString();
  const nonce = randomUUID();
  return `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; base-uri 'none'; form-action 'none'; style-src 'nonce-${nonce}'; script-src 'nonce-${nonce}'">
<title>Planbound report</title>
<link rel="stylesheet" nonce="${nonce}" href="${asset("report.css")}">
</head>
<body><script nonce="${nonce}" src="${asset("report.js")}"></script></body>
</html>`;
}
