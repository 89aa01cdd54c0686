"""Telling from a hook's event whether a shell command failed, and with what output.

Each client says it differently.
"""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from mini_tars.common.text import ends

_ENDS = 1_500  # characters read from each end of an output
_GEMINIS_CODE, _COPILOTS_CODE = r"(?m)^Exit Code: -?[1-9]", r"exit code -?[1-9]\d*>\s*$"
_ADDED_BY_CLIENTS = (
    r"(?m)^(?:Exit [cC]ode:? -?\d+|Output:|Process Group PGID: \d+)|</?untrusted_context>|"
    r"<shellId:.*>"
)
_NONE_FAILED = (
    r"(?i)\b(?:0|no|nenhum)\s+(?:erro|fail|falha)\w*|\b(?:erro|fail|falha)\w*\s*[:=]\s*0\b"
)
_SIGNS_OF_FAILURE = (
    r"(?i)(?:error|exception|\berro|\bERR!|\bfail(?:ed|ure)?|\bfalh(?:a|ou))\b(?![\w/-]|\.\w)"
    r"|\b(?:fatal|traceback|panic|abort|killed|segmentation|denied|refused|rejected|timed? ?out|"
    r"invalid|cannot|can't"
    r"|could not|unable to|not found|no such|negad[ao]|recusad[ao]|não foi possível|não "
    r"encontrad[ao])"
)


def response_in(fields: Mapping[str, Any]) -> Any:
    """Return what a tool gave back, under whichever name the client has for that."""
    response = fields.get("tool_response") or fields.get("tool_result") or fields.get("tool_output")
    if "tool_output" in fields and isinstance(response, str):  # Cursor's is JSON inside a string
        with suppress(ValueError, RecursionError):
            return json.loads(response)
    return response


def output_of_failure(fields: Mapping[str, Any], *, may_guess: bool, trusts_status: bool) -> str:
    """Return the ends of a failed command's output, or "".

    It `may_guess` from the text where the client gives no status, or where a pipe may have hidden
    the real one.
    """
    text, has_failed = _outcome(fields)
    text = re.sub(_ADDED_BY_CLIENTS, "", text).strip()
    is_in_doubt = has_failed is None or not (has_failed or trusts_status)
    if is_in_doubt and may_guess:
        has_failed = bool(re.search(_SIGNS_OF_FAILURE, re.sub(_NONE_FAILED, "", text)))
    return text if has_failed else ""


def _outcome(fields: Mapping[str, Any]) -> tuple[str, bool | None]:
    """Return the ends of a command's output, and whether the client says that it failed, if it
    says.
    """
    response = response_in(fields)
    match response:
        case None if fields.get("is_interrupt"):
            return "", False
        case None:
            return _text(fields.get("error")), True
        case {"llmContent": content}:
            return _text(content), bool(re.search(_GEMINIS_CODE, _text(content)))
        case {"text_result_for_llm": content}:
            return _text(content), bool(re.search(_COPILOTS_CODE, _text(content)))
        case dict():
            return _text(*map(response.get, ("output", "stdout", "stderr"))), bool(
                response.get("exitCode")
            )
        case _:
            return _text(response), None


def _text(*parts: object) -> str:
    return ends("\n".join(part for part in parts if isinstance(part, str)), _ENDS)
