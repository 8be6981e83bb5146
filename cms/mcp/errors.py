"""A failure in the words of a tool error: what went wrong, and what the model can do next."""

from pydantic import ValidationError

from cms.service.serving.remedies import Remedies

REMEDIES = Remedies(
    {
        "`cms search` and `cms history` give ids": "`recall` gives ids",
        "`cms memories --all` lists their ids": "`recall` with type memory gives their ids",
        "`cms task list`": "`task` with action list",
        "`cms change list`": "`change` with action list",
    }
)


def for_a_model(message: str) -> str:
    return REMEDIES.reworded(message).replace("</", "<\\/")


def of_arguments(error: ValidationError) -> str:
    """Without the values, which may be long or secret."""
    faults = (f"`{'.'.join(map(str, each['loc']))}`: {each['msg']}." for each in error.errors())
    return f"{' '.join(faults)} Correct that and call again."
