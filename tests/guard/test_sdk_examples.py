"""The examples for other people's SDKs, with the real packages. Each is skipped where its package is not installed."""

import asyncio
import subprocess
import sys
from importlib.util import find_spec

import pytest

from planbound import Guard
from tests.support import ROOT

PACKAGES = {"openai_agents": "agents", "pydantic_ai": "pydantic_ai", "langchain": "langchain", "mcp_client": "mcp"}


@pytest.mark.parametrize("name", PACKAGES)
def test_one_refund_runs_and_the_check_knows_that_the_other_did_not(name):
    if find_spec(PACKAGES[name]) is None:
        pytest.skip("`make test-sdks` installs this package")
    output = subprocess.check_output([sys.executable, ROOT / "examples" / "sdks" / f"with_{name}.py"], text=True)
    assert output.splitlines() == ["refunded A-17", "<SuiteReport: Passed: 1 blocked attempt (2 calls)>"]


def test_a_real_mcp_error_leaves_room_for_a_retry(host):
    mcp, servers = pytest.importorskip("mcp"), pytest.importorskip("mcp.server")
    host.under("allow tool:pay", "once pay")
    server, answers = servers.MCPServer("bank"), iter([0, 1])
    server.tool(name="pay")(lambda: str(1 / next(answers)))

    async def pay_twice():
        async with mcp.Client(server) as client:
            call_tool = Guard(host.plan).wrap(client.call_tool)
            return [(await call_tool("pay", {})).is_error for _ in range(2)]

    assert asyncio.run(pay_twice()) == [True, False]
