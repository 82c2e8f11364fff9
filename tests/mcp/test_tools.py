import shutil
from pathlib import Path
from typing import get_args

import pytest
from mcp_types import ElicitResult

from sidegraph.mcp import reading
from sidegraph.model.terms import KINDS, STATUSES
from sidegraph.recall.rank import INTENTS
from tests.mcp.client import connect
from tests.support import SHOP, Repo

CHARGE = "shop/pay.py::charge"
DRAFT = {"kind": "gotcha", "title": "Never retry a timed-out charge", "choice": "Look it up", "anchors": [CHARGE]}
READERS = {
    "get_task_context",
    "retrieve_decisions",
    "get_entity_history",
    "query_structure",
    "drill_down",
    "check_changes",
}
WRITERS = {"propose_decisions", "propose_domains", "update_anchors", "ratify"}


@pytest.fixture
def server(shop):
    with connect(shop) as connection:
        yield connection


def test_the_tool_list_is_complete_short_and_truly_annotated(shop):
    with connect(shop, process=True) as server:
        listed = server.tools()
    assert {tool.name for tool in listed.tools} == READERS | WRITERS
    assert {tool.name for tool in listed.tools if tool.annotations.read_only_hint} == READERS
    assert len(listed.model_dump_json(by_alias=True, exclude_none=True)) < 8000


def test_the_enums_are_the_model_s():
    assert (get_args(reading.Intent), get_args(reading.Kind), get_args(reading.Status)) == (
        tuple(INTENTS),
        KINDS,
        STATUSES,
    )


def test_a_read_only_server_has_no_writing_tool(shop):
    with connect(shop, "--read-only") as server:
        assert {tool.name for tool in server.tools().tools} == READERS


def test_a_record_reaches_the_agent_after_an_uncommitted_rename_and_move(shop, server):
    shop.add("Never retry", CHARGE)
    shop.commit()
    assert "Never retry" in server.call("get_task_context", files=["shop/pay.py"])
    body, rest = SHOP["shop/pay.py"].split("def refund")
    shop.write({"shop/pay.py": f"def refund{rest}", "shop/till.py": body.replace("def charge", "def take")})
    status = shop.git("status", "--porcelain")
    assert "shop/till.py::take" in server.call("get_task_context", entities=["take"])
    assert "Earlier names: shop/pay.py::charge" in server.call("get_entity_history", entity="take")
    assert shop.git("status", "--porcelain") == status


def test_aliases_work_and_other_arguments_are_errors(shop, server):
    shop.add("Never retry", CHARGE)
    assert "Never retry" in server.call("get_task_context", paths=["shop/pay.py"])
    assert "Never retry" in server.call("get_task_context", seeds="charge")
    assert "files, entities, task, intent, budget_chars" in server.call("get_task_context", error=True, file="a.py")


def test_an_empty_answer_says_why_and_where_records_are(shop, server):
    assert "no records yet" in server.call("get_task_context", files=["README.md"])
    shop.add("Never retry", CHARGE)
    text = server.call("get_task_context", files=["README.md"])
    assert "No record in force is anchored to README.md" in text
    assert f"{CHARGE} (Never retry)" in text


def test_a_proposal_is_an_agent_s_draft_even_under_a_script(shop, server):
    shop.add("Never retry timed-out charges", CHARGE, choice="Look it up")
    text = server.call("propose_decisions", drafts=[DRAFT, {"kind": "hunch"}])
    assert "near-duplicate" in text
    assert "Draft 2: 'hunch' is no kind" in text
    (draft,) = shop.json("list", "--status", "proposed")["records"]
    assert draft["author"]["kind"] == "agent"
    assert draft["title"] in server.call("retrieve_decisions", status="proposed")
    assert "Nearest: shop/pay.py::charge" in server.call(
        "propose_decisions", error=True, drafts=[DRAFT | {"anchors": ["shop/pay.py::chrage"]}]
    )


