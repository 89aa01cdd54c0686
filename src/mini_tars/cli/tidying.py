"""Keeping the memory true at the shell: edit, retire and forget."""

from argparse import Namespace

from mini_tars.cli.facts import draft_of, standard_input
from mini_tars.cli.opening import opened, resolved
from mini_tars.cli.project import AUTO, default_project
from mini_tars.cli.terminal import print_fact, remark
from mini_tars.common.text import to_json
from mini_tars.config import Settings
from mini_tars.facts import fields
from mini_tars.facts.editing import CLEARABLE
from mini_tars.messages import commands, refusals, tools
from mini_tars.models import Fact
from mini_tars.tools import facts as fact_tools

_EDITABLE = ("text", "date", *CLEARABLE)


def edit(arguments: Namespace, settings: Settings) -> None:
    given = {name: getattr(arguments, name) for name in _EDITABLE}
    if not any(value and value.strip() for value in given.values()) and given["text"] is None:
        raise refusals.NOTHING_TO_EDIT(flags=", ".join(f"--{name}" for name in _EDITABLE))
    cleared = frozenset(name for name in CLEARABLE if (given[name] or "").strip().lower() == "none")
    flags = Namespace(**given | dict.fromkeys(cleared))
    text = "" if flags.text is None else fields.text(standard_input() if flags.text == "-" else flags.text)
    project = (resolved(settings, AUTO) or fields.EVERYWHERE) if flags.project == AUTO else flags.project
    with opened(settings, "write") as service:
        fact = service.edit(arguments.id, draft_of(service, text, project, flags), cleared)
    if arguments.json:
        print(to_json({"edited": True, "fact": fact_tools.on_wire(fact), "notice": tools.NOTICE()}))
    else:
        _print_under(commands.FACT_EDITED(), [fact])


def retire(arguments: Namespace, settings: Settings) -> None:
    with opened(settings, "write") as service:
        facts = service.retire(arguments.id)
    if arguments.json:
        print(to_json(fact_tools.retired(facts)))
    else:
        _print_under(commands.FACTS_RETIRED(), facts)


def forget(arguments: Namespace, settings: Settings) -> None:
    if arguments.keep_history:
        retire(arguments, settings)
        return
    with opened(settings, "write", default_project(settings)) as service:
        forgotten = service.forget_all(arguments.id)
    if arguments.json:
        print(to_json(fact_tools.forgotten(forgotten)))
        return
    _print_under(commands.FACT_FORGOTTEN(), forgotten.facts)
    _print_under(commands.FACT_RESTORED(), forgotten.restored)
    if forgotten.uncleaned:
        remark(tools.HINT_UNCLEANED(files=", ".join(map(str, forgotten.uncleaned))))
    if forgotten.is_pending:
        remark(tools.HINT_PENDING())


def _print_under(heading: str, facts: list[Fact]) -> None:
    if facts:
        print(heading)
    for fact in facts:
        print_fact(fact)
