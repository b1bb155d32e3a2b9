import * as vscode from "vscode";
import { createPage, openPlace } from "../page";
import { messageOf } from "../plainText";
import type { CheckResult } from "../protocol";
import type { Server } from "../server";
import { fileName } from "../wording";
import { loadReport, type ReportTarget } from "./load";
import type { FromView, Place, ToView } from "./messages";

/** The one report view. It follows its plan's results while it is visible. */
export class ReportPanel {
  private panel: vscode.WebviewPanel | undefined;
  private subject: ReportTarget | undefined;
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
    this.showSubject({ uri, line, result, log });
  }

  /** Shows one recorded run that no `trace` line need name, and perhaps one of its calls. */
  showRun(uri: vscode.Uri, run: { path: string; run: number; call?: Place }, column?: vscode.ViewColumn): void {
    const chosen = { path: run.path, run: run.run, expect_fail: false };
    this.showSubject({ uri, log: run.path, chosen, call: run.call }, column);
  }

  private showSubject(subject: ReportTarget, column?: vscode.ViewColumn): void {
    const plan = fileName(subject.uri.path);
    this.subject = subject;
    this.panel ??= this.createPanel(column);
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

  private async load(subject: ReportTarget): Promise<void> {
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
      await openPlace(message, this.subject.uri, this.panel);
    }
  }

  private createPanel(column?: vscode.ViewColumn): vscode.WebviewPanel {
    const panel = createPage(this.extensionUri, "report", column);
    panel.webview.onDidReceiveMessage((message: FromView) => this.receive(message));
    panel.onDidChangeViewState(() => this.catchUp());
    panel.onDidDispose(() => {
      this.loading?.cancel();
      this.panel = this.subject = this.latest = this.loading = undefined;
      this.isListening = false;
    });
    return panel;
  }
}
