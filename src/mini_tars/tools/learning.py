"""The arguments of `learn`, which is both a command and a prompt."""

from mini_tars.messages import Message
from mini_tars.tools.tool import Argument

ARGUMENTS = (
    Argument("offset", "integer", Message("How many of the newest prompts to skip."), "N"),
    Argument(
        "since", "string", Message("From this date on, or in the last days, as in 30d."), "DATE"
    ),
    Argument("client", "string", Message("Only claude-code, codex, gemini or copilot."), "NAME"),
)
