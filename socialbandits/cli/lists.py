"""Lets some options take several values, as in `--means 0.6 0.4`.

The parser can take lists itself, but would then read a file after them as a further value, and
refuse one that starts with a minus sign. So the values are told by their form, before it sees them.
"""

import re

_NAME, _SETTING = r"\w[\w-]*", r"\w[\w.-]*=[\d.:e+-]+"
_OF_ALL_COMMANDS = {"--means": r"-?[\d.][\d.,e-]*"}
_OF_FIT_AND_TIES = {
    "--policy": rf"(.+\.py:)?{_NAME}",
    "--arms": _NAME,
    "--fix": _SETTING,
    "--bounds": _SETTING,
}


def with_one_value_each(arguments: list[str]) -> list[str]:
    """Return the arguments with an option's further values joined to its first, or repeating it."""
    forms = _OF_ALL_COMMANDS | (_OF_FIT_AND_TIES if arguments[:1] in (["fit"], ["ties"]) else {})
    done: list[str] = []
    for word in arguments:
        option = done[-2] if len(done) > 2 else ""
        if (
            option not in forms
            or not re.fullmatch(forms[option], word)
            or word == "simulated-class"
        ):
            done.append(word)
        elif option in ("--means", "--arms"):
            done[-1] += f",{word}"
        else:
            done += [option, word]
    return done
