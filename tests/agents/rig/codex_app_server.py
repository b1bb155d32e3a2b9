"""A `driver` for `codex app-server`: codex_app_server.py STEPS CLIENT..., where STEPS is a JSON list.

A step is a method and its parameters, in which `$THREAD` and `$TURN` stand for the latest ids.
"""

import json
import subprocess
import sys


def main(steps, command):
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        messages = map(json.loads, server.stdout)
        thread = turn = ""
        hello = {"clientInfo": {"name": "test", "version": "1"}, "capabilities": {"experimentalApi": True}}
        for number, (method, params) in enumerate([("initialize", hello), *steps]):
            request = json.dumps({"id": number, "method": method, "params": params})
            print(request.replace("$THREAD", thread).replace("$TURN", turn), file=server.stdin, flush=True)
            reply = next(each for each in messages if each.get("id") == number and "method" not in each)
            if "error" in reply:
                sys.exit(f"{method}: {reply['error']}")
            if method == "hooks/list":
                print(json.dumps(reply["result"]["data"][0]))
            thread = reply["result"].get("thread", {}).get("id", thread)
            if method == "turn/start":
                turn = reply["result"]["turn"]["id"]
                next(each for each in messages if each.get("method") == "turn/completed")
        print(json.dumps({"thread_id": thread}))


if __name__ == "__main__":
    main(json.loads(sys.argv[1]), sys.argv[2:])
