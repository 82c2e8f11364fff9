"""Text on its way into FTS5, and queries on theirs. FTS5 itself folds case and accents, stems and splits snake_case."""

import re
import unicodedata
from itertools import pairwise

_CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff\u0e00-\u0e7f"
_HUMP = r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})"
_MAX_TERMS = 64
_FILLER_WORDS = """a about an and are as at be but by can did do does for from has have how i if in into is it its of
on or our should so that the their then there this to was we were what when where which why will with"""
_FILLER = frozenset(_FILLER_WORDS.split())


def searchable(text: str) -> str:
    """With the parts of camelCase words added, and each CJK character a word, so that a phrase finds any substring."""
    if not text.isascii():
        text = re.sub(f"[{_CJK}]", r" \g<0> ", unicodedata.normalize("NFKC", text))
    mixed = " ".join([word for word in text.split() if not word[1:].islower()])
    humped = re.findall(r"\b[^\W]*?(?:[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2})\w*", mixed)
    return " ".join([text, *(re.sub(_HUMP, " ", word) for word in humped)])


def terms(query: str) -> list[str]:
    """FTS5 phrases, quoted so that punctuation and words such as NOT are only text."""
    found = [term for word in _words(query) for term in _terms_of(word)]
    telling = [term for term in found if term not in _FILLER] or found
    return [f'"{term}"' for term in dict.fromkeys(telling)][:_MAX_TERMS]


def pairs(query: str) -> list[str]:
    """FTS5 phrases for each two words that follow each other."""
    words = [word.lower() for word in _words(query) if not _is_cjk(word)]
    found = (f'"{one} {two}"' for one, two in pairwise(words) if not {one, two} <= _FILLER)
    return list(dict.fromkeys(found))[:_MAX_TERMS]


def _words(query: str) -> list[str]:
    if query.isascii():  # The other pattern takes milliseconds to compile.
        return re.findall("[A-Za-z0-9]+", query)
    return re.findall(f"[{_CJK}]+|[^\\W_{_CJK}]+", unicodedata.normalize("NFKC", query))


def _terms_of(word: str) -> list[str]:
    if _is_cjk(word):
        return [" ".join(word), *map(" ".join, pairwise(word))]
    return [word] if word.islower() else [word.lower(), *re.sub(_HUMP, " ", word).lower().split()]


def _is_cjk(word: str) -> bool:
    return not word.isascii() and bool(re.match(f"[{_CJK}]", word))
