"""A stand-in for Anthropic's Messages API."""

import json
import uuid

_COMPACTING = "create a detailed summary of the conversation"
_USAGE = {"input_tokens": 100, "cache_creation_input_tokens": 20, "cache_read_input_tokens": 30, "output_tokens": 7}


def reply(player, body):
    """A whole message, or the events of a streamed one."""
    blocks = _blocks_for(player, body)
    stop = {"stop_reason": "tool_use" if blocks[0]["type"] == "tool_use" else "end_turn", "stop_sequence": None}
    message = {"id": "msg_" + uuid.uuid4().hex[:24], "type": "message", "role": "assistant", "model": body["model"]}
    if not body.get("stream"):
        return {**message, "content": blocks, "usage": _USAGE, **stop}
    opening = {**message, "content": [], "stop_reason": None, "usage": {**_USAGE, "output_tokens": 1}}
    events = [{"type": "message_start", "message": opening}]
    for index, block in enumerate(blocks):
        if block["type"] == "text":
            empty, delta = {"text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            empty, delta = {"input": {}}, {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        events += [
            {"type": "content_block_start", "index": index, "content_block": block | empty},
            {"type": "content_block_delta", "index": index, "delta": delta},
            {"type": "content_block_stop", "index": index},
        ]
    return [*events, {"type": "message_delta", "delta": stop, "usage": {"output_tokens": 7}}, {"type": "message_stop"}]


def _blocks_for(player, body):
    messages, script = body.get("messages", []), None
    last = max((at for at, message in enumerate(messages) if message["role"] == "assistant"), default=-1)
    for block in (block for message in messages[last + 1 :] for block in _as_blocks(message["content"])):
        if block.get("type") == "tool_result":
            answer = _text(block.get("content")), bool(block.get("is_error"))
            script = player.answered(block["tool_use_id"], *answer) or script
        elif _COMPACTING in block.get("text", ""):
            return [{"type": "text", "text": "<summary>Some tools were called.</summary>"}]
        elif names := [name for name in player.marked_in(block.get("text", "")) if player.turns[name]]:
            script = names[-1]
    if not body.get("tools"):
        return [{"type": "text", "text": "ok"}]
    calls = player.next_turn(script, "toolu_")
    blocks = [
        {"type": "tool_use", "id": each["id"], "name": each["name"], "input": each["arguments"]} for each in calls
    ]
    return blocks or [{"type": "text", "text": f"Finished {script}." if script else "Nothing more."}]


def _as_blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


def _text(content):
    return "\n".join(block.get("text") or json.dumps(block) for block in _as_blocks(content))
