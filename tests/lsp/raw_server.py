"""The server as a process, driven by hand so that a test can misbehave."""

import json
import subprocess
import sys

from tests.support import shell_transcript, write_files

PROGRESS = {"window": {"workDoneProgress": True}}


class Server:
    def __init__(self, folder, patch="", process_id=None, capabilities=PROGRESS):
        """With `capabilities` None, it is not initialized."""
        program = f"{patch}\nfrom planbound.cli.main import main\nmain(['serve'])"
        self.process = subprocess.Popen([sys.executable, "-c", program], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.uri = (folder / "a.plan").as_uri()
        write_files(folder, {"run.jsonl": shell_transcript("make")})
        if capabilities is not None:
            self.ask(0, "initialize", {"processId": process_id, "capabilities": capabilities})
            self.wait_for(id=0)

    def send(self, **message):
        self.write(json.dumps({"jsonrpc": "2.0", **message}).encode())

    def write(self, body):
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def ask(self, number, method, params):
        self.send(id=number, method=method, params=params)

    def answer(self, method, params):
        self.ask("asked", method, params)
        return self.wait_for(id="asked")

    def open(self, text):
        document = {"uri": self.uri, "languageId": "planbound", "version": 1, "text": text}
        self.send(method="textDocument/didOpen", params={"textDocument": document})
        return self.diagnostics()

    def retype(self, text, version=2):
        params = {"textDocument": {"uri": self.uri, "version": version}, "contentChanges": [{"text": text}]}
        self.send(method="textDocument/didChange", params=params)
        return self.diagnostics()

    def diagnostics(self):
        return self.wait_for(method="textDocument/publishDiagnostics")["params"]["diagnostics"]

    def wait_for(self, **wanted):
        while True:
            header, length = self.process.stdout.readline().split(b": ")
            assert header == b"Content-Length"
            while self.process.stdout.readline().strip():
                pass
            message = json.loads(self.process.stdout.read(int(length)))
            if wanted.items() <= message.items():
                return message

    def last_lens(self):
        for number in range(100, 130):
            self.ask(number, "textDocument/codeLens", {"textDocument": {"uri": self.uri}})
            if (title := self.wait_for(id=number)["result"][-1]["command"]["title"]) != "Checking...":
                break
        return title

    def wait_for_progress(self):
        request = self.wait_for(method="window/workDoneProgress/create")
        self.send(id=request["id"], result=None)
        return self.wait_for(method="$/progress")["params"]
