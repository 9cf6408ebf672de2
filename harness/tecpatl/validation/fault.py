"""How a check says no."""


class TaskFault(Exception):
    """The task cannot be trusted as it stands. The message says why."""


def require(condition: object, fault: str) -> None:
    if not condition:
        raise TaskFault(fault)