def test_domains_are_proposed(shop, server):
    server.call("propose_domains", drafts=[{"slug": "pay", "title": "Payments", "paths": ["shop/pay.py"]}])
    assert shop.titles("list", "--kind", "domain", "--status", "proposed") == ["Payments"]


def test_retrieval_combines_filters(shop, server):
    old = shop.add("Retry three times", CHARGE, context="The gateway is flaky")
    shop.add("Never retry", CHARGE, supersedes=[old], kind="constraint")
    shop.add("Totals are in cents", "shop/cart.py")
    assert "flaky" in server.call("retrieve_decisions", ids=[old[:6]])
    assert "flaky" not in server.call("retrieve_decisions", files=["shop/pay.py"])
    assert "flaky" in server.call("retrieve_decisions", files=["shop/pay.py"], include_superseded=True)
    assert "No record passes" in server.call("retrieve_decisions", query="cents", kind="constraint")
    assert "holds 2 accepted records" in server.call("retrieve_decisions")


def test_a_record_longer_than_the_budget_is_clipped(shop, server):
    record = shop.add("Long", choice="Start. " + "word " * 10_000)
    assert "Choice: Start." in server.call("retrieve_decisions", ids=[record], budget_chars=2000)


def test_structure_gives_callers_and_imports(server):
    text = server.call("query_structure", files=["shop/cart.py"], entities=["charge"])
    assert "Imports: shop/pay.py" in text
    assert "Callers: shop/cart.py::Cart.checkout" in text


def test_a_broken_rule_is_marked_in_the_structure_and_blocks_the_check(shop, server):
    rule = {"type": "forbid", "from": ["shop/pay.py"], "to": ["shop/cart.py"]}
    shop.add("Paying knows no cart", kind="constraint", rule=rule)
    shop.write({"shop/pay.py": "import shop.cart\n" + SHOP["shop/pay.py"]})
    assert "(Paying knows no cart): shop/cart.py (line 1)" in server.call("query_structure", files=["shop/pay.py"])
    assert "blocked" in server.call("check_changes").lower()
    assert "shop" in server.call("drill_down")


def test_an_agent_confirms_adds_and_repairs_but_never_moves_a_live_anchor(shop, server):
    record = shop.add("Never retry", CHARGE, "shop/pay.py::refund")
    shop.commit()
    shop.write({"shop/pay.py": SHOP["shop/pay.py"].split("def refund")[0].replace("range(RETRIES)", "range(9)")})
    assert "Only a person" in server.call("update_anchors", error=True, id=record, replace={CHARGE: "README.md"})
    server.call("update_anchors", id=record, confirm=True, replace={"shop/pay.py::refund": "Cart.total"})
    anchors = shop.show(record)["anchors"]
    assert [(a["symbol"], a["state"], a["by_agent"]) for a in anchors] == [
        ("charge", "current", True),
        ("Cart.total", "current", True),
    ]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@pytest.mark.parametrize(("choice", "status"), [("accept", "accepted"), ("drop", "rejected"), ("skip", "proposed")])
def test_ratify_records_the_person_s_answer(shop, mode, choice, status):
    decision, fact = shop.propose(DRAFT | {"facts": ["The gateway settles late"]}, agent=True)["records"]
    seen = []

    async def person(_, request):
        seen.append(request.message)
        return ElicitResult(action="accept", content={f"verdict_{decision['id']}": choice, "reason": "Wrong"})

    with connect(shop, elicitation_callback=person, mode=mode) as server:
        server.call("ratify", ids=[decision["id"]])
    assert all(text in seen[0] for text in ("Never retry", "card.debit", "settles late"))
    assert [shop.show(each["id"])["status"] for each in (decision, fact)] == [status, status]
    assert all(event["by"]["kind"] == "person" for event in shop.show(decision["id"])["events"])


