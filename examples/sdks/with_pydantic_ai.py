"""A plan around a pydantic-ai toolset. Needs `pip install pydantic-ai-slim`, and no key: the model is scripted."""

from pathlib import Path
from typing import Any

from pydantic_ai import Agent, RunContext
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel
from pydantic_ai.toolsets import FunctionToolset, ToolsetTool, WrapperToolset

from planbound import Guard, Refused, assert_passes

PLAN = Path(__file__).with_name("shop.plan")
guard = Guard(PLAN)


def refund(order: str) -> str:
    """Refund an order."""
    print(f"refunded {order}")
    return "Refunded."


class Guarded(WrapperToolset[None]):
    async def call_tool(self, name: str, tool_args: dict[str, Any], ctx: RunContext, tool: ToolsetTool) -> object:
        def run(name: str, arguments: dict[str, Any]) -> object:
            return self.wrapped.call_tool(name, arguments, ctx, tool)

        try:
            return await guard.call_async(run, name, tool_args)
        except Refused as refusal:
            return refusal.for_model(ctx.tool_call_id)


replies = iter(
    [
        ToolCallPart("refund", {"order": "A-17"}),
        ToolCallPart("refund", {"order": "B-4"}),
        TextPart("I refunded A-17, and may not refund B-4."),
    ]
)
model = FunctionModel(lambda messages, info: ModelResponse([next(replies)]))
result = Agent(model, toolsets=[Guarded(FunctionToolset([refund]))]).run_sync("Refund A-17 and B-4.")
print(assert_passes(PLAN, result))
