import pytest

from sidegraph.graph.keys import dockerfile
from tests.hosts.conversation import Conversation, denial

CI = """\
defaults: &defaults
  timeout: 30
  cache: true
jobs:
  test:
    <<: *defaults
    strategy:
      matrix: {python: ["3.11", "3.12"]}
      fail-fast: false
    steps:
      - uses: actions/checkout@v4
        with: {depth: 0}
      - name: Test
        run: |
          pytest --exitfirst tests/unit

      - run: make coverage report
labels:
  "app.io/name": shop
"""
CLUSTER = "---\n".join(f"kind: {kind}\nmetadata: {{name: web}}\nspec:\n  port: 80\n" for kind in ("Service", "Pod"))
PROJECT = '[tool.ruff]\nline-length = 120\nlint.select = ["E"]\n\n[[bin]]\nname = "a"\n[bin.meta]\nsize = 1\n'
PACKAGE = '{\n  // Pinned.\n  "dependencies": {\n    "react": "^18.0.0",\n    "lodash.get": "4.4.2",\n  },\n}\n'
IMAGE = "ARG V=1\nFROM node AS build\nRUN <<E\nFROM x\nE\n\nFROM nginx AS production\nRUN a \\\n  # Why.\n  && b\n"
MAKEFILE = "FLAGS := -O2\n\n.PHONY: clean\nclean: tidy\n\trm -r out\nifdef CI\n\techo done\nendif\n\nall:\n\tcc a.c\n"
SCHEMA = (
    "-- Orders.\nCREATE TABLE IF NOT EXISTS shop.orders (\n  id int,\n  total numeric(9, 2) NOT NULL,\n"
    "  PRIMARY KEY (id)\n);\nCREATE UNIQUE INDEX by_total ON shop.orders (total);\n"
)
BUCKET = 'resource "aws_s3_bucket" "logs" {\n  bucket = "logs"\n  tags = { a = 1, b = 2 }\n}\nvariable "zone" {}\n'
FILES = {
    "ci.yml": CI, "k8s.yaml": CLUSTER, "pyproject.toml": PROJECT, "package.json": PACKAGE, "Dockerfile": IMAGE,
    "Makefile": MAKEFILE, "schema.sql": SCHEMA, "main.tf": BUCKET,
}  # fmt: skip
NAMES = {
    "ci.yml::jobs.test.strategy": ("jobs.test.strategy", 7, 9),
    "ci.yml:9": ("jobs.test.strategy.fail-fast", 9, 9),
    "ci.yml:2": ("defaults.timeout", 2, 2),
    "ci.yml::jobs.test.timeout": ("jobs.test.timeout", 2, 2),
    "ci.yml:11": ("jobs.test.steps[0]", 11, 12),
    "ci.yml:15": ("jobs.test.steps[name=Test].run", 14, 15),
    "ci.yml::jobs.test.steps.1": ("jobs.test.steps[name=Test]", 13, 15),
    'ci.yml::labels."app.io/name"': ('labels."app.io/name"', 19, 19),
    "k8s.yaml::Pod/web.spec.port": ("[Pod/web].spec.port", 9, 9),
    "pyproject.toml::tool.ruff.line-length": ("tool.ruff.line-length", 2, 2),
    "pyproject.toml:1": ("tool.ruff", 1, 3),
    "pyproject.toml:3": ("tool.ruff.lint.select", 3, 3),
    "pyproject.toml:8": ("bin[name=a].meta.size", 8, 8),
    "package.json::dependencies.react": ("dependencies.react", 4, 4),
    "package.json::dependencies.lodash.get": ('dependencies."lodash.get"', 5, 5),
    "Dockerfile::production": ("production", 7, 10),
    "Dockerfile:4": ("build", 2, 5),
    "Makefile::clean": ("clean", 4, 7),
    "Makefile:1": ("FLAGS", 1, 1),
    "schema.sql::orders": ("shop.orders", 2, 6),
    "schema.sql:4": ("shop.orders.total", 4, 4),
    "schema.sql::by_total": ("by_total", 7, 7),
    "main.tf::aws_s3_bucket.logs": ("aws_s3_bucket.logs", 1, 4),
    "main.tf::var.zone": ("variable.zone", 5, 5),
}


def place(repo, record):
    (anchor,) = repo.show(record)["anchors"]
    return anchor["state"], f"{anchor['path']}::{anchor['symbol']}"


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_keys_resolve_by_name_and_by_line(repo, saved):
    from sidegraph.index.targets import exact

    repo.commit({path: saved(text) for path, text in FILES.items()})
    with repo.index() as index:
        found = {target: exact(index, target)[0] for target in NAMES}
        assert {target: tuple(each[2:]) for target, each in found.items()} == NAMES
        assert all(exact(index, str(each)) == [each] for each in found.values())


