"""The policy `merged`, over a bare remote."""

import time

import pytest

from sidegraph.git import Git
from tests.faults.support import CHARGE, assert_index_is_fresh
from tests.support import Repo

CONFIG = ".sidegraph/config.yaml"
MERGED, MANUAL = ({CONFIG: f"ratify_policy: {policy}\n"} for policy in ("merged", "manual"))
BROKEN_RULE = {"kind": "constraint", "rule": {"type": "forbid", "from": ["shop/cart.py"], "to": ["shop/pay.py"]}}


class Team:
    def __init__(self, folder):
        self.folder, self.remote = folder, Repo.create(folder / "remote.git", "--bare")
        self.first = Repo.shop(folder / "first")
        self.first.git("remote", "add", "origin", self.remote.path)
        self.push()

    def push(self, files=None):
        self.first.commit(files)
        self.first.git("push", "-q", "-u", "origin", "HEAD")

    def clone(self, name, *options):
        return self.remote.clone(self.folder / name, *options)

    def merge(self, branch, how="squash"):
        """Merge a pushed branch as a forge does."""
        forge = self.clone(f"forge-{branch}")
        forge.commit({f"{branch}.txt": "The trunk has moved on."})
        if how == "rebase":
            forge.git("cherry-pick", f"..origin/{branch}")
        else:
            forge.git("merge", "--no-commit", "--squash" if how == "squash" else "--no-ff", f"origin/{branch}")
            forge.commit(message="Wait longer (#12)")
        forge.git("push", "-q")
        return forge.git("rev-parse", "HEAD")


@pytest.fixture
def team(tmp_path):
    team = Team(tmp_path)
    team.push(MERGED)
    return team


def statuses(repo):
    return {record["title"]: record["status"] for record in assert_index_is_fresh(repo)}


def problems(repo):
    return " ".join(repo.json("why", CHARGE)["problems"])


@pytest.mark.parametrize("how", ["squash", "merge", "rebase"])
def test_two_developers_and_an_agent_agree_at_each_step(team, how):
    old = team.first.add("15 seconds", CHARGE)
    team.push()
    author, reviewer, shallow = team.clone("author"), team.clone("reviewer"), team.clone("shallow", "--depth=1")
    author.git("switch", "-qc", "longer")
    new = author.add("20 seconds", CHARGE, agent=True, supersedes=[old])
    author.commit()
    author.git("push", "-q", "origin", "longer")
    reviewer.git("fetch", "-q")
    reviewer.git("switch", "-q", "longer")
    assert statuses(author) == statuses(reviewer) == {"15 seconds": "accepted", "20 seconds": "proposed"}
    assert statuses(shallow) == {"15 seconds": "accepted"}
    assert new[:8] in reviewer.run("check", "--base", "origin/main", "--format", "markdown").stdout

    commit = team.merge("longer", how)
    merged = {"15 seconds": "superseded", "20 seconds": "accepted"}
    assert statuses(author)["20 seconds"] == "proposed"
    author.git("fetch", "-q")
    assert statuses(author) == merged
    reviewer.git("switch", "-q", "main")
    for clone in (reviewer, shallow, team.first, team.clone("late", "--depth=1")):
        clone.git("pull", "-q")
        assert statuses(clone) == merged
        assert clone.show(new)["accepted_by"]["kind"] == "merge"
        assert commit[:8] in clone.run("why", CHARGE).stdout
        assert (problems(clone), clone.git("status", "--porcelain")) == ("", "")
    assert how == "rebase" or f"[accepted by merge {commit[:8]}, #12]" in reviewer.run("why", CHARGE).stdout


