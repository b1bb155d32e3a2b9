import * as vscode from "vscode";
import { createPage, openPlace } from "../page";
import { messageOf } from "../plainText";
import type { ReportPanel } from "../report/panel";
import type { Server } from "../server";
import { fileName } from "../wording";
import type { ForecastAction, ForecastResult, FromForecastView, ToForecastView } from "./messages";

/** The one forecast view. It follows its plan, saved or not, while it is visible. */
export class ForecastPanel {
  private panel: vscode.WebviewPanel | undefined;
  private uri: vscode.Uri | undefined;
  private latest: ForecastResult | undefined;
  private isStale = false;
  private isLoading = false;
  private readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly server: Server,
    private readonly report: ReportPanel,
  ) {
    this.subscriptions = vscode.Disposable.from(
      server.onForecastChanged((uri) => this.shows(uri) && this.refresh()),
      server.onStateChanged(() => this.refresh()),
      vscode.workspace.onDidSaveTextDocument(({ uri }) => this.shows(uri) && this.post(this.latest)),
      // The server follows only open plans, and VS Code closes a document that no editor shows.
      vscode.workspace.onDidCloseTextDocument(({ uri }) => this.shows(uri) && this.refresh()),
    );
  }

  show(uri: vscode.Uri): void {
    if (!this.shows(uri)) {
      this.uri = uri;
      this.post({ status: "working", message: "", fraction: 0 });
    }
    this.panel ??= this.createPanel();
    this.panel.title = `Forecast: ${fileName(uri.path)}`;
    this.panel.reveal();
    this.refresh();
  }

  dispose(): void {
    this.subscriptions.dispose();
    this.panel?.dispose();
  }

  private shows(uri: vscode.Uri): boolean {
    return uri.toString() === this.uri?.toString();
  }

  /** One load at a time: edits that come during it cost a single further one. */
  private refresh(): void {
    this.isStale = true;
    if (this.uri && this.panel?.visible && !this.isLoading) {
      void this.load(this.uri);
    }
  }

  private async load(uri: vscode.Uri): Promise<void> {
    this.isLoading = true;
    this.isStale = false;
    try {
      await vscode.workspace.openTextDocument(uri);
      // The figures come at once. Each fix is measured by a replay, so the fixes follow.
      for (const fixes of [false, true]) {
        const result = await this.server.request("planbound/forecast", { uri: uri.toString(), fixes });
        if (this.shows(uri)) {
          this.post(result);
        }
        if (result.status !== "ready" || result.fixes !== "unmeasured") {
          break;
        }
      }
    } catch (error) {
      this.post({ status: "halted", message: messageOf(error) });
    }
    this.isLoading = false;
    this.catchUp();
  }

  private catchUp(): void {
    if (this.isStale) {
      this.refresh();
    }
  }

  private document(): vscode.TextDocument | undefined {
    return vscode.workspace.textDocuments.find(({ uri }) => this.shows(uri));
  }

  private post(result: ForecastResult | undefined, refusal?: string): void {
    this.latest = result;
    if (result && this.uri) {
      const isUnsaved = this.document()?.isDirty ?? false;
      const message: ToForecastView = { plan: fileName(this.uri.path), isUnsaved, result, refusal };
      void this.panel?.webview.postMessage(message);
    }
  }

  private async receive(message: FromForecastView): Promise<void> {
    if (!this.uri) {
      return;
    }
    if (message.kind === "ready") {
      this.post(this.latest);
    } else if (message.kind === "open") {
      await openPlace(message, this.uri, this.panel);
    } else if (message.kind === "save") {
      await this.document()?.save();
    } else if (message.kind === "report") {
      this.report.showRun(this.uri, message, this.panel?.viewColumn);
    } else {
      await this.act(this.uri, message);
    }
  }

  private async act(uri: vscode.Uri, { action, overview, cause }: ForecastAction): Promise<void> {
    try {
      if (!(await this.server.request("planbound/forecastAction", { uri: uri.toString(), action, overview, cause }))) {
        this.post(this.latest, "The plan could not be edited.");
      } else if (action === "refresh") {
        this.refresh();
      }
    } catch (error) {
      this.post(this.latest, `Nothing was changed: ${messageOf(error)}.`);
    }
  }

  private createPanel(): vscode.WebviewPanel {
    const panel = createPage(this.extensionUri, "forecast");
    panel.webview.onDidReceiveMessage((message: FromForecastView) => this.receive(message));
    panel.onDidChangeViewState(() => this.catchUp());
    panel.onDidDispose(() => {
      this.panel = this.uri = this.latest = undefined;
    });
    return panel;
  }
}
