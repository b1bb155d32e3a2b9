import * as vscode from "vscode";
import type { Server } from "./server";

const TYPING_PAUSE_MS = 200;

export interface PageKind {
  scheme: string;
  /** What follows the plan's name in the page's. */
  title: string;
  request: "planbound/approval" | "planbound/enforcement";
  onChanged: vscode.Event<vscode.Uri>;
  /** How the page begins when there is no answer. */
  failure: string;
}

/** Shows one of the server's pages about a plan in VS Code's Markdown preview, and keeps it current. */
export class MarkdownPage implements vscode.TextDocumentContentProvider {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  private readonly waiting = new Map<string, NodeJS.Timeout>();
  private readonly subscriptions: vscode.Disposable;
  readonly onDidChange = this.changed.event;

  constructor(
    private readonly server: Server,
    private readonly kind: PageKind,
  ) {
    this.subscriptions = vscode.Disposable.from(
      vscode.workspace.registerTextDocumentContentProvider(kind.scheme, this),
      kind.onChanged((plan) => this.refreshSoon(this.pageOf(plan))),
      server.onStateChanged(() => this.openPages().forEach((page) => this.refreshSoon(page))),
    );
  }

  async show(plan: vscode.Uri): Promise<void> {
    this.changed.fire(this.pageOf(plan));
    await vscode.commands.executeCommand("markdown.showPreviewToSide", this.pageOf(plan));
  }

  async provideTextDocumentContent(page: vscode.Uri): Promise<string> {
    try {
      return (await this.server.request(this.kind.request, { uri: page.query })).markdown;
    } catch {
      // The cause may quote a file's name, which would be live Markdown here.
      return `**${this.kind.failure}**: the plan cannot be read, or Planbound's server is not running.`;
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
      if (this.hasPreview() && !this.openPages().some(({ query }) => query === page.query)) {
        void vscode.commands.executeCommand("markdown.preview.refresh");
      }
    };
    clearTimeout(this.waiting.get(page.query));
    this.waiting.set(page.query, setTimeout(refresh, TYPING_PAUSE_MS));
  }

  /** The page names its plan, so that it still works after the window is reloaded. */
  private pageOf(plan: vscode.Uri): vscode.Uri {
    return vscode.Uri.from({
      scheme: this.kind.scheme,
      path: `${plan.path} ${this.kind.title}.md`,
      query: plan.toString(),
    });
  }

  private openPages(): vscode.Uri[] {
    return vscode.workspace.textDocuments.map(({ uri }) => uri).filter(({ scheme }) => scheme === this.kind.scheme);
  }

  private hasPreview(): boolean {
    return vscode.window.tabGroups.all.some(({ tabs }) =>
      tabs.some(({ label }) => label.endsWith(` ${this.kind.title}.md`)),
    );
  }
}
