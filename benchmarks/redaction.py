"""How many made-up secrets `redact` removes whole, and how much harmless text it touches.

    python -m benchmarks.redaction [--show] [--docs FOLDER]... [SAMPLES]...

A samples file has one sample a line, under `## tokens`, `## passwords` or `## harmless`. A secret lies between « and »,
⏎ is a line end, and ‹alphabet:length› is filled in at run time, so that no file holds anything shaped like a token.
"""

import argparse
import random
import re
import string
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from sidegraph.store.redact import MARK, redact

SAMPLES = Path(__file__).parent.parent / "tests/data/redaction"
B62 = string.ascii_letters + string.digits
ALPHABETS = {
    "b62": B62,
    "b64": B62 + "+/",
    "url": B62 + "-_",
    "b36": string.ascii_lowercase + string.digits,
    "B36": string.ascii_uppercase + string.digits,
    "hex": "0123456789abcdef",
    "HEX": "0123456789ABCDEF",
    "abc": string.ascii_letters,
    "low": string.ascii_lowercase,
    "num": string.digits,
}
SETTINGS = ("{}", "We tried {} and it failed.", "Use `{}` on staging", '{{"value": "{}"}}', "It was in the log ({}).")


class Sample(NamedTuple):
    group: str
    origin: str
    text: str
    expected: str

    @property
    def right(self) -> bool:
        """Every secret is gone whole, and every other character is still there."""
        return redact(self.text) == self.expected


def samples(path: Path, draws: int) -> Iterator[Sample]:
    """Each line `draws` times with new values. A line that is nothing but a secret goes into a sentence."""
    chance, group = random.Random(path.name), ""
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("## "):
            group = line[3:]
        elif line:
            for draw in range(draws):
                text = _fill(line, chance)
                if re.fullmatch("«[^»]*»", line):
                    text = SETTINGS[draw % len(SETTINGS)].format(text)
                yield Sample(group, line, re.sub("[«»]", "", text), re.sub("«[^»]*»", MARK, text))


def paragraphs(folder: Path) -> Iterator[Sample]:
    for path in sorted(folder.rglob("*")):
        if path.suffix in (".txt", ".rst", ".md") and path.is_file():
            for text in re.split(r"\n\s*\n", path.read_text(encoding="utf-8", errors="replace")):
                about = re.search(r"(?i)\b(?:key|token|password|secret)", text)
                yield Sample("about secrets" if about else "other", text, text, text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("samples", nargs="*", type=Path, default=sorted(SAMPLES.iterdir()))
    parser.add_argument("--docs", action="append", type=Path, default=[], help="a folder of text with no real secret")
    parser.add_argument("--show", action="store_true", help="print what was wrong")
    options = parser.parse_args()
    sets = {path: samples(path, 20) for path in options.samples} | {path: paragraphs(path) for path in options.docs}
    for path, found in sets.items():
        every = list(found)
        wrong = [sample for sample in every if not sample.right]
        missed = Counter(sample.group for sample in wrong)
        for group, total in Counter(sample.group for sample in every).items():
            print(f"{path}, {group}: {total - missed[group]} of {total} right ({1 - missed[group] / total:.2%})")
        for sample in {sample.origin: sample for sample in wrong}.values() if options.show else ():
            print(f"  {sample.text!r}\n    {redact(sample.text)!r}")


def _fill(line: str, chance: random.Random) -> str:
    line = line.replace("⏎", "\n").replace("‹uuid›", "‹hex:8›-‹hex:4›-4‹hex:3›-a‹hex:3›-‹hex:12›")
    return re.sub(r"‹(\w+):(\d+)›", lambda slot: "".join(chance.choices(ALPHABETS[slot[1]], k=int(slot[2]))), line)


if __name__ == "__main__":
    main()