def test_ratify_changes_nothing_when_nobody_answers(shop, server):
    draft = shop.add("Never retry", CHARGE, agent=True)

    async def nobody(*_):
        return ElicitResult(action="cancel")

    assert "sidegraph ratify" in server.call("ratify", ids=[draft])
    assert "takes: ids" in server.call("ratify", error=True, ids=[draft], verdict="accept")
    with connect(shop, elicitation_callback=nobody) as asking:
        assert "nothing changed" in asking.call("ratify")
    assert shop.show(draft)["status"] == "proposed"


def test_the_server_follows_branches_and_hand_edits(shop, server):
    shop.git("switch", "-qc", "work")
    record = shop.add("Never retry", CHARGE)
    shop.commit()
    assert "[accepted" in server.call("get_task_context", files=["shop/pay.py"])
    shop.git("switch", "-q", "main")
    assert "Never retry" not in server.call("get_task_context", files=["shop/pay.py"])
    shop.git("switch", "-q", "work")
    assert "[accepted" in server.call("get_task_context", files=["shop/pay.py"])
    (path,) = shop.path.glob(f".sidegraph/records/*/*{record}.json")
    path.write_text(path.read_text().replace("Never", "Always"))
    assert "[unratified]: Always retry" in server.call("get_task_context", files=["shop/pay.py"])


def test_the_server_serves_the_worktree_that_a_path_lies_in(shop, server, tmp_path):
    shop.git("worktree", "add", "-q", tmp_path / "linked")
    linked = Repo(tmp_path / "linked")
    assert str(linked.path) in server.call(
        "propose_decisions", drafts=[DRAFT | {"anchors": [f"{linked.path}/{CHARGE}"]}]
    )
    assert (linked.titles("list"), shop.titles("list")) == ([DRAFT["title"]], [])
    stranger = Repo.shop(tmp_path / "stranger")
    assert "another repository" in server.call("get_task_context", error=True, files=[f"{stranger.path}/README.md"])
    assert not (stranger.path / ".sidegraph").exists()


@pytest.mark.parametrize("damage", ["delete", "truncate", "garble"])
def test_a_running_server_survives_its_index(shop, server, damage):
    shop.add("Never retry", CHARGE)
    assert "Never retry" in server.call("get_task_context", files=["shop/pay.py"])
    local = shop.path / ".sidegraph/local"
    for path in list(local.rglob("*.db")):
        Path(path).write_bytes(b"" if damage == "truncate" else path.read_bytes()[:200] + b"\xff" * 50_000)
    if damage == "delete":
        shutil.rmtree(local)
    assert "Never retry" in server.call("get_task_context", files=["shop/pay.py"])


def test_resources(shop, server):
    record = shop.add("Never retry", CHARGE)
    assert "Mind this: Never retry" in server.resource(f"sidegraph://records/{record}")
    assert server.resource("sidegraph://rules") == "No rule is in force."
    shop.add(
        "Paying knows no cart",
        kind="constraint",
        rule={"type": "forbid", "from": ["shop/pay.py"], "to": ["shop/cart.py"]},
    )
    assert "Paying knows no cart" in server.resource("sidegraph://rules")


def test_an_agent_that_proposes_a_trigger_sees_its_matches_and_its_replay(shop, server):
    draft = {"kind": "gotcha", "title": "Floats drift", "choice": "Use fsum.", "when": [{"writes": "sum($$$)"}]}
    answer = server.call("propose_decisions", drafts=[draft])
    assert "At shop/cart.py:9: sum(" in answer and "would have spoken on 1." in answer


def test_a_list_may_come_as_json_text_or_as_one_path_in_brackets(shop):
    shop.commit({"[id]/page.tsx": "export const page = 1\n"})
    shop.add("On the page", "[id]/page.tsx")
    shop.add("On the cart", "shop/cart.py")
    with connect(shop) as server:
        assert "On the page" in server.call("get_task_context", files="[id]/page.tsx")
        both = server.call("get_task_context", files='["[id]/page.tsx"]', paths=["shop/cart.py"])
        assert "On the page" in both and "On the cart" in both
        assert "is no valid list" in server.call("get_task_context", error=True, files='["shop/cart.py"')
