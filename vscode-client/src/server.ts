import * as vscode from "vscode";
import {
  CloseAction,
  DidChangeConfigurationNotification,
  ErrorAction,
  type ExecuteCommandSignature,
  LanguageClient,
  type LanguageClientOptions,
} from "vscode-languageclient/node";
import { messageOf } from "./plainText";
import { type Confirmation, EFFECTS_LANGUAGE, PLAN_LANGUAGE, type Requests } from "./protocol";
import { findPython, PythonMissing } from "./python";

export interface ServerState {
  kind: "untrusted" | "starting" | "running" | "no-python" | "stopped";
  message: string;
}

export type CommandHandler = (command: string, args: unknown[], next: ExecuteCommandSignature) => Promise<unknown>;

const UNTRUSTED: ServerState = {
  kind: "untrusted",
  message: "Planbound only highlights until you trust this workspace.",
};
const CRASH_WINDOW_MS = 3 * 60_000;
const MOST_CRASHES = 3;

/** The window's one language client. Starts and stops take turns, so two never run at once. */
export class Server {
  state = UNTRUSTED;
  readonly log = vscode.window.createOutputChannel("Planbound", { log: true });

  private readonly stateChanged = new vscode.EventEmitter<ServerState>();
  private readonly resultsChanged = new vscode.EventEmitter<vscode.Uri>();
  private readonly approvalChanged = new vscode.EventEmitter<vscode.Uri>();
  private readonly enforcementChanged = new vscode.EventEmitter<vscode.Uri>();
  private readonly forecastChanged = new vscode.EventEmitter<vscode.Uri>();
  private readonly filesChanged = new vscode.EventEmitter<void>();
  readonly onStateChanged = this.stateChanged.event;
  readonly onResultsChanged = this.resultsChanged.event;
  readonly onApprovalChanged = this.approvalChanged.event;
  readonly onEnforcementChanged = this.enforcementChanged.event;
  readonly onForecastChanged = this.forecastChanged.event;
  readonly onFilesChanged = this.filesChanged.event;

  private readonly watcher = vscode.workspace.createFileSystemWatcher("**/{*.plan,*.effects,.gitignore}");
  private client: LanguageClient | undefined;
  private turns = Promise.resolve();
  private crashes: number[] = [];

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly handleCommand: CommandHandler,
  ) {
    context.subscriptions.push(
      this.log,
      this.watcher,
      vscode.workspace.onDidGrantWorkspaceTrust(() => this.restart()),
      vscode.workspace.onDidChangeConfiguration(async (change) => {
        if (change.affectsConfiguration("planbound.pythonPath")) {
          await this.restart();
        } else if (change.affectsConfiguration("planbound.baseline")) {
          await this.turns;
          await this.client?.sendNotification(DidChangeConfigurationNotification.type, {
            settings: { planbound: settings() },
          });
        }
      }),
    );
  }

  restart(): Promise<void> {
    return (this.turns = this.stop().then(() => this.start()));
  }

  stop(): Promise<void> {
    return (this.turns = this.turns.then(async () => {
      const client = this.client;
      this.client = undefined;
      // A server that does not answer is killed by the client.
      await client?.dispose().catch((error: unknown) => this.log.warn(messageOf(error)));
    }));
  }

  /** Waits for a start that is under way, and throws with the reason if there is no server. */
  async running(): Promise<LanguageClient> {
    await this.turns;
    if (!this.client) {
      throw new Error(this.state.message);
    }
    return this.client;
  }

  async request<Method extends keyof Requests>(
    method: Method,
    parameters: Requests[Method][0],
    token?: vscode.CancellationToken,
  ): Promise<Requests[Method][1]> {
    const client = await this.running();
    return token ? client.sendRequest(method, parameters, token) : client.sendRequest(method, parameters);
  }

  private async start(): Promise<void> {
    if (!vscode.workspace.isTrusted) {
      return;
    }
    this.enter({ kind: "starting", message: "Planbound is starting." });
    try {
      const { extensionPath, globalStorageUri } = this.context;
      const command = await findPython(extensionPath);
      this.log.info(`Starting the server with ${command}`);
      // Isolated, so that neither the workspace nor the user's packages can put code on the server's path.
      const args = ["-I", "-S", this.context.asAbsolutePath("launch.py"), globalStorageUri.fsPath];
      const client = new LanguageClient("planbound", "Planbound", { command, args }, this.clientOptions());
      client.onNotification("planbound/resultsChanged", ({ uri }: { uri: string }) =>
        this.resultsChanged.fire(vscode.Uri.parse(uri)),
      );
      client.onNotification("planbound/approvalChanged", ({ uri }: { uri: string }) =>
        this.approvalChanged.fire(vscode.Uri.parse(uri)),
      );
      client.onNotification("planbound/enforcementChanged", ({ uri }: { uri: string }) =>
        this.enforcementChanged.fire(vscode.Uri.parse(uri)),
      );
      client.onRequest("planbound/confirm", confirm);
      client.onNotification("planbound/forecastChanged", ({ uri }: { uri: string }) =>
        this.forecastChanged.fire(vscode.Uri.parse(uri)),
      );
      client.onNotification("planbound/filesChanged", () => this.filesChanged.fire());
      await client.start();
      this.client = client;
      this.enter({ kind: "running", message: `Planbound is running on ${command}.` });
    } catch (error) {
      if (error instanceof PythonMissing) {
        this.enter({ kind: "no-python", message: error.message });
      } else {
        this.enter({ kind: "stopped", message: `Planbound's server did not start: ${messageOf(error)}` });
      }
    }
  }

  private clientOptions(): LanguageClientOptions {
    return {
      documentSelector: ["file", "untitled"].flatMap((scheme) =>
        [PLAN_LANGUAGE, EFFECTS_LANGUAGE].map((language) => ({ scheme, language })),
      ),
      initializationOptions: () => ({ ...settings(), showsResults: true }),
      initializationFailedHandler: () => false,
      outputChannel: this.log,
      markdown: { isTrusted: false, supportHtml: false, supportThemeIcons: false },
      synchronize: { fileEvents: this.watcher },
      middleware: { executeCommand: this.handleCommand },
      errorHandler: {
        error: () => ({ action: ErrorAction.Continue, handled: true }),
        closed: () => {
          this.recoverFromCrash();
          return { action: CloseAction.DoNotRestart, handled: true };
        },
      },
    };
  }

  private recoverFromCrash(): void {
    if (!this.client) {
      return; // It died while starting, which `start` reports.
    }
    this.client = undefined;
    this.crashes = [...this.crashes.filter((time) => Date.now() - time < CRASH_WINDOW_MS), Date.now()];
    if (this.crashes.length < MOST_CRASHES) {
      void this.restart();
    } else {
      this.enter({ kind: "stopped", message: "Planbound's server keeps stopping, so plans are not being checked." });
    }
  }

  private enter(state: ServerState): void {
    this.state = state;
    this.log.info(state.message);
    this.stateChanged.fire(state);
  }
}

async function confirm({ question, detail, action }: Confirmation): Promise<boolean> {
  return (await vscode.window.showWarningMessage(question, { modal: true, detail }, action)) === action;
}

function settings(): { baseline: string } {
  return { baseline: vscode.workspace.getConfiguration("planbound").get("baseline", "") };
}
