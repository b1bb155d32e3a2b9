"""Turns a fuzzer's bytes into edits to a seed of JSON records, so that most inputs stay close to their format."""

import contextlib
import copy
import io
import json

ODD_VALUES = (
    *(None, True, False, 0, -1, 1.5, 10**400, float("nan"), float("inf"), [], {}, [[]], [None], {"": {}}),
    *("", " ", "\0", "\ud800", "\x1b[2J", "*", "..", "C:", "file://", "{", "{'a': ...}", "9" * 5000, "é" * 5000),
    *("0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59", "DEEP"),
)
OPTIONS = ("-len_control=0", "-max_len=128")


def members(container):
    """Every (container, key) below this one."""
    for key in container if isinstance(container, dict) else range(len(container)):
        yield container, key
        if isinstance(container[key], dict | list):
            yield from members(container[key])


def edited(data, seed, donors):
    records = json.loads(json.dumps(seed))
    for _ in range(data.ConsumeIntInRange(0, 8)):
        places = list(members(records))
        if not places:
            break
        container, key = data.PickValueInList(places)
        donor, donor_key = data.PickValueInList(donors)
        edit = data.ConsumeIntInRange(0, 7)
        if edit == 0:
            del container[key]
        elif edit == 1:
            container[key] = copy.deepcopy(donor[donor_key])
        elif edit == 2 and isinstance(container, list):
            container.insert(data.ConsumeIntInRange(0, len(container)), copy.deepcopy(container[key]))
        elif edit == 3 and isinstance(container, dict):
            container[str(donor_key)] = copy.deepcopy(donor[donor_key])
        elif edit == 4:
            container[key] = data.PickValueInList(
                [[container[key]], json.dumps(container[key]), data.ConsumeUnicode(12)]
            )
        elif edit == 5 and isinstance(text := container[key], str):
            cut = data.ConsumeIntInRange(0, len(text))
            piece = str(data.PickValueInList([donor[donor_key], data.PickValueInList(list(ODD_VALUES))]))
            container[key] = text[:cut] + piece + text[data.ConsumeIntInRange(cut, len(text)) :]
        else:
            container[key] = copy.deepcopy(data.PickValueInList(list(ODD_VALUES)))
    return records


def damaged(data, text):
    """As bytes, with deep nesting where the text says `DEEP`, and now and then with a stretch replaced."""
    depth = data.PickValueInList([150, 450, 950, 5000])
    content = text.replace('"DEEP"', "[" * depth + "]" * depth).encode(errors="surrogatepass")
    if data.ConsumeIntInRange(0, 5) == 5:
        start = data.ConsumeIntInRange(0, len(content))
        content = content[:start] + data.ConsumeBytes(2) + content[data.ConsumeIntInRange(start, len(content)) :]
    return content


def mutated_file(data, seeds, donors):
    records = edited(data, data.PickValueInList(seeds), donors)
    layout = data.ConsumeIntInRange(0, 3)
    indent = 1 if layout % 2 else None
    return damaged(data, "\n".join(json.dumps(each, indent=indent) for each in (records if layout < 2 else [records])))


def check_command(*arguments):
    """Whatever it is given, a command ends in one of its statuses, and prints only printable text."""
    from planbound.cli.main import main  # After the target has instrumented it.

    with contextlib.redirect_stdout(io.StringIO()) as shown, contextlib.redirect_stderr(shown):
        status = main([str(argument) for argument in arguments])
    text = shown.getvalue()
    assert status in (0, 1, 2) and text.replace("\n", "").isprintable(), text[-3000:]
    return status
