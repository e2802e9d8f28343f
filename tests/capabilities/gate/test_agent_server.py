import asyncio

import pytest

from tests.capabilities.gate import repositories as repos

mcp = pytest.importorskip("mcp")


def test_an_agent_can_run_checks_and_ask_for_reports_but_supply_no_verdict(tmp_path):
    repository = repos.commit(tmp_path / "study", repos.UNTESTED | {"study/split.py": repos.BY_ROW})
    (python, *arguments), environment = repos.installed_assay(tmp_path / "installed")
    server = mcp.StdioServerParameters(
        command=python, args=[*arguments, "mcp"], env=environment, cwd=repository
    )

    async def converse():
        async with mcp.Client(server) as client:

            async def call(tool, **given):
                answer = await client.call_tool(tool, given)
                return answer.content[0].text if answer.is_error else answer.structured_content

            tools = (await client.list_tools()).tools
            inputs = {name for tool in tools for name in tool.input_schema.get("properties", {})}
            assert inputs == {"step", "run_id", "before", "after", "text"}
            assert "Do not sign" in (await client.get_prompt("review")).messages[0].content.text

            before = await call("run_gate")
            assert before["status"] == "blocked"
            told = await call(
                "attach_explanation", run_id=before["run_id"], text="Fine.", status="no_findings"
            )
            assert (told["status"], told["findings"]) == ("blocked", before["findings"])

            repos.write(repository, {"study/split.py": repos.BY_PATIENT})
            assert "is dirty" in await call("run_gate")
            tried = await call("run_check", step="verify_split_overlap")
            assert "status" not in tried
            assert {each["check"]: each["verdict"] for each in tried["findings"]}["group_overlap"] == "PASS"

            repos.commit(repository, {})
            after = await call("run_gate")
            both = await call("compare_reports", before=before["run_id"], after=after["run_id"])
            assert (both["before"]["verdict"], both["after"]["verdict"]) == ("FAIL", "INCONCLUSIVE")
            assert await call("read_report", run_id=before["run_id"]) == before
            assert "No report has the run id" in await call("read_report", run_id="0")
            listed = (await call("list_reports"))["reports"]
            assert [each["status"] for each in listed] == ["blocked", "blocked", "review_required"]

    asyncio.run(converse())
