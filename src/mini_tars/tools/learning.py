"""The arguments of `learn`, which is both a command and a prompt."""

from mini_tars.messages import tools as say
from mini_tars.tools.tool import Argument

ARGUMENTS = (
    Argument("offset", "integer", say.LEARN_ARGUMENT_OFFSET, "N"),
    Argument("since", "string", say.LEARN_ARGUMENT_SINCE, "DATE"),
    Argument("client", "string", say.LEARN_ARGUMENT_CLIENT, "NAME"),
)
