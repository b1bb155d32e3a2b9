"""Stand-ins for OpenAI's Responses and Chat Completions APIs. Each returns the events of a streamed reply."""

import json
import uuid


def responses_reply(player, body):
    items = body.get("input", [])
    for item in items:
        if item.get("type", "").endswith("_output"):
            player.answered(item.get("call_id"), _text(item.get("output", item.get("tools"))))
    prompts = [item for item in items if item.get("role") == "user" or item.get("type") == "agent_message"]
    done = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Finished."}]}
    made = [_item(each) for each in _next_turn(player, prompts)] or [done]
    response = {"id": "resp_" + uuid.uuid4().hex}
    usage = {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}
    return [
        {"type": "response.created", "response": response},
        *({"type": "response.output_item.done", "item": item} for item in made),
        {"type": "response.completed", "response": {**response, "usage": usage}},
    ]


def chat_reply(player, body):
    messages = body.get("messages", [])
    for message in messages:
        if message.get("role") == "tool":
            player.answered(message["tool_call_id"], _text(message.get("content")))
    prompts = [message for message in messages if message.get("role") == "user"]
    made = [
        {"index": index, "id": each["id"], "type": "function", "function": _function(each)}
        for index, each in enumerate(_next_turn(player, prompts) if body.get("tools") else [])
    ]
    head = {"id": "chat", "object": "chat.completion.chunk", "created": 1, "model": body.get("model")}
    delta = {"role": "assistant", **({"tool_calls": made} if made else {"content": "Finished."})}
    ending = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if made else "stop"}
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
    return [
        {**head, "choices": [{"index": 0, "delta": delta}]},
        {**head, "choices": [ending], "usage": usage},
        "[DONE]",
    ]


def _next_turn(player, prompts):
    names = player.marked_in(json.dumps(prompts))
    return player.next_turn(names[-1], "call_") if names else []


def _function(played):
    return {"name": played["name"], "arguments": json.dumps(played["arguments"])}


def _item(played):
    item = {"call_id": played["id"], **{key: played[key] for key in ("name", "namespace") if key in played}}
    if "raw" in played:
        return item | played["raw"]
    if "text" in played:
        return {"type": "custom_tool_call", **item, "input": played["text"]}
    return {"type": "function_call", **item, **_function(played)}


def _text(output):
    if isinstance(output, list):
        return "\n".join(_text(part.get("text", part) if isinstance(part, dict) else part) for part in output)
    return output if isinstance(output, str) else json.dumps(output)
