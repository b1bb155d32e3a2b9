import * as vscode from "vscode";
import type { Server } from "./server";

const SCHEME = "planbound-diff";
const TYPING_PAUSE_MS = 200;

/** Shows the server's account of what needs approval in VS Code's Markdown preview, and keeps it current. */
export class DiffView implements vscode.TextDocumentContentProvider {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  private readonly waiting = new Map<string, NodeJS.Timeout>();
  private readonly subscriptions: vscode.Disposable;
  readonly onDidChange = this.changed.event;

  constructor(private readonly server: Server) {
    this.subscriptions = vscode.Disposable.from(
      vscode.workspace.registerTextDocumentContentProvider(SCHEME, this),
      server.onApprovalChanged((plan) => this.refreshSoon(pageOf(plan))),
      server.onStateChanged(() => openPages().forEach((page) => this.refreshSoon(page))),
    );
  }

  async show(plan: vscode.Uri): Promise<void> {
    this.changed.fire(pageOf(plan));
    await vscode.commands.executeCommand("markdown.showPreviewToSide", pageOf(plan));
  }

  async provideTextDocumentContent(page: vscode.Uri): Promise<string> {
    try {
      return (await this.server.request("planbound/approval", { uri: page.query })).markdown;
    } catch {
      // The cause may quote a file's name, which would be live Markdown here.
      return "**Cannot be compared**: the plan cannot be read, or Planbound's server is not running.";
    }
  }

  dispose(): void {
    this.waiting.forEach(clearTimeout);
    this.subscriptions.dispose();
  }

  private refreshSoon(page: vscode.Uri): void {
    const refresh = () => {
      this.waiting.delete(page.query);
      this.changed.fire(page);
      // VS Code closes a document that no editor shows after a few minutes. The preview must then ask again.
      if (hasPreview() && !openPages().some(({ query }) => query === page.query)) {
        void vscode.commands.executeCommand("markdown.preview.refresh");
      }
    };
    clearTimeout(this.waiting.get(page.query));
    this.waiting.set(page.query, setTimeout(refresh, TYPING_PAUSE_MS));
  }
}

/** The page names its plan, so that it still works after the window is reloaded. */
function pageOf(plan: vscode.Uri): vscode.Uri {
  return vscode.Uri.from({ scheme: SCHEME, path: `${plan.path} changes.md`, query: plan.toString() });
}

function openPages(): vscode.Uri[] {
  return vscode.workspace.textDocuments.map(({ uri }) => uri).filter(({ scheme }) => scheme === SCHEME);
}

function hasPreview(): boolean {
  return vscode.window.tabGroups.all.some(({ tabs }) => tabs.some(({ label }) => label.endsWith(" changes.md")));
}
