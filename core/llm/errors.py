from core.errors import Unavailable


class ModelDown(Unavailable):
    """The endpoint gave no completion, or none is configured."""


class PromptRefused(ModelDown):
    """This prompt is too long for the model, or was filtered. Others may be answered."""


class ModelSlow(ModelDown):
    """No answer in time. The server may have done the work all the same."""


class BudgetSpent(Unavailable):
    """The account has no tokens left today."""
