"""Telling from a hook's event whether a shell command failed, and with what output.

Each client says it differently.
"""

import json
import re
from collections.abc import Mapping
from typing import Any

from mini_tars.common.text import head_and_tail

_ENDS = 1_500  # characters read from each end of an output
_GEMINIS_BAD_STATUS = r"(?m)^Exit Code: -?[1-9]"
_COPILOTS_BAD_STATUS = r"exit code -?[1-9]\d*>\s*$"
_ADDED_BY_CLIENTS = r"""(?mx)
      ^(?: Exit[ ][cC]ode:?[ ]-?\d+ | Output: | Process[ ]Group[ ]PGID:[ ]\d+ )
    | </?untrusted_context>
    | <shellId:.*>
"""
_NONE_FAILED = r"""(?ix)
      \b (?:0|no|nenhum) \s+ (?:erro|fail|falha) \w*    # "no errors"
    | \b (?:erro|fail|falha) \w* \s* [:=] \s* 0 \b      # "failures: 0"
"""
_SIGNS_OF_FAILURE = r"""(?ix)
      (?: error | exception | \berro | \bERR! | \bfail(?:ed|ure)? | \bfalh(?:a|ou) ) \b
      (?! [\w/-] | \.\w )    # but not in the name of a folder or a file
    | \b (?: fatal | traceback | panic | abort | killed | segmentation
           | denied | refused | rejected | timed?[ ]?out | invalid
           | cannot | can't | could[ ]not | unable[ ]to | not[ ]found | no[ ]such
           | negad[ao] | recusad[ao] | não[ ]foi[ ]possível | não[ ]encontrad[ao]
         )
"""


def response_in(fields: Mapping[str, Any]) -> Any:
    """Return what a tool gave back, under whichever name the client has for that."""
    response = fields.get("tool_response") or fields.get("tool_result") or fields.get("tool_output")
    if "tool_output" not in fields or not isinstance(response, str):
        return response
    try:
        return json.loads(response)  # Cursor's is JSON inside a string
    except (ValueError, RecursionError):
        return response


def output_of_failure(fields: Mapping[str, Any], *, may_guess: bool, trusts_status: bool) -> str:
    """Return the ends of a failed command's output, or "".

    It `may_guess` from the text where the client gives no status, or where a pipe may have hidden
    the real one.
    """
    output, has_failed = _outcome(fields)
    output = re.sub(_ADDED_BY_CLIENTS, "", output).strip()
    if has_failed:
        return output
    is_in_doubt = has_failed is None or not trusts_status
    if is_in_doubt and may_guess and _reads_as_a_failure(output):
        return output
    return ""


def _reads_as_a_failure(output: str) -> bool:
    without_good_news = re.sub(_NONE_FAILED, "", output)
    return bool(re.search(_SIGNS_OF_FAILURE, without_good_news))


def _outcome(fields: Mapping[str, Any]) -> tuple[str, bool | None]:
    """Return the ends of a command's output, and whether it failed: None if no status is given."""
    response = response_in(fields)
    match response:
        case None if fields.get("is_interrupt"):
            return "", False
        case None:
            return _ends_of(fields.get("error")), True
        case {"llmContent": content}:
            output = _ends_of(content)
            return output, bool(re.search(_GEMINIS_BAD_STATUS, output))
        case {"text_result_for_llm": content}:
            output = _ends_of(content)
            return output, bool(re.search(_COPILOTS_BAD_STATUS, output))
        case dict():
            output = _ends_of(
                response.get("output"), response.get("stdout"), response.get("stderr")
            )
            return output, bool(response.get("exitCode"))
        case _:
            return _ends_of(response), None


def _ends_of(*parts: object) -> str:
    text = "\n".join(part for part in parts if isinstance(part, str))
    return head_and_tail(text, _ENDS)
