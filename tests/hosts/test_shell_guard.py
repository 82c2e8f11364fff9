"""Shell lines against the guard. The lines that it must stop are also run, to show that they change guarded code."""

import shutil
import subprocess

import pytest

from tests.hosts.conversation import Conversation, denial, titles
from tests.support import SHOP, Repo

PAY = "shop/pay.py"
SWAP = "sed -i s/card.debit/card.take/"
DIFF = """--- a/shop/pay.py
+++ b/shop/pay.py
@@ -5,3 +5,3 @@
     for attempt in range(RETRIES):
-        receipt = card.debit(amount, attempt=attempt)
+        receipt = card.take(amount, attempt=attempt)
         if receipt.settled:
"""
HARMLESS_DIFF = "--- a/shop/pay.py\n+++ b/shop/pay.py\n@@ -1,2 +1,2 @@\n-RETRIES = 3\n+RETRIES = 4\n \n"
CHANGES = f"""\
timeout -s KILL 5 rm shop/pay.py
[[ a > b ]] || echo x > shop/pay.py
case a in a) rm shop/pay.py ;; esac
git rm -r shop
git rm -rq '*.py'
git -C shop rm -r .
rm -rf shop/
rm -r ./*
rm shop/{{cart,pay}}.py
rm shop/[p]ay.py
rm "$PWD"/shop/*.py
rm "$(git rev-parse --show-toplevel)/shop/pay.py"
{SWAP} shop/*.py
{SWAP} $(find . -name '*.py')
{SWAP} `grep -rl debit shop`
{SWAP} $(cat list.txt)
find . -name '*.py' -exec {SWAP} {{}} +
find shop -type f -exec {SWAP} {{}} \\;
find .. -name pay.py -exec {SWAP} {{}} +
find . \\( -name '*.js' -o -name '*.py' \\) -not -path './docs/*' -delete
find . -path ./docs -prune -o -name '*.py' -print0 | xargs -0 {SWAP}
find . -type d -name shop -prune -exec rm -r {{}} +
find . -name '*.py' -exec sh -c '{SWAP} "$1"' _ {{}} \\;
find . -name '*.py' -exec bash -c 'for f; do {SWAP} "$f"; done' _ {{}} +
find . -name '*.py' -exec grep -q debit {{}} \\; -exec {SWAP} {{}} \\;
grep -rl debit --include='*.py' . | sort | xargs {SWAP}
git grep -l debit -- '*.py' | xargs -n 1 -I % {SWAP} %
git ls-files '*.py' | grep -v cart | xargs -I{{}} sh -c '{SWAP} {{}}'
git ls-files | xargs grep -l debit | xargs {SWAP}
ls shop/*.py | xargs rm
xargs rm < list.txt
awk 1 list.txt | xargs rm
for f in shop/*.py; do {SWAP} "$f"; done
for f in $(git ls-files shop); do sed s/debit/take/ "$f" > tmp && mv tmp "$f"; done
for n in cart pay; do {SWAP} "shop/$n.py"; done
for n in cart pay; do {SWAP} shop/${{n}}.py; done
find shop -name '*.py' | while IFS= read -r f; do {SWAP} "$f"; done
while read f; do rm "$f"; done < <(find shop -name '*.py')
while read f; do rm "$f"; done < list.txt
files=(shop/cart.py shop/pay.py); {SWAP} "${{files[@]}}"
export F="shop/cart.py shop/pay.py"; rm $F
for w in absent debit; do sed -i "s/$w/take/" shop/pay.py; done
for d in docs shop other; do (cd $d && rm -f *.py); done
for d in */; do for f in $d*.py; do rm -f "$f"; done; done
for f in shop/*.bak; do mv "$f" "${{f%.bak}}"; done
{SWAP} $(grep -rn debit shop | cut -d: -f1 | sort -u)
{SWAP} $(find shop -name '*.py' | xargs grep -l debit)
{SWAP} $(git show --name-only --format= other)
git ls-files shop | xargs -n 1 | sed 's/^ //' | xargs {SWAP}
echo 0 >& shop/pay.py
old=debit; sed -i "s/$old/take/" shop/pay.py
cd docs; cd -; eval "rm shop/pay.py"
sed -i 's/RETRIES = 3/X/;s/\\x64ebit/take/' shop/pay.py
perl -0pi -e 's/RETRIES = 3.*settled/X/s' shop/pay.py
sort -o shop/pay.py shop/pay.py
dd if=/dev/null of=shop/pay.py
cp -r docs/old/. shop
cp -r docs/old/pay.py shop/
ln -sf ../README.md shop/pay.py
mv shop ..
mv shop/pay.py shop/pay.py.bak
git mv -f shop/cart.py shop/pay.py
git checkout other -- shop
git checkout other shop/pay.py
git restore --source=other .
git reset --hard other
git cherry-pick other
git apply change.diff
cat change.diff | git apply
git diff main other | git apply
patch -p1 < change.diff
python3 -c "p='shop/pay.py'; s=open(p).read(); open(p, 'w').write(s.replace('debit', 'take'))"
""".splitlines()
CHANGES += [
    f"git apply <<'EOF'\n{DIFF}EOF",
    f"cat > new.diff <<'EOF'\n{DIFF}EOF\ngit apply new.diff",
    "true\n" * 300 + f"rm {PAY}",
]
EDITORS = [
    "gawk -i inplace '{print}' shop/pay.py",
    "ruby -pi -e 'gsub(/debit/, \"x\")' shop/pay.py",
    "ed -s shop/pay.py <<'EOF'\n6d\nw\nEOF",
    "printf '6d\\nw\\n' | ed -s shop/pay.py",
    "vim -es -c '6d' -c wq shop/pay.py",
    "sd debit take shop/pay.py",
    "patch -p1 <<'EOF'\n*** a/shop/pay.py\n--- b/shop/pay.py\n***************\nEOF",
    "patch -p1 <<'EOF'\n" + DIFF.replace(".py\n", ".py \n") + "EOF",
    "curl -so shop/pay.py file:///dev/null",
    "tac shop/pay.py | sponge shop/pay.py",
    "rsync -a docs/old/ shop",
    "fd -e py -x sd debit take",
    "rg -l debit | xargs sed -i '' s/debit/take/",
]
HARMLESS = """\
find . -name '*.py'
find . -name '*.py' -exec grep -n debit {} +
find . -name '*.py' | xargs wc -l
find . -name '*.py' | xargs sed -n 1p
find . -name '*.pyc' -delete
find . -name __pycache__ -type d -exec rm -rf {} +
find . -type d -empty -delete
find . -maxdepth 1 -name '*.py' -delete
find . -name '*.py' ! -name pay.py -delete
find . -path ./shop -prune -o -name '*.py' -exec rm {} +
find . -name '*.py' -exec sed -i s/credit/repay/ {} +
find . -name '*.py' -exec cp {} {}.bak \\;
grep -rl Cart . | xargs rm
git ls-files shop | grep -v pay | xargs rm
git diff --name-only | xargs rm
git ls-files | xargs grep -l Cart | xargs rm
git log > $(git rev-parse --short HEAD).log; git diff > "$(git branch --show-current)" 2>&1 >&2
for w in credit absent; do sed -i "s/$w/x/" shop/pay.py; done
for f in shop/*.py; do cat "$f" > "$f.copy"; done
rm -r docs; rm shop; rm -rf sho
t=$(mktemp); cat shop/pay.py > $t; rm $t
cp -r shop backup; cp README.md shop; cp -r docs shop
git mv shop store
mv shop/pay.py shop/billing.py
git rm -r --cached shop; git rm -rn shop
git checkout -- .; git restore shop; git reset --hard; git stash; git stash pop; git clean -fd
git checkout other; git checkout -b new; git switch main; git reset other; git restore --staged .
git checkout other -- README.md
git apply --check change.diff; git apply --stat change.diff; patch --dry-run -p1 < change.diff
git apply harmless.diff
git diff other; git log -p shop; git show other:shop/pay.py; git stash list; git status
git commit -m "rm -r shop"; echo 'rm -r shop $(rm -r shop)'
python3 -c "print(open('shop/pay.py').read())"
vim -es -c '1p' -c q shop/pay.py; awk 1 shop/pay.py; perl -ne print shop/pay.py
ruby -rminitest/autorun shop/pay.py; perl tool.pl -input shop/pay.py
command -v patch; command -V rm shop/pay.py; patch --version; git am --resolved
[[ -n $a && $a > shop/pay.py ]] && echo later
case $1 in a) echo a ;; patch) echo b ;; esac
""".splitlines()
HARMLESS.append("git commit -m \"$(cat <<'EOF'\nDon't (ever) say \"\nrm -r shop\nEOF\n)\"")


