"""Sets derived from the original LoCoMo and FaQuAD files. docs/scoreboard.md describes the derivation."""

import itertools
import re
import zlib
from bisect import bisect_right
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from evals.sets import Json, read

TUNING_CONVERSATIONS = ("26", "41", "43", "47", "49")
# CRC-32 of the title of each FaQuAD article in the tuning half.
TUNING_ARTICLES = """
    15e92111 1d6ec261 24770d09 2a118073 2b04dc53 2f811327 30e7e3b5 310eaf91 3b21e4df 476efddb 50ec6b57
    7a6d846f 88821e87 9889fd6f 9b6427d3 ba8bdc1d c597aef9 caa9a5ff ccc95033 e3df66f9 e5d86ceb edc3dd8d
"""

_CATEGORIES = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop"}
_BORROWED = 20  # questions of the next conversation, asked as unanswerable
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-ZÀ-Ý])")


def locomo(paths: list[Path], *, tuning_half: bool = False) -> list[Json]:
    """`locomo-facts` and `locomo-turns`, from `locomo10.json` or from a file for each conversation."""
    conversations = {}
    for path in paths:
        content = read(path)
        for sample in content if isinstance(content, list) else [content]:
            flat = sample | sample.get("conversation", {}) | sample.get("observation", {})
            conversations[sample.get("sample_id", path.stem).rpartition("-")[2]] = flat
    names = sorted(name for name in conversations if not tuning_half or name in TUNING_CONVERSATIONS)
    derived = []
    for title, facts_of in (("locomo-facts", _observations), ("locomo-turns", _turns)):
        collections = [_conversation(name, conversations[name], facts_of) for name in names]
        own_questions = [list(collection["questions"]) for collection in collections]
        for collection, others in zip(collections, own_questions[1:] + own_questions[:1], strict=True):
            borrowed = others[:: max(len(others) // _BORROWED, 1)][:_BORROWED] if len(collections) > 1 else []
            collection["questions"] += [question | {"gold": [], "type": "unanswerable"} for question in borrowed]
        derived.append({"name": title, "collections": collections})
    return derived


def _conversation(name: str, source: Json, facts_of) -> Json:
    facts, turns_of_fact = [], []
    for number in itertools.takewhile(lambda number: f"session_{number}" in source, itertools.count(1)):
        day = datetime.strptime(source[f"session_{number}_date_time"].partition(" on ")[2], "%d %B, %Y").date()
        for text, turns in facts_of(source, f"session_{number}"):
            facts.append({"id": f"f{len(facts) + 1}", "date": day.isoformat(), "text": text.strip()})
            turns_of_fact.append(set(turns))
    questions = []
    for question in source["qa"]:
        evidence = set(_turn_ids(question.get("evidence")))
        gold = [fact["id"] for fact, turns in zip(facts, turns_of_fact, strict=True) if turns & evidence]
        if gold and question["category"] in _CATEGORIES:
            questions.append({"q": question["question"], "gold": gold, "type": _CATEGORIES[question["category"]]})
    return {"name": name, "facts": facts, "questions": questions}


def _turn_ids(reference: object) -> list[tuple[int, int]]:
    return [(int(session), int(turn)) for session, turn in re.findall(r"D(\d+):(\d+)", str(reference))]


def _observations(source: Json, session: str) -> list[tuple[str, list]]:
    by_speaker = source.get(f"{session}_observation", {}).values()
    observed = [(text, _turn_ids(turns)) for text, turns in itertools.chain.from_iterable(by_speaker)]
    return sorted(observed, key=lambda observation: observation[1][:1])


def _turns(source: Json, session: str) -> Iterator[tuple[str, list]]:
    for turn in source[session]:
        photo = f" [photo: {turn['blip_caption']}]" if turn.get("blip_caption") else ""
        yield f"{turn['speaker']}: {turn['text']}{photo}", _turn_ids(turn["dia_id"])


def faquad(paths: list[Path], *, tuning_half: bool = False) -> Json:
    """`faquad`, from files in the SQuAD layout."""
    ids: dict[str, str] = {}
    questions = []
    articles = [article for path in paths for article in read(path)["data"]]
    for article in sorted(articles, key=lambda article: article["title"]):
        if tuning_half and f"{zlib.crc32(article['title'].encode()):08x}" not in TUNING_ARTICLES:
            continue
        for paragraph in article["paragraphs"]:
            context = paragraph["context"]
            starts = [0, *(gap.start() for gap in _SENTENCE_END.finditer(context))]
            texts = [context[start:end].strip()[:2000] for start, end in itertools.pairwise([*starts, None])]
            sentences = [ids.setdefault(text, f"f{len(ids) + 1}") for text in texts]
            for question in paragraph["qas"]:
                gold = {sentences[bisect_right(starts, answer["answer_start"]) - 1] for answer in question["answers"]}
                questions.append({"q": question["question"], "gold": sorted(gold), "type": "direct"})
    facts = [{"id": fact_id, "date": "2026-01-01", "text": text} for text, fact_id in ids.items()]
    return {"name": "faquad", "collections": [{"name": "faquad", "facts": facts, "questions": questions}]}
