"""A plan around an MCP client. Needs `pip install mcp`, and no key: the model is scripted, and the server runs here."""

import asyncio
import json
from pathlib import Path

from mcp import Client
from mcp.server import MCPServer

from planbound import Guard, Refused, assert_passes

PLAN = Path(__file__).with_name("shop.plan")
server = MCPServer("shop")


@server.tool()
def refund(order: str) -> str:
    """Refund an order."""
    print(f"refunded {order}")
    return "Refunded."


# What the model asks for, as a chat API spells it.
CALLS = [
    {"id": "call_1", "type": "function", "function": {"name": "refund", "arguments": '{"order": "A-17"}'}},
    {"id": "call_2", "type": "function", "function": {"name": "refund", "arguments": '{"order": "B-4"}'}},
]


async def converse() -> list[dict[str, object]]:
    messages: list[dict[str, object]] = [{"role": "user", "content": "Refund A-17 and B-4."}]
    async with Client(server) as client:
        call_tool = Guard(PLAN).wrap(client.call_tool)  # A result with `isError` counts as a failure.
        for call in CALLS:
            try:
                result = await call_tool(call["function"]["name"], json.loads(call["function"]["arguments"]))
                text = result.content[0].text
            except Refused as refusal:
                text = refusal.for_model(call["id"])
            messages.append({"role": "assistant", "tool_calls": [call]})
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": text})
    return messages


print(assert_passes(PLAN, asyncio.run(converse())))