@pytest.fixture
def shop(shop):
    files = {"change.diff": DIFF, "harmless.diff": HARMLESS_DIFF, "list.txt": f"{PAY}\n", "docs/old/pay.py": "x = 1\n"}
    shop.commit(files | {f"{PAY}.bak": "x = 1\n"})
    shop.add("Charges", f"{PAY}::charge", kind="gotcha")
    shop.commit()
    shop.git("switch", "-qc", "other")
    shop.commit({PAY: SHOP[PAY].replace("debit", "take")})
    shop.git("switch", "-q", "main")
    return shop


def stopped(repo, lines):
    answers = (Conversation(repo, f"call{n}{line}").tool("Bash", command=line) for n, line in enumerate(lines))
    return [line for line, answer in zip(lines, answers, strict=True) if titles(denial(answer)) == ["Charges"]]


def test_a_line_that_changes_guarded_code_is_stopped(shop):
    assert stopped(shop, CHANGES + EDITORS) == CHANGES + EDITORS


def test_a_line_that_leaves_guarded_code_alone_passes(shop):
    assert [line for line in HARMLESS if denial(Conversation(shop, line).tool("Bash", command=line))] == []


@pytest.mark.skipif(not all(map(shutil.which, ["bash", "perl", "patch", "tac"])), reason="the lines use GNU programs")
def test_the_stopped_lines_do_change_guarded_code(shop, tmp_path):
    for number, line in enumerate(CHANGES):
        copy = Repo(shutil.copytree(shop.path, tmp_path / f"run{number}/repo", ignore=shutil.ignore_patterns("local")))
        subprocess.run(["bash", "-c", line], cwd=copy.path, capture_output=True, stdin=subprocess.DEVNULL)
        assert not (copy.path / PAY).exists() or SHOP[PAY][12:] not in copy.read(PAY), line


