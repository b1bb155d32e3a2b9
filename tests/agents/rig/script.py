"""What the model plays: a list of turns, each a call or a list of parallel calls.

In a string argument, `{{re:PATTERN}}` becomes group 1 of the pattern's last match in the results so far.
`{{int:PATTERN}}`, as a whole value, becomes a number.
"""

import re
import uuid

_MARK = re.compile(r"\[\[script:([\w-]+)\]\]")


def call(name, /, **arguments):
    return {"name": name, "arguments": arguments}


def namespaced(namespace, name, /, **arguments):
    return {"namespace": namespace, "name": name, "arguments": arguments}


def text_call(name, text):
    """A call that takes free text, as Codex's `apply_patch` and `exec` do."""
    return {"name": name, "text": text}


def raw_item(**item):
    """An item of the Responses API as it stands, such as a hosted search."""
    return {"raw": item}


def mark(script):
    """Put this in a prompt, such as a sub-agent's, to have `scripts[script]` played there."""
    return f"[[script:{script}]]"


class Player:
    """Plays each script once, a turn at a time, and keeps what the client answered."""

    def __init__(self, scripts):
        self.turns = {name: list(turns) for name, turns in scripts.items()}
        self.played = {}
        self.requests = []

    def marked_in(self, text):
        return [name for name in _MARK.findall(text) if name in self.turns]

    def answered(self, call_id, output, is_error=None):
        """Returns the call's script, if the call is one that was played."""
        played = self.played.get(call_id)
        if played and played["output"] is None:
            played.update(output=output, is_error=is_error)
        return played and played["script"]

    def next_turn(self, script, id_prefix):
        if not self.turns.get(script):
            return []
        turn = self.turns[script].pop(0)
        told = "\n".join(played["output"] or "" for played in self.played.values())
        calls = [_filled(each, told) for each in (turn if isinstance(turn, list) else [turn])]
        for each in calls:
            each.update(id=id_prefix + uuid.uuid4().hex[:24], script=script, output=None, is_error=None)
            self.played[each["id"]] = each
        return calls


def _filled(value, told):
    def last(pattern):
        return (re.findall(pattern, told) or ["0"])[-1]

    if isinstance(value, dict):
        return {key: _filled(member, told) for key, member in value.items()}
    if isinstance(value, list):
        return [_filled(member, told) for member in value]
    if not isinstance(value, str):
        return value
    if number := re.fullmatch(r"\{\{int:(.+)\}\}", value):
        return int(last(number[1]))
    return re.sub(r"\{\{re:(.+?)\}\}", lambda hole: last(hole[1]), value)