@pytest.mark.parametrize(
    ("target", "same", "changed"),
    [
        (
            "ci.yml::jobs.test.strategy",
            ('{python: ["3.11", "3.12"]}', "\n        python:\n        - '3.11' # Old.\n        - '3.12'"),
            ('"3.12"', "3.12"),
        ),
        ("ci.yml::jobs.test.timeout", ("<<: *defaults", "timeout: 30"), ("30", "31")),
        (
            "ci.yml:12",
            ("    steps:\n", "    steps:\n      - uses: other\n        with: {depth: 1}\n"),
            ("depth: 0", "depth: 2"),
        ),
        (
            "pyproject.toml::tool.ruff",
            ('lint.select = ["E"]', "[tool.ruff.lint]\nselect = [\n  'E',\n]"),
            ("120", "99"),
        ),
        ("package.json::dependencies.react", ("4.4.2", "5.0.0"), ("^18", "^19")),
        ("Dockerfile::production", ("RUN a \\\n  # Why.\n ", "run a"), ("&& b", "&& c")),
        ("Makefile::clean", ("rm -r out", "rm -r \\\n\t  out"), ("done", "over")),
        (
            "schema.sql::orders",
            ("total numeric(9, 2) NOT NULL", '"total"  NUMERIC(9,2) not\n null'),
            ("id int", "id text"),
        ),
        (
            "main.tf::aws_s3_bucket.logs",
            ("{ a = 1, b = 2 }", "{\n    b = 2 # Two.\n    a = 1\n  }"),
            ('= "logs"', '= "log"'),
        ),
    ],
)
def test_a_key_drifts_only_when_its_value_changes(repo, target, same, changed):
    path = target.partition(":")[0]
    repo.commit({path: FILES[path]})
    record = repo.add("Keep it", target)
    assert '"format": 2' in next(repo.path.glob(f".sidegraph/**/*{record}*")).read_text()
    assert same[0] in FILES[path]
    repo.commit({path: FILES[path].replace(*same)})
    assert place(repo, record)[0] == "current"
    repo.commit({path: FILES[path].replace(*changed)})
    (anchor,) = repo.show(record)["anchors"]
    assert anchor["state"] == "drifted"
    assert changed[1] in anchor["changes"]


STRATEGY = CI[CI.index("    strategy") : CI.index("    steps")]


@pytest.mark.parametrize(
    ("name", "files", "expected"),
    [
        ("fail-fast", {"ci.yml": CI.replace("  test:", "  unit:")}, "ci.yml::jobs.unit.strategy.fail-fast"),
        ("fail-fast", {"ci.yml": None, "ci/main.yaml": CI}, "ci/main.yaml::jobs.test.strategy.fail-fast"),
        ("strategy", {"ci.yml": CI.replace(STRATEGY, ""), "b.yml": f"unit:\n{STRATEGY}"}, "b.yml::unit.strategy"),
        ("fail-fast", {"ci.yml": CI + "---\nother: 1\n"}, "ci.yml::[0].jobs.test.strategy.fail-fast"),
        ("defaults.cache", {"ci.yml": CI.replace("cache: true", "debug: true")}, None),
        (
            "steps[0]",
            {"ci.yml": CI.replace("- uses: actions/checkout@v4\n        with: {depth: 0}", "- run: ls")},
            None,
        ),
    ],
)
@pytest.mark.parametrize("commit", [True, False])
def test_a_key_is_followed_or_lost_but_never_taken_for_another(repo, name, files, expected, commit):
    repo.commit({"ci.yml": CI})
    record = repo.add("Keep it", f"ci.yml::{name}")
    (repo.commit if commit else repo.write)(files)
    state, now = place(repo, record)
    assert (state, now) == ("current", expected) if expected else state == "lost"


def test_a_key_is_followed_into_another_format(repo):
    repo.commit({"pyproject.toml": PROJECT})
    record = repo.add("Wide lines", "pyproject.toml::tool.ruff.line-length")
    repo.commit({"pyproject.toml": PROJECT[PROJECT.index("[[") :], "ruff.json": '{"line-length": 120}'})
    assert place(repo, record) == ("current", "ruff.json::line-length")


def test_a_key_that_was_never_committed_is_found_by_its_anchor(repo):
    repo.commit({"a.txt": ""})
    repo.write({"ci.yml": CI})
    record = repo.add("Keep it", "ci.yml::strategy")
    repo.commit({"ci.yml": CI.replace("  test:", "  unit:")})
    assert place(repo, record) == ("current", "ci.yml::jobs.unit.strategy")


def test_a_key_outlasts_a_syntax_error(repo):
    repo.commit({"ci.yml": CI})
    record = repo.add("Keep it", "ci.yml::strategy")
    repo.commit({"ci.yml": CI + "a: [\n"})
    assert place(repo, record) == ("current", "ci.yml::jobs.test.strategy")


