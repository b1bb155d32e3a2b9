"""What the output of a call adds to its action."""

import re

from planbound.actions.action import Action

_FAILED_CD = r"[: ](?:cd|pushd):(?>(?:[0-9]++:)?) "  # bash and dash say `...: cd: `, and zsh `...:cd:1: `.


def after_output(action: Action, output: str) -> Action:
    """The action, given what the call printed."""
    if not action.relies_on_cd or not re.search(_FAILED_CD, output):
        return action
    doubt = "a `cd` failed and the line went on, so later paths may lie in another folder"
    return action._replace(doubts=(*action.doubts, doubt), relies_on_cd=False)