def test_only_drafts_that_arrive_under_the_policy_are_accepted(tmp_path):
    team = Team(tmp_path)
    team.first.add("Before", CHARGE, agent=True)
    team.push()
    team.first.write(MERGED)
    team.first.add("With the policy", CHARGE, agent=True)
    team.push()
    team.first.add("Under it", CHARGE, agent=True)
    team.first.commit()
    assert set(statuses(team.first).values()) == {"proposed"}
    team.push()
    expected = {"Before": "proposed", "With the policy": "proposed", "Under it": "accepted"}
    shallow = team.clone("shallow", "--depth=1")
    assert statuses(team.first) == statuses(shallow) == expected
    assert "2 drafts may have been accepted" in problems(shallow)
    shallow.git("fetch", "-q", "--unshallow")
    assert (statuses(shallow), problems(shallow)) == (expected, "")

    team.push(MANUAL)
    team.first.add("After", CHARGE, agent=True)
    team.push()
    assert statuses(team.first) == statuses(team.clone("new")) == expected | {"After": "proposed"}
    assert "1 draft may have been accepted" in problems(team.clone("cut", "--depth=1"))
    team.push(MERGED)
    assert statuses(team.first) == expected | {"After": "proposed"}


def test_a_branch_cannot_name_itself_the_trunk(team):
    repo = team.first
    repo.git("switch", "-qc", "mine")
    team.push({CONFIG: "ratify_policy: merged\ntrunk: origin/mine\n"})
    repo.add("Mine", CHARGE, agent=True)
    team.push()
    for clone in (repo, team.clone("full", "-b", "mine"), team.clone("ci", "-b", "mine", "--single-branch")):
        assert statuses(clone) == {"Mine": "proposed"}
        assert "The trunk" in problems(clone)


def test_the_default_branch_may_name_another_trunk(team):
    team.push({CONFIG: "ratify_policy: Merged\r\ntrunk: origin/release/Next\r\n"})
    assert "origin/release/Next, cannot be seen in this clone" in problems(team.first)
    team.first.git("switch", "-qc", "release/Next")
    team.first.add("Next", CHARGE, agent=True)
    team.push()
    assert (statuses(team.first), problems(team.first)) == ({"Next": "accepted"}, "")


def test_a_merged_rule_never_switches_off_behind_a_green_check(team):
    repo = team.first
    rule = repo.add("Apart", agent=True, **BROKEN_RULE)
    repo.run("check")
    team.push()
    repo.git("switch", "-qc", "change")
    team.push(MANUAL)
    repo.run("check", code=1)
    assert "cannot be seen in this clone" in team.clone("ci", "-b", "change", "--depth=1").run("check", code=1).stdout
    next(repo.path.glob(f".sidegraph/records/*/*{rule}.json")).unlink()
    assert "vanished" in repo.run("check", "--base", "origin/main", code=1).stdout


def test_a_person_rules_on_what_a_merge_accepted(team):
    repo = team.first
    ids = {title: repo.add(title, CHARGE, agent=True) for title in ("Retired", "Undone", "Replaced", "Locked")}
    repo.run("ratify", "--drop", repo.add("Dropped", CHARGE, agent=True))
    repo.run("undo", repo.add("Taken back", CHARGE))
    team.push()
    repo.add("Rival", CHARGE, agent=True, supersedes=[ids["Locked"]])
    repo.run("retire", ids["Retired"], "--reason", "Over")
    repo.run("undo", ids["Undone"])
    repo.run("lock", ids["Locked"])
    repo.add("Successor", CHARGE, supersedes=[ids["Replaced"]])
    team.push()
    expected = dict.fromkeys(["Undone", "Taken back", "Rival"], "proposed") | {"Retired": "retired"}
    expected |= {"Replaced": "superseded", "Locked": "accepted", "Successor": "accepted", "Dropped": "rejected"}
    assert statuses(repo) == statuses(team.clone("shallow", "--depth=1")) == expected
    assert repo.json("verify")["findings"] == []
    repo.run("undo", ids["Retired"])
    repo.run("ratify", "--accept", ids["Undone"])
    assert statuses(repo) == expected | {"Retired": "accepted", "Undone": "accepted"}
    for command in (["stats"], ["log"], ["log", ids["Retired"]], ["doctor"], ["export", "okf", "--help"]):
        repo.run(*command)


def test_a_dropped_rewording_leaves_in_force_only_what_was_in_force(team):
    repo = team.first
    merged = repo.add("Merged", CHARGE, agent=True)
    team.push()
    for record in (merged, repo.add("First wording", CHARGE, agent=True)):
        edited = repo.json("edit", record, "--title", f"Edit of {record}", agent=True)["records"][0]["id"]
        repo.run("ratify", "--drop", edited)
    team.push()
    assert statuses(repo).items() >= {"Merged": "accepted", "First wording": "superseded"}.items()


