"""What each kind of finding in a trace means, for reports that stand without the manual."""

_EXPLANATIONS = {
    "not-permitted": "A recorded call did something that the plan does not permit. Grant it, or change the task.",
    "blocked-attempt": "A recorded call tried something that the plan does not permit, and did not run.",
    "unproven": "The recording does not show enough to tell whether the plan was kept. See `gate unproven`.",
    "unreadable-record": "A record that may be a call cannot be read. It is damaged, or its shape is not known.",
    "unreadable-trace": "A trace file cannot be read, so its runs were not checked.",
    "unusable-plan": "The plan cannot be read or has errors, so no run was checked. `planbound lint` shows each error.",
    "audit": "A record of a receipt log does not replay. The log was altered, or belongs to another plan.",
}


def explanation_of(rule: str) -> str:
    contract_rule = (
        f"A recorded run breaks the contract rule `{rule}`. These rules concern the order and outcomes of calls."
    )
    return _EXPLANATIONS.get(rule, contract_rule)
