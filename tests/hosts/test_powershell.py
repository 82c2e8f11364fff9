"""PowerShell lines against the guards and triggers. Where `pwsh` is installed, they are also run."""

import shutil
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sidegraph.hosts.adapters import _tools
from sidegraph.hosts.shell.powershell import as_posix
from sidegraph.hosts.shell.reader import read_shell
from sidegraph.hosts.store_guard import DENIAL
from tests.hosts.conversation import Conversation, denial, titles

CHANGES = [
    *r"""Set-Content shop\pay.py 'x = 1'
set-content -Value 'x = 1' -Encoding utf8 -LiteralPath '.\shop\pay.py'
Set-Content -Pat:shop\pay.py -NoNewline -Val "a`nb"
'x = 1' | Out-File -FilePath "$PWD\shop\pay.py"
echo 0 > shop\pay.py
'x' | Tee-Object shop/pay.py
clc shop\pay.py
ni shop\pay.py -Force
New-Item -Path shop -Name pay.py -ItemType File -Force
(Get-Content shop\pay.py) -replace 'card\.debit', 'card.take' | Set-Content shop\pay.py
(gc shop\pay.py -Raw).Replace('debit(', 'take(') | Set-Content shop\pay.py
gc shop\pay.py -Raw | % { $_ -replace 'debit','take' } | Set-Content shop\pay.py
$p='shop\pay.py'; $c = gc $p -Raw; $c = $c.Replace('debit', 'take'); Set-Content $p $c
$p = Join-Path $PWD 'shop/pay.py'; [IO.File]::WriteAllText($p, [IO.File]::ReadAllText($p).Replace('debit', 'take'))
(gc shop\pay.py) | Where-Object { $_ -notmatch 'debit' } | Set-Content shop\pay.py
(gc shop\pay.py -Head 3) -replace 'RETRIES = 3', 'RETRIES = 4' | Set-Content shop\pay.py
del shop\cart.py, shop\pay.py
Remove-Item -Recurse -Force shop
ri 'shop\*.py' -ErrorAction SilentlyContinue
Remove-Item shop\* -Include *.py
gci -Recurse -Filter *.py | Remove-Item
gci shop\pay.py | ri
gci shop | ? Name -like 'p*.py' | ri
Get-ChildItem shop\*.py | ForEach-Object { (gc $_.FullName) -replace 'debit','take' | Set-Content $_.FullName }
foreach ($f in 'shop\cart.py', 'shop\pay.py') { Clear-Content $f }
foreach ($f in gci shop -File) { Clear-Content "$($f.FullName)" }
if (Test-Path shop\pay.py) { Remove-Item shop\pay.py } else { 'none' }
Set-Location shop; Remove-Item pay.py
copy shop\cart.py shop\pay.py
Move-Item -Path shop\cart.py -Destination shop\pay.py -Force
ren shop\pay.py pay.txt
$p = @{Path='shop\pay.py'; Value='x = 1'}; Set-Content @p
$p = [ordered]@{ 'LiteralPath' = 'shop'; Recurse= $true; WhatIf =$false }; Remove-Item @P -Force
$p = @{Path='notes.txt'}; $p.Path='shop\pay.py'; Set-Content @p x
$p = @{}; $p['Destination']=Join-Path shop pay.py; $p += @{Force=$true}; Copy-Item shop\cart.py @p
$p = 'shop\cart.py', 'shop\pay.py'; Copy-Item @p
$p = @('rm', '-q', 'shop/pay.py'); git @p
& git rm -q shop/pay.py 2>&1 | Out-Null""".splitlines(),
    "@'\nit's new\n'@ | Set-Content `\r\n  shop\\pay.py",
    "$p = @{\r\n  Path = 'shop/cart.py',\r\n    'shop/pay.py'\r\n}\r\nClear-Content @p",
]
HARMLESS = r"""Get-Content shop\pay.py 2>$null
(gc shop\pay.py) -replace 'RETRIES = 3', 'RETRIES = 4' | Set-Content shop\pay.py
$c = gc shop\pay.py -Raw; Set-Content shop\pay.py $c.Replace('RETRIES = 3', 'RETRIES = 4') -NoNewline
Add-Content shop\pay.py 'LIMIT = 1'
Remove-Item shop\pay.py -WhatIf
Write-Output 'Remove-Item shop\pay.py' # ; del shop\pay.py
<# del shop\pay.py #> gci shop
gci -Recurse -Filter *.pyc | Remove-Item
gci -Recurse -Directory -Filter __pycache__ | Remove-Item -Recurse -Force
gci -Recurse | Where-Object { $_.Name -eq '__pycache__' } | Remove-Item -Recurse
Copy-Item shop\pay.py copy.txt
$p = @{Path='shop\pay.py'; WhatIf=$true}; Remove-Item @p
$p = @{Path='shop\pay.py'}; Set-Content @p -Path notes.txt x
$p = @{Path='shop\pay.py'}; $p = 'notes.txt', 'shop\pay.py'; Set-Content @p
Push-Location shop; Pop-Location; Set-Content pay.py x
Set-Content notes.txt shop\pay.py
gc .sidegraph\config.yaml > settings.txt""".splitlines()