def test_a_wrong_name_or_a_file_that_cannot_be_read_gets_its_cause(repo):
    laughs = "a0: &a0 {x: 1}\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))
    repo.commit({"ci.yml": CI, "k8s.yaml": CLUSTER, "chart.yaml": "a: {{ .b }}\n", "laughs.yml": laughs})
    for target, cause in {
        "ci.yml::jobs.test.stratgy": "Nearest: ci.yml::jobs.test.strategy",
        "k8s.yaml::spec.port": "could be k8s.yaml::[Service/web].spec.port",
        "chart.yaml::a": "is a template",
        "laughs.yml::a0": "too large",
    }.items():
        draft = f'{{"kind": "gotcha", "title": "Keep it", "choice": "Keep it so", "anchors": ["{target}"]}}'
        assert cause in repo.run("add", "--from", "-", stdin=draft, code=None).output


SCATTERED = "[tool.ruff]\nwidth = 120\n[other]\nsize = 1\n[tool.ruff.lint]\nfix = true\n"


@pytest.mark.parametrize(
    ("target", "text", "own", "neighbour"),
    [
        ("ci.yml::strategy", CI, "false", "depth: 0"),
        ("ci.yml::jobs.test", CI, "30", "shop"),
        ("a.toml::tool.ruff", SCATTERED, "true", "size"),
        ("Makefile::FLAGS", MAKEFILE + "FLAGS += -g\n", "-g", "tidy"),
    ],
)
def test_the_guard_and_the_diff_take_all_of_a_value_and_nothing_else(repo, target, text, own, neighbour):
    path = target.partition(":")[0]
    repo.commit({path: text})
    record = repo.add("Keep it", target)
    repo.commit()
    assert not denial(Conversation(repo, "one").edit(path, neighbour))
    assert "Keep it" in denial(Conversation(repo, "two").edit(path, own))
    repo.commit({path: text.replace(own, "9876").replace(neighbour, f"x{neighbour}")})
    changes = repo.show(record)["anchors"][0]["changes"]
    assert "9876" in changes
    assert neighbour not in changes


def test_keys_are_listed_on_request_and_are_not_in_the_graph(repo):
    repo.commit({"Dockerfile": IMAGE})
    assert [each["name"] for each in repo.json("graph", "symbols", "Dockerfile")["symbols"]] == [
        "V",
        "build",
        "production",
    ]
    assert repo.json("graph", "symbols", ".")["symbols"] == []


@pytest.mark.parametrize("jobs", [2, 6])
def test_with_no_history_a_removed_key_is_not_taken_for_its_twin(repo, tmp_path, jobs):
    rows = [f"job{n}:\n  image: node\n  timeout: 30\n" for n in range(jobs)]
    repo.commit({"ci.yml": "".join(rows), "main.tf": BUCKET})
    removed, moved = repo.add("Slow", "ci.yml::job0.timeout"), repo.add("Private", "main.tf::aws_s3_bucket.logs")
    repo.commit({"ci.yml": "".join(rows[1:]), "main.tf": None, "s3.tf": BUCKET.replace('"logs" {', '"audit" {')})
    shallow = repo.clone(tmp_path / "shallow", "--depth=1")
    assert place(shallow, removed)[0] == place(repo, removed)[0] == "lost"
    assert place(shallow, moved) == place(repo, moved) == ("current", "s3.tf::aws_s3_bucket.audit")


def test_with_no_history_a_key_does_not_move_to_a_copy_that_was_always_there(shop, tmp_path):
    config = "server:\n  timeout: 30\n  host: payments.internal\n"
    shop.commit({"eu/app.yml": config, "us/app.yml": config})
    record = shop.add("Timeout", "eu/app.yml::server.timeout")
    shop.git("rm", "eu/app.yml")
    shop.commit()
    assert shop.clone(tmp_path / "shallow", "--depth=1").show(record)["anchors"][0]["state"] == "lost"


def test_a_dockerfile_full_of_unclosed_heredocs_still_has_its_stages():
    source = "FROM a AS build\n" + "".join(f"RUN cat <<END{n}\n" for n in range(20_000)) + "FROM b AS run\n"
    assert [stage.name for stage in dockerfile.read(source)] == ["build", "run"]


def test_keys_that_share_a_line_do_not_guard_each_other(repo):
    repo.commit({"app.json": '{"pool": {"size": 12, "wait": 30}}\n'})
    repo.add("Keep it", "app.json::pool.size")
    assert not denial(Conversation(repo, "other").edit("app.json", "30", "60"))
    assert "Keep it" in denial(Conversation(repo, "own").edit("app.json", "12", "24"))
    assert "Keep it" in denial(Conversation(repo, "broken").edit("app.json", "30", '"'))
