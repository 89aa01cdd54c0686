"""How a daily note starts."""

from datetime import datetime

from mini_tars.vault.notes import templates
from mini_tars.vault.notes.note import stem
from mini_tars.vault.reading.layout import Layout
from mini_tars.vault.writing.plan import Plan


def opening(plan: Plan, layout: Layout, path: str, now: datetime) -> str | None:
    """None if the user's template needs Templater: once the note exists, Obsidian would never apply it."""
    if layout.structured:
        date = now.date().isoformat()
        return f"---\ntipo: daily\ncriado: {date}\n---\n\n# {date}\n\n## {layout.sections['captures']}\n\n"
    if not layout.daily_template:
        return ""
    template = plan.read(plan.locate(layout.daily_template.removesuffix(".md") + ".md"))
    return templates.render(template or "", stem(path), now, layout.formats)
