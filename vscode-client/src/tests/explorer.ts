import * as path from "node:path";
import * as vscode from "vscode";
import { messageOf, withoutIcons } from "../plainText";
import { EFFECTS_LANGUAGE, PLAN_LANGUAGE, type Scenario } from "../protocol";
import type { Server } from "../server";
import { runTests, type Target } from "./run";

const TYPING_PAUSE_MS = 300;

/** Keeps the Test Explorer's tree true: plans, their `trace` lines and those lines' files, and effect files. */
export class TestExplorer {
  private readonly controller = vscode.tests.createTestController("planbound", "Planbound");
  private readonly targets = new WeakMap<vscode.TestItem, Target>();
  private readonly waiting = new Map<string, NodeJS.Timeout>();
  private listed = new Map<string, vscode.Uri>();
  private readonly subscriptions: vscode.Disposable;

  constructor(private readonly server: Server) {
    this.controller.refreshHandler = () => this.discover();
    this.controller.createRunProfile(
      "Check",
      vscode.TestRunProfileKind.Run,
      (request, token) => this.run(request, token),
      true,
    );

    const onDocument = (document: vscode.TextDocument) => {
      if ([PLAN_LANGUAGE, EFFECTS_LANGUAGE].includes(document.languageId)) {
        this.updateSoon(document.uri);
      }
    };
    this.subscriptions = vscode.Disposable.from(
      this.controller,
      vscode.workspace.onDidOpenTextDocument(onDocument),
      vscode.workspace.onDidCloseTextDocument(onDocument),
      vscode.workspace.onDidChangeTextDocument(({ document }) => onDocument(document)),
      server.onFilesChanged(() => this.discover()),
      server.onResultsChanged((uri) => {
        // A green mark must not stand for a plan or a trace that has changed since.
        const item = this.controller.items.get(uri.toString());
        if (item) {
          this.controller.invalidateTestResults(item);
        }
        this.updateSoon(uri);
      }),
      server.onStateChanged(() => this.discover()),
    );
  }

  dispose(): void {
    this.waiting.forEach(clearTimeout);
    this.subscriptions.dispose();
  }

  private async discover(): Promise<void> {
    if (this.server.state.kind !== "running") {
      return;
    }
    try {
      const files = (await this.server.request("planbound/files", {})).map((file) => vscode.Uri.file(file));
      this.listed = new Map(files.map((uri) => [uri.toString(), uri]));
    } catch (error) {
      this.server.log.warn(`Cannot list the plans: ${messageOf(error)}`);
    }
    const uris = [
      ...this.listed.values(),
      ...vscode.workspace.textDocuments.filter(({ languageId }) => languageId === PLAN_LANGUAGE).map(({ uri }) => uri),
      ...[...this.controller.items].flatMap(([, item]) => item.uri ?? []),
    ];
    await Promise.all([...new Map(uris.map((uri) => [uri.toString(), uri])).values()].map((uri) => this.update(uri)));
  }

  private async run(request: vscode.TestRunRequest, token: vscode.CancellationToken): Promise<void> {
    const chosen = request.include ?? [...this.controller.items].map(([, item]) => item);
    // Lines may have moved, and globs may match other files, since the tree was built.
    const files = new Map(
      chosen.flatMap((item) => this.targets.get(item) ?? []).map(({ uri }) => [uri.toString(), uri]),
    );
    await Promise.all([...files.values()].map((uri) => this.update(uri)));
    const run = this.controller.createTestRun(request);
    try {
      await runTests(
        { server: this.server, run, token, targets: this.targets, excluded: new Set(request.exclude) },
        chosen,
      );
    } finally {
      run.end();
    }
  }

  private updateSoon(uri: vscode.Uri): void {
    const key = uri.toString();
    clearTimeout(this.waiting.get(key));
    const update = () => {
      this.waiting.delete(key);
      void this.update(uri);
    };
    this.waiting.set(key, setTimeout(update, TYPING_PAUSE_MS));
  }

  private async update(uri: vscode.Uri): Promise<void> {
    if (this.server.state.kind !== "running") {
      return;
    }
    if (!this.isListed(uri)) {
      this.controller.items.delete(uri.toString());
    } else if (uri.path.toLowerCase().endsWith(".effects")) {
      this.fileItem(uri);
    } else {
      try {
        this.showScenarios(uri, await this.server.request("planbound/scenarios", { uri: uri.toString() }));
      } catch (error) {
        this.controller.items.delete(uri.toString());
        this.server.log.warn(`Cannot list the traces of ${uri.fsPath}: ${messageOf(error)}`);
      }
    }
  }

  /** The workspace's files are the server's to name, since it knows which git ignores and which are another tool's. */
  private isListed(uri: vscode.Uri): boolean {
    const isOpen = (document: vscode.TextDocument) => !document.isClosed && document.uri.toString() === uri.toString();
    const isOutside = uri.scheme === "file" && !vscode.workspace.getWorkspaceFolder(uri);
    return this.listed.has(uri.toString()) || (isOutside && vscode.workspace.textDocuments.some(isOpen));
  }

  private showScenarios(uri: vscode.Uri, scenarios: Scenario[]): void {
    if (scenarios.length === 0 || !this.isListed(uri)) {
      this.controller.items.delete(uri.toString());
      return;
    }
    const plan = this.fileItem(uri);
    const repeats = new Map<string, number>();
    const lines = scenarios.map(({ line, pattern, files }) => {
      // An id made of the pattern keeps its results when lines are added above it.
      repeats.set(pattern, (repeats.get(pattern) ?? 0) + 1);
      const item = this.item(plan.children, `${repeats.get(pattern) ?? 1} ${pattern}`, pattern, uri, {
        uri,
        line: line - 1,
      });
      item.range = new vscode.Range(line - 1, 0, line - 1, 0);
      item.sortText = String(line).padStart(9, "0");
      item.children.replace(
        files.map((file) =>
          this.item(item.children, file, path.basename(file), vscode.Uri.file(file), {
            uri,
            line: line - 1,
            path: file,
          }),
        ),
      );
      return item;
    });
    plan.children.replace(lines);
  }

  private fileItem(uri: vscode.Uri): vscode.TestItem {
    const item = this.item(this.controller.items, uri.toString(), vscode.workspace.asRelativePath(uri), uri, { uri });
    this.controller.items.add(item);
    return item;
  }

  private item(
    siblings: vscode.TestItemCollection,
    id: string,
    label: string,
    shown: vscode.Uri,
    target: Target,
  ): vscode.TestItem {
    const item = siblings.get(id) ?? this.controller.createTestItem(id, withoutIcons(label), shown);
    this.targets.set(item, target);
    return item;
  }
}