def test_discarding_work_is_stopped_only_if_it_is_in_guarded_code(shop):
    lines = ["git checkout .", "git checkout -- shop/pay.py", "git restore shop", "git reset --hard", "git stash -u"]
    lines += ["git checkout -f other", "git restore $(git diff --name-only)", "git diff | git apply -R"]
    shop.write({PAY: SHOP[PAY].replace("debit", "draw")})
    assert stopped(shop, [*lines, "git switch -c shop"]) == lines
    shop.git("stash")
    assert stopped(shop, ["git stash pop", "git stash drop"]) == ["git stash pop"]
    shop.write({PAY: SHOP[PAY].replace("credit", "repay")})
    assert stopped(shop, [f"{line} " for line in lines[:-1]]) == []


def test_undoing_a_commit_in_guarded_code_is_stopped(shop):
    shop.git("switch", "-q", "other")
    lines = ["git revert --no-edit HEAD", "git apply -R change.diff"]
    assert stopped(shop, [*lines, "git revert --abort"]) == lines


def test_a_wildcard_is_followed_to_its_last_match(shop):
    shop.write({f"shop/a{number}.py": "" for number in range(300)})
    lines = ["rm shop/*.py", "for f in shop/*.py; do rm $f; done", "rm **/*.py"]
    assert stopped(shop, lines) == lines


def test_a_command_on_the_whole_work_tree_that_reaches_the_store_is_held_back_once(shop):
    chat = Conversation(shop)

    def warned(lines):
        return [line for line in lines if ".sidegraph/" in denial(chat.tool("Bash", command=line))]

    passing = ["find . -name '*.pyc' -delete", "find . -name '*.json' -exec sed -i s/absent/x/ {} +", "git clean -fd"]
    assert warned([*passing, "git stash", "git reset --hard", "sed -i s/Charges/x/ **/*.json"]) == []
    shop.add("Not committed")
    lines = ["find . -delete", "git clean -fd", "grep -rl Charges . | xargs sed -i s/Charges/x/", "cd shop; rm -r .."]
    assert warned(lines) == lines
    assert warned(lines) == []


def test_a_folder_beside_the_work_tree_is_not_taken_for_one_inside(shop):
    beside, inside = f"rm -r '{shop.path}shop'", f"rm -r '{shop.path}/shop'"
    assert stopped(shop, [beside, inside]) == [inside]


def test_temporary_files_and_comparisons_are_no_new_files_in_a_guarded_folder(shop):
    shop.add("Charges", "shop", kind="constraint")
    lines = ["cd $(mktemp -d) && ls > a.py", 'ls > "$TMPDIR/log"', "(( n > 5 )) && echo $((n>6))", "ls > a.py"]
    assert stopped(shop, [f"cd shop; {line}" for line in lines]) == ["cd shop; ls > a.py"]
