"""A set as it is when keywords are given at only some moments. Whatever keywords a set is left with are used."""

from typing import NamedTuple

from evals import sets


class Mode(NamedTuple):
    saved_every: int  # 1 is every fact, 2 every second one, 0 none
    searching: bool


MODES = {
    "none": Mode(0, searching=False),
    "saving": Mode(1, searching=False),
    "searching": Mode(0, searching=True),
    "both": Mode(1, searching=True),
    "half": Mode(2, searching=False),
}


def given(dataset: sets.Json, mode: str) -> sets.Json:
    """A copy of `dataset` with only the keywords that this mode gives."""
    saved_every, searching = MODES[mode]
    steps = {"facts": saved_every, "changes": saved_every, "questions": int(searching)}
    collections = [
        collection | {key: _kept(collection[key], step) for key, step in steps.items() if key in collection}
        for collection in dataset["collections"]
    ]
    return dataset | {"collections": collections}


def _kept(items: list[sets.Json], step: int) -> list[sets.Json]:
    return [item if step and number % step == 0 else item | {"keywords": []} for number, item in enumerate(items)]


def any_in(dataset: sets.Json) -> bool:
    return any(fact.get("keywords") for collection in dataset["collections"] for fact in collection["facts"])


def attached(dataset: sets.Json) -> sets.Json:
    """A public set with the keywords written for it, which are kept apart from it by id, if they are at hand."""
    path = sets.SHARED / "evals" / "keywords" / f"{dataset['name']}.json"
    if not path.exists():
        return dataset
    written = sets.read(path)
    collections = [
        collection
        | {key: [item | {"keywords": written[key].get(item["id"], [])} for item in collection[key]] for key in written}
        for collection in dataset["collections"]
    ]
    return dataset | {"collections": collections}
