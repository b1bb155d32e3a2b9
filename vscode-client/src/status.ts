import * as vscode from "vscode";
import { showError } from "./plainText";
import { EFFECTS_LANGUAGE, PLAN_LANGUAGE } from "./protocol";
import type { Server, ServerState } from "./server";
import { count } from "./wording";

const MENU = "planbound.showMenu";

const LABELS: Record<ServerState["kind"], string> = {
  untrusted: "$(workspace-untrusted) Planbound: restricted",
  starting: "$(loading~spin) Planbound: starting",
  running: "$(shield) Planbound",
  "no-python": "$(warning) Planbound: needs Python",
  stopped: "$(warning) Planbound: stopped",
};

/** The status bar item, its menu, and the way out when there is no server. */
export function showStatus(server: Server): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Right, 101);
  item.name = "Planbound";
  item.command = MENU;

  const update = () => {
    const { kind, message } = server.state;
    const document = vscode.window.activeTextEditor?.document;
    const isOurs = document && [PLAN_LANGUAGE, EFFECTS_LANGUAGE].includes(document.languageId);
    item.text = LABELS[kind] + (kind === "running" && isOurs ? verdict(document.uri) : "");
    item.tooltip = message;
    item.backgroundColor = isBroken(server.state)
      ? new vscode.ThemeColor("statusBarItem.warningBackground")
      : undefined;
    if (isOurs || isBroken(server.state)) {
      item.show();
    } else {
      item.hide();
    }
  };
  update();

  return vscode.Disposable.from(
    item,
    vscode.commands.registerCommand(MENU, () => showMenu(server.state)),
    vscode.window.onDidChangeActiveTextEditor(update),
    vscode.workspace.onDidOpenTextDocument(update), // Also fires when a buffer's language is changed.
    vscode.languages.onDidChangeDiagnostics(update),
    server.onStateChanged((state) => {
      update();
      if (isBroken(state)) {
        void offerRepair(state);
      }
    }),
  );
}

function isBroken({ kind }: ServerState): boolean {
  return kind === "no-python" || kind === "stopped";
}

function verdict(uri: vscode.Uri): string {
  const diagnostics = vscode.languages.getDiagnostics(uri).filter(({ source }) => source === "planbound");
  const errors = diagnostics.filter(({ severity }) => severity === vscode.DiagnosticSeverity.Error).length;
  if (errors > 0) {
    return `: ${count(errors, "error")}`;
  }
  return diagnostics.some(({ code }) => (typeof code === "object" ? code.value : code) === "needs-approval")
    ? ": needs approval"
    : "";
}

async function offerRepair({ kind, message }: ServerState): Promise<void> {
  const repairs: Record<string, [string, ...unknown[]]> =
    kind === "no-python"
      ? {
          "Select Python...": ["planbound.selectPython"],
          "Get Python": ["vscode.open", vscode.Uri.parse("https://www.python.org/downloads/")],
          "Try Again": ["planbound.restart"],
        }
      : { "Show Log": ["planbound.showLog"], Restart: ["planbound.restart"] };
  const repair = repairs[(await showError(message, ...Object.keys(repairs))) ?? ""];
  if (repair) {
    await vscode.commands.executeCommand(...repair);
  }
}

async function showMenu(state: ServerState): Promise<void> {
  if (state.kind === "untrusted") {
    return vscode.commands.executeCommand("workbench.trust.manage");
  }
  if (isBroken(state)) {
    return offerRepair(state);
  }
  const forPlans = [
    { label: "$(shield) Show whether the plan is in force", command: "planbound.showEnforcement" },
    { label: "$(play) Turn the plan on", command: "planbound.turnOn" },
    { label: "$(eye) Observe only", command: "planbound.observeOnly" },
    { label: "$(debug-stop) Turn the plan off", command: "planbound.turnOff" },
    { label: "$(add) Check a trace...", command: "planbound.pickTrace" },
    { label: "$(diff) Show what needs approval", command: "planbound.reviewChanges" },
  ];
  const choice = await vscode.window.showQuickPick(
    [
      { label: "$(checklist) Check traces and show the report", command: "planbound.showReport" },
      ...(vscode.window.activeTextEditor?.document.languageId === PLAN_LANGUAGE ? forPlans : []),
      { label: "$(debug-restart) Restart the server", command: "planbound.restart" },
      { label: "$(output) Show the log", command: "planbound.showLog" },
    ],
    { title: "Planbound" },
  );
  if (choice) {
    await vscode.commands.executeCommand(choice.command);
  }
}
