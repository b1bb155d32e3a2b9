"""A plan around the OpenAI Agents SDK's tools. Needs `pip install openai-agents`. The model is scripted."""

import json
from dataclasses import replace
from pathlib import Path

from agents import Agent, FunctionTool, RunConfig, Runner, function_tool
from agents.testing import ScriptedModel, assistant_message, function_call
from agents.tool_context import ToolContext

from planbound import Guard, Refused, assert_passes

PLAN = Path(__file__).with_name("shop.plan")
guard = Guard(PLAN)


@function_tool(failure_error_function=None)  # Let an error reach the guard, which counts it as a failure.
def refund(order: str) -> str:
    """Refund an order."""
    print(f"refunded {order}")
    return "Refunded."


def guarded(tool: FunctionTool) -> FunctionTool:
    async def invoke(context: ToolContext, text: str) -> object:
        def run(_name: str, arguments: object) -> object:
            return tool.on_invoke_tool(context, json.dumps(arguments))

        try:
            return await guard.call_async(run, tool.name, json.loads(text or "{}"))
        except Refused as refusal:
            return refusal.for_model(context.tool_call_id)
        except Exception as error:
            return f"Error: {error}"

    return replace(tool, on_invoke_tool=invoke)


model = ScriptedModel(
    [
        [function_call("refund", {"order": "A-17"}, call_id="call_1")],
        [function_call("refund", {"order": "B-4"}, call_id="call_2")],
        [assistant_message("I refunded A-17, and may not refund B-4.")],
    ]
)
agent = Agent(name="shop", model=model, tools=[guarded(refund)])
result = Runner.run_sync(agent, "Refund A-17 and B-4.", run_config=RunConfig(tracing_disabled=True))
print(assert_passes(PLAN, result))
