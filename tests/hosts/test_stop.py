import time


def work(chat, files=3):
    for number in range(files):
        for event in ("PreToolUse", "PostToolUse"):
            chat.send(event, tool_name="Write", tool_input={"file_path": f"{number}.py"}, tool_use_id=str(number))


def reminded(chat, **fields):
    answer = chat.send("Stop", **fields)
    assert not answer or (answer["decision"] == "block" and "propose_decisions" in answer["reason"])
    return bool(answer)


def test_one_reminder_and_only_after_substantial_work(chat):
    chat.read("shop/pay.py")
    work(chat, 2)
    assert not reminded(chat)
    work(chat)
    assert not reminded(chat, stop_hook_active=True)
    assert reminded(chat)
    work(chat)
    assert not reminded(chat)


def test_another_needs_both_half_an_hour_and_ten_commits(chat, monkeypatch):
    work(chat)
    assert reminded(chat)
    work(chat)
    for _ in range(9):
        chat.repo.commit()
    later = time.time() + 31 * 60
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: later)
        assert not reminded(chat)
    chat.repo.commit()
    assert not reminded(chat)
    monkeypatch.setattr(time, "time", lambda: later)
    assert reminded(chat)


def test_an_agent_that_has_just_proposed_is_not_reminded(chat):
    work(chat)
    chat.send("PostToolUse", tool_name="mcp__plugin_sidegraph_sidegraph__propose_decisions", tool_response=[])
    assert not reminded(chat)
