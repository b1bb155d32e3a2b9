"""Tool calls that a model wrote as text. Whether its host ran them is not recorded."""

import re

from planbound.runs.readers.values import object_of, string_of
from planbound.runs.recorder import Recorder

# The chat templates of open models, and the prompts of frameworks that parse a reply themselves.
_OPENING = re.compile(
    r"""
    <(?:\w{1,20}:)?(?:tool_call|tool_use|tool_code|function_call|use_mcp_tool)>(?=(?:\s|\\n){0,40}[\[{<\w])
        (?:(?:\s|\\n){0,40}<function=)?
    | <function=\w | <(?:\w{1,20}:)?invoke\ name= | <execute_(?:bash|ipython|browse)>
    | \[TOOL_CALLS\] | \[TOOL_REQUEST\] | <\|python_tag\|> | <\|tool_call(?:_begin|_start)?\|?>
    | <\uff5ctool\u2581call\u2581begin | \bto=functions\.\w | ```tool_(?:code|call)\b
    | ^Action:[^\n]{1,200}\n\s{0,40}Action\ Input:
    | \A\s{0,40}(?:```json\s{0,40})?\[?\s{0,40}\{\s{0,40}"(?:name|tool|action)":\s?"[^"\n]{1,200}",
        \s{0,40}"(?:arguments|parameters|args|action_input)":
    """,
    re.VERBOSE | re.MULTILINE,
)


def count_text_calls(text: str) -> int:
    return len(_OPENING.findall(text))


def note_text_calls(recorder: Recorder, line: int, content: object, parsed: int) -> None:
    """`content` is a reply's text or its blocks. Some servers leave the text of the calls that they `parsed`."""
    blocks = content if isinstance(content, list) else [content]
    texts = (string_of(block) or string_of(object_of(block).get("text")) for block in blocks)
    if sum(map(count_text_calls, texts)) > parsed:
        recorder.missing(line, "this reply writes a tool call as text, so what ran is not recorded")
