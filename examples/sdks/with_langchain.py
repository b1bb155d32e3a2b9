"""A plan as LangChain middleware. Needs `pip install langchain`, and no key: the model is scripted."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

from langchain.agents import create_agent
from langchain.agents.middleware import ToolCallRequest, wrap_tool_call
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, ToolMessage

from planbound import Guard, Refused, assert_passes

PLAN = Path(__file__).with_name("shop.plan")
guard = Guard(PLAN)


def refund(order: str) -> str:
    """Refund an order."""
    print(f"refunded {order}")
    return "Refunded."


@wrap_tool_call
def guarded(request: ToolCallRequest, handler: Callable[[ToolCallRequest], ToolMessage]) -> ToolMessage:
    call = request.tool_call

    def run(_name: str, arguments: dict[str, Any]) -> ToolMessage:
        return handler(request.override(tool_call={**call, "args": arguments}))

    try:
        return guard.call(run, call["name"], call["args"])
    except Refused as refusal:
        return ToolMessage(refusal.for_model(call["id"]), tool_call_id=call["id"], status="error")


class ScriptedModel(GenericFakeChatModel):
    def bind_tools(self, *_tools: object, **_options: object) -> Self:
        return self


replies = [
    AIMessage("", tool_calls=[{"name": "refund", "args": {"order": "A-17"}, "id": "call_1"}]),
    AIMessage("", tool_calls=[{"name": "refund", "args": {"order": "B-4"}, "id": "call_2"}]),
    AIMessage("I refunded A-17, and may not refund B-4."),
]
agent = create_agent(ScriptedModel(messages=iter(replies)), [refund], middleware=[guarded])
result = agent.invoke({"messages": [{"role": "user", "content": "Refund A-17 and B-4."}]})
print(assert_passes(PLAN, result["messages"]))
