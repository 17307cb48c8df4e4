"""A client for the Searchlight attention daemon.

from searchlight_client import Client

Client().translate("The red car is parked outside.", target_lang="fr")
"""

from .client import AsyncClient, Client
from .drawing import Picture
from .errors import Problem, SearchlightError, Unreachable
from .options import ALL_WEIGHTS, AlignmentHead, Edit
from .results import (
    Aligned,
    Alignment,
    Blend,
    Hypothesis,
    Link,
    Model,
    Notice,
    Sentence,
    Side,
    Target,
    Tokens,
    Translation,
    Word,
)
from .traces import Attention, Candidate, Start, Step

__all__ = [
    "ALL_WEIGHTS",
    "Aligned",
    "Alignment",
    "AlignmentHead",
    "AsyncClient",
    "Attention",
    "Blend",
    "Candidate",
    "Client",
    "Edit",
    "Hypothesis",
    "Link",
    "Model",
    "Notice",
    "Picture",
    "Problem",
    "SearchlightError",
    "Sentence",
    "Side",
    "Start",
    "Step",
    "Target",
    "Tokens",
    "Translation",
    "Unreachable",
    "Word",
]
