import * as vscode from "vscode";
import { choosePlan, saveIfEdited, showFixes } from "./enforcement";
import { writeFirstPlan } from "./firstPlan";
import { ForecastPanel } from "./forecast/panel";
import { MarkdownPage } from "./markdownPage";
import { pickTrace } from "./pickTrace";
import { messageOf, showError } from "./plainText";
import { type CheckResult, EFFECTS_LANGUAGE, PLAN_LANGUAGE } from "./protocol";
import { selectPython } from "./python";
import { ReportPanel } from "./report/panel";
import { type CommandHandler, Server } from "./server";
import { showStatus } from "./status";
import { TestExplorer } from "./tests/explorer";

let activeServer: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  // The server's commands are registered by the language client. We only show what they return.
  const showResult: CommandHandler = async (command, args, next) => {
    const uri = vscode.Uri.parse(args[0] as string);
    if (command === "planbound.checkTraces") {
      const result = Promise.resolve(next(command, args)) as Promise<CheckResult | undefined>;
      report.show(uri, (args[1] as number | null) ?? undefined, result);
      return result;
    }
    if (command === "planbound.showForecast") {
      forecast.show(uri);
    }
    if (command === "planbound.addTrace" && !args[1]) {
      const path = await pickTrace(server, uri);
      return path && ((await next(command, [args[0], path])) as unknown);
    }
    if (command === "planbound.doctor") {
      return enforcement.show(uri);
    }
    if (["planbound.install", "planbound.observe", "planbound.apply"].includes(command) && !(await saveIfEdited(uri))) {
      return undefined;
    }
    const result: unknown = await next(command, args);
    if (command === "planbound.showRun" && result) {
      report.show(uri, undefined, Promise.resolve(result as CheckResult), (result as CheckResult).log);
    }
    if ((result as { needs_attention?: boolean } | undefined)?.needs_attention) {
      await enforcement.show(uri);
    }
    if (command === "planbound.showDiff" && result) {
      await diff.show(uri);
    }
    return result;
  };

  const server = (activeServer = new Server(context, showResult));
  const report = new ReportPanel(context.extensionUri, server);
  const forecast = new ForecastPanel(context.extensionUri, server, report);
  const diff = new MarkdownPage(server, {
    scheme: "planbound-diff",
    title: "changes",
    request: "planbound/approval",
    onChanged: server.onApprovalChanged,
    failure: "Cannot be compared",
  });
  const enforcement = new MarkdownPage(server, {
    scheme: "planbound-enforcement",
    title: "enforcement",
    request: "planbound/enforcement",
    onChanged: server.onEnforcementChanged,
    failure: "Cannot tell whether it is enforced",
  });

  const onActivePlan = (command: string) => async () => {
    const uri = activeFile([PLAN_LANGUAGE]);
    await server.running();
    await vscode.commands.executeCommand(command, uri.toString());
  };
  const onProjectPlan = (command: string) => async () => {
    await server.running(); // There is none in an untrusted workspace.
    const uri = await choosePlan(server);
    if (uri) {
      await vscode.commands.executeCommand(command, uri.toString());
    }
  };
  const commands: Record<string, (argument: unknown) => unknown> = {
    "planbound.showReport": (uri) =>
      report.show(uri instanceof vscode.Uri ? uri : activeFile([PLAN_LANGUAGE, EFFECTS_LANGUAGE])),
    "planbound.openForecast": async (uri) => {
      const plan = uri instanceof vscode.Uri ? uri : await choosePlan(server);
      if (plan) {
        forecast.show(plan);
      }
    },
    "planbound.pickTrace": onActivePlan("planbound.addTrace"),
    "planbound.reviewChanges": onActivePlan("planbound.showDiff"),
    "planbound.init": () => writeFirstPlan(server),
    "planbound.turnOn": onProjectPlan("planbound.install"),
    "planbound.observeOnly": onProjectPlan("planbound.observe"),
    "planbound.turnOff": onProjectPlan("planbound.uninstall"),
    "planbound.showEnforcement": onProjectPlan("planbound.doctor"),
    "planbound.showRunningAgent": onProjectPlan("planbound.showRun"),
    "planbound.applyToRunningAgent": onProjectPlan("planbound.apply"),
    "planbound.showFixes": (uri) => showFixes(vscode.Uri.parse(uri as string)),
    "planbound.selectPython": selectPython,
    "planbound.restart": () => server.restart(),
    "planbound.showLog": () => server.log.show(),
  };
  for (const [name, run] of Object.entries(commands)) {
    const runAndExplain = async (argument: unknown) => {
      try {
        await run(argument);
      } catch (error) {
        void showError(messageOf(error));
      }
    };
    context.subscriptions.push(vscode.commands.registerCommand(name, runAndExplain));
  }

  context.subscriptions.push(report, forecast, diff, enforcement, showStatus(server), new TestExplorer(server));
  void server.restart();
}

export function deactivate(): Promise<void> | undefined {
  return activeServer?.stop();
}

function activeFile(languages: string[]): vscode.Uri {
  const document = vscode.window.activeTextEditor?.document;
  if (!document || !languages.includes(document.languageId)) {
    throw new Error("Open a plan first.");
  }
  return document.uri;
}