def test_a_merge_of_other_words_under_a_draft_s_name_does_not_accept_it(team):
    team.first.add("Original", CHARGE, agent=True)
    (file,) = team.first.path.glob(".sidegraph/records/*/*.json")
    original = file.read_text()
    team.push({file: original.replace("Original", "Harmless")})
    team.first.write({file: original})
    assert statuses(team.first) == {"Original": "proposed"}


def test_a_trunk_that_is_rewound_takes_its_acceptance_with_it(team):
    team.first.add("Gone", CHARGE, agent=True)
    team.push()
    assert statuses(team.first) == {"Gone": "accepted"}
    team.first.git("push", "-qf", "origin", "HEAD^:main")
    assert statuses(team.first) == {"Gone": "proposed"}


def test_init_offers_the_policy_where_there_is_a_remote(tmp_path):
    options = ("init", "--yes", "--no-hooks", "--host", "none")
    assert "merged" not in Repo.shop(tmp_path / "alone").run(*options).stdout
    repo = Team(tmp_path).first
    assert "`--ratify-policy merged`" in repo.run(*options).stdout
    assert "ratify_policy: manual" in repo.read(CONFIG)
    repo.run(*options, "--ratify-policy", "merged", agent=True, code=1)
    assert "protected branch" in repo.run(*options, "--ratify-policy", "merged").stdout


@pytest.mark.parametrize("left_out", ["blob:none", "tree:0"])
def test_a_partial_clone_says_what_it_cannot_tell(team, left_out):
    team.first.add("Apart", agent=True, **BROKEN_RULE)
    team.push()
    team.push(MANUAL)
    team.remote.git("config", "uploadpack.allowFilter", "true")
    answer = team.clone("partial", f"--filter={left_out}").run("check", code=1).stdout
    assert "1 draft may have been accepted by a merge" in answer


def test_a_quick_read_runs_git_only_after_a_fetch(team, monkeypatch):
    def status():
        with team.first.index("quick") as index:
            return index.records.get(record)["status"]

    team.first.git("switch", "-qc", "change")
    record = team.first.add("Soon", CHARGE, agent=True)
    team.push()
    team.merge("change")
    for _ in range(2):  # Stamps hold only once their files are a clock tick old.
        time.sleep(0.05)
        status()
    with monkeypatch.context() as patch:
        patch.setattr(Git, "start", None)
        assert status() == "proposed"
    team.first.git("fetch", "-q")
    assert status() == "accepted"


@pytest.mark.parametrize("trunk", ["", "trunk: origin/main\n"])
def test_a_push_to_a_personal_fork_accepts_nothing(team, trunk):
    team.push({CONFIG: f"ratify_policy: merged\n{trunk}"})
    team.remote.clone(team.folder / "fork.git", "--bare")
    mine = Repo(team.folder / "fork.git").clone(team.folder / "mine")
    assert statuses(mine) == {}
    mine.git("remote", "add", "-f", "upstream", team.remote.path)
    mine.add("Mine", CHARGE, agent=True)
    mine.commit()
    mine.git("push", "-q", "origin", "main")
    assert (statuses(mine), problems(mine)) == ({"Mine": "proposed"}, "")
    mine.git("push", "-q", "upstream", "main")
    assert statuses(mine) == {"Mine": "accepted"}


def test_a_draft_that_a_shallow_clone_would_misjudge_is_named_until_a_person_settles_it(team):
    repo = team.first
    record = repo.add("Between", CHARGE, agent=True)
    team.push(MANUAL)
    assert (statuses(repo), problems(repo)) == ({"Between": "proposed"}, "")
    team.push(MERGED)
    assert statuses(repo) == {"Between": "proposed"} and record[:8] in problems(repo)
    repo.run("ratify", "--drop", record)
    team.push()
    assert statuses(repo) == statuses(team.clone("shallow", "--depth=1")) == {"Between": "rejected"}
    assert problems(repo) == ""