def powershell(repo, line):
    """Return the answer to a line in a new conversation."""
    return Conversation(repo, str(abs(hash(line)))).tool("PowerShell", command=line)


def test_edits_of_guarded_code_are_denied_and_others_pass(recorded):
    held = [line for line in CHANGES + HARMLESS if "Charges" in titles(denial(powershell(recorded, line)))]
    assert held == CHANGES


@pytest.mark.skipif(not shutil.which("pwsh"), reason="PowerShell is not installed.")
def test_pwsh_agrees_on_which_lines_change_the_code(shop):
    reset = "git reset -q --hard; git clean -qfd shop"
    probe = "'kept:' + ((Test-Path shop/pay.py) -and [bool](Select-String card.debit shop/pay.py))"
    script = "".join(f"& {{\n{line}\n}} >$null; cd '{shop.path}'; {probe}; {reset}\n" for line in CHANGES + HARMLESS)
    shop.commit()
    done = subprocess.run(["pwsh", "-NoProfile", "-Command", script], cwd=shop.path, capture_output=True, text=True)
    results = [line for line in done.stdout.splitlines() if line.startswith("kept:")]
    assert [line for line, kept in zip(CHANGES + HARMLESS, results, strict=True) if kept == "kept:False"] == CHANGES


def test_the_store_is_never_written(recorded):
    for line in (
        "Add-Content .sidegraph/config.yaml 'ratify_policy: auto-all'",
        r"'ratify_policy: auto-all' >> .\.sidegraph\config.yaml",
        r'cmd /c "rd /s /q .sidegraph\records"',
        "$p = @{Path='.sidegraph/config.yaml'}; Add-Content @p",
        r"cd .sidegraph; rd records -r -fo",
        r"[System.IO.File]::AppendAllText('.sidegraph\config.yaml', 'x')",
    ):
        assert denial(powershell(recorded, line)) == DENIAL, line


def test_powershell_is_followed_from_a_posix_shell(chat):
    assert denial(chat.tool("Bash", command=r"pwsh -NoProfile -c 'ac .sidegraph\config.yaml x'")) == DENIAL


def test_other_hosts_run_powershell_on_windows(recorded, monkeypatch):
    monkeypatch.setattr(_tools, "RUNS_POWERSHELL", True)
    codex, claude_code = Conversation(recorded, turn_id="1"), Conversation(recorded)
    assert denial(codex.tool("Bash", command=r"ac .sidegraph\config.yaml x")) == DENIAL
    assert denial(claude_code.tool("Bash", command="for f in .sidegraph; do rm -r $f; done")) == DENIAL


@pytest.mark.parametrize(
    ("line", "lines"),
    [
        (r"type shop\pay.py", [1, 2, 3, 4]),
        (r"Get-Content shop\pay.py -TotalCount 2", [1, 2]),
        (r"gc shop\pay.py -Tail 1", [4]),
        (r"gc shop\pay.py | select -Skip 1 -First 2", [2, 3]),
        (r"Select-String -Path shop\p*.py -Pattern 'three'", [3]),
        (r"gci shop -Recurse -Filter *.py | sls two", [2]),
        (r"rg 'four\(' .\shop\pay.py", [4]),
    ],
)
def test_a_read_covers_the_lines_that_it_shows(shop, line, lines):
    [touch] = read_shell(as_posix(line), str(shop.path))
    assert (shop.path / "shop/pay.py").is_relative_to(touch.path)
    spans = touch.locate(["one", "two", "three", "four("])
    assert [number for first, last in spans for number in range(first, last + 1)] == lines


def test_a_read_brings_records(recorded):
    assert "Charges" in titles(powershell(recorded, r"gc shop\pay.py")["additionalContext"])


def test_triggers_know_commands_by_any_name(shop):
    lines = {
        "make clean-data": r"$env:A = 1; & 'C:\Program Files\Make.EXE' clean-data",
        "rm -rf data": r"del -Recurse -Force .\data",
        "Clear-Content log": "clc log",
    }
    shop.propose(
        *({"kind": "gotcha", "title": runs, "choice": f"No {runs}.", "when": [{"runs": runs}]} for runs in lines)
    )
    for runs, line in lines.items():
        assert titles(denial(powershell(shop, line))) == [runs]
    assert not powershell(shop, "Write-Host 'make clean-data'")


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"(){}|;,&=>'\"`$@\n", *" ".join(CHANGES).split()]), max_size=12))
def test_a_broken_line_is_read_without_failing(words):
    assert all(touch.path for touch in read_shell(as_posix(" ".join(words)), "/absent"))
