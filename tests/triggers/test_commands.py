"""Which shell lines a `runs` trigger takes for its command."""

import pytest

from sidegraph.hosts.shell.reader import read_commands
from sidegraph.triggers.kind import Action
from sidegraph.triggers.registry import load

FIRES = {
    "make clean-data": [
        "make clean-data",
        "cd shop && make -j4 clean-data 2>&1 | tail",
        "make -C shop build clean-data V=1",
        "sudo -u app env X=1 timeout -k 5 30s /usr/bin/make clean-data",
        "bash -lc 'true; make clean-data'",
        'echo "$(make clean-data)"',
        "if true; then make 'clean-data'; fi",
        "for t in build clean-data; do make $t; done",
        "echo clean-data | xargs make",
        "sh <<EOF\nmake clean-data\nEOF",
        "(make \\\n clean-data) &",
    ],
    "git push --force": ["git -C shop push origin main --force", "git push -f", "git -c a=b push -uf origin x"],
    "git commit --no-verify": ["git commit -nm 'x'", "git commit -m x --no-verify"],
    "./deploy.sh": ["bash -e ./deploy.sh"],
    "git add .": ["git add ./", "git add a.py ."],
    "rm -rf data": ["rm -fr ./data/", "rm -r -f build data", "rm --recursive --force data"],
    "pytest": ["uv run --with x pytest -q", "python3.12 -X dev -m pytest", ".venv/bin/pytest", "poetry run pytest"],
    "pytest -n auto": ["pytest tests -n auto", "pytest -n=auto"],
    "jest": ["npx -y jest@29", "pnpm --filter a exec jest", "yarn jest"],
    "npm install": ["npm i lodash", "npm --prefix web install"],
    "npm test": ["npm run test", "npm t"],
    "pip install": ["python -m pip install x", "pip3 install x"],
    "python manage.py flush": ["./manage.py flush", "uv run python shop/manage.py flush --noinput"],
    "python": ["python3 a.py", "python -c 1"],
    "docker compose down -v": ["docker-compose -f a.yml down --volumes"],
    "cargo update": ["cargo +nightly update -p a"],
    "kubectl delete --namespace=prod*": ["kubectl --namespace production delete pod x"],
    "make db-*": ["make db-reset"],
    "UPDATE=1 go test": ["UPDATE=1 go test ./...", "export UPDATE=1; go test"],
    "cargo install": ["cargo install ripgrep --version 14", "rtk cargo install --version=14 ripgrep"],
    "kubectl apply": ["kubectl apply --dry-run=none -f a.yml", "op run -- kubectl apply -f a.yml"],
    "pnpm run build": ["pnpm build", "pnpm --filter web run build"],
    "npm run test": ["npm test", "npm run -s test"],
}
SILENT = {
    "make clean-data": [
        "echo make clean-data",
        "grep -rn 'make clean-data' .",
        "git commit -m 'Warn of make clean-data'",
        "cat > notes.md <<EOF\nmake clean-data\nEOF",
        "ls # make clean-data",
        "make clean-data-cache",
        "make --dry-run clean-data",
        "make -n clean-data",
        "make clean; ls clean-data",
    ],
    "git push --force": ["git push --force-with-lease", "git push; rm --force x", "git push --help"],
    "git merge": ["git log --grep merge", "git --no-pager log --grep merge", "git merge-base a b"],
    "git commit --no-verify": ["git commit -m '--no-verify'", "git commit -am x", "git commit -uno"],
    "git clean -f": ["git clean -fdn"],
    "./deploy.sh": ["bash -n deploy.sh", "node -e deploy.sh"],
    "bun test": ["bun bd test"],
    "pip install": ["uv pip install x", "pip uninstall x"],
    "pytest": ["command -v pytest", "which pytest", "pip install pytest", "python -c pytest", "uv add pytest"],
    "pytest -n auto": ["pytest -n 4"],
    "go test -race": ["go test -trace x"],
    "UPDATE=1 go test": ["go test", "go test; export UPDATE=1"],
    "npm publish": ["npm run publish"],
    "pnpm run *": ["pnpm install"],
    "kubectl apply": ["kubectl apply --dry-run=client -f a.yml", "kubectl apply --version"],
}


def fires(line, **trigger):
    loaded = load(trigger)
    found = loaded.fires(Action(commands=[each.words for each in read_commands(line, "/nowhere")]))
    assert not found or all(cue in line for cue in loaded.cues()[0])
    return bool(found)


@pytest.mark.parametrize(("runs", "line"), [(runs, line) for runs, lines in FIRES.items() for line in lines])
def test_a_command_is_found_behind_what_wraps_or_chains_it(runs, line):
    assert fires(line, runs=runs)


@pytest.mark.parametrize(("runs", "line"), [(runs, line) for runs, lines in SILENT.items() for line in lines])
def test_a_command_that_is_only_named_or_is_another_one_does_not_fire(runs, line):
    assert not fires(line, runs=runs)


def test_unless_spares_a_command_by_its_own_words_or_its_wrappers():
    assert not fires("cargo update -p a --precise=1.0", runs="cargo update", unless=["--precise"])
    assert not fires("uv run bash -c 'cd a; pytest'", runs="pytest", unless=["uv"])
    assert not fires("poetry run pytest", runs="pytest", unless=["uv", "poetry run"])
    assert not fires("export BUILD=1 && mix test", runs="mix test", unless=["BUILD=1"])
    assert fires("uv sync && pytest", runs="pytest", unless=["uv"])


def test_a_huge_line_is_judged_in_bounded_time():
    assert not fires("sudo " * 50_000 + "ls " + "a" * 100_000, runs="l*a*a*a*b a*a*a*b")
