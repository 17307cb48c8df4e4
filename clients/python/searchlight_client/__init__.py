"""A client for the Searchlight attention daemon.

from searchlight_client import Client

Client().translate("The red car is parked outside.", target_lang="fr")
"""

from .client import AsyncClient, Client
from .corpus import Corpus, Padded
from .drawing import Picture
from .errors import Problem, SearchlightError, Unreachable
from .explanations import Contrast, Explanation, Heads, HeadTables
from .glossary import read_glossary
from .options import ALL_WEIGHTS, AlignmentHead, Edit, Sample
from .results import (
    Aligned,
    Alignment,
    Blend,
    Detection,
    Finding,
    Hypothesis,
    Language,
    Link,
    Model,
    Notice,
    Review,
    Sentence,
    Side,
    Target,
    Term,
    Tokens,
    Translation,
    Word,
    WordRisk,
)
from .traces import Attention, Candidate, LensReading, Start, Step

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
    "Contrast",
    "Corpus",
    "Detection",
    "Edit",
    "Explanation",
    "Finding",
    "HeadTables",
    "Heads",
    "Hypothesis",
    "Language",
    "LensReading",
    "Link",
    "Model",
    "Notice",
    "Padded",
    "Picture",
    "Problem",
    "Review",
    "Sample",
    "SearchlightError",
    "Sentence",
    "Side",
    "Start",
    "Step",
    "Target",
    "Term",
    "Tokens",
    "Translation",
    "Unreachable",
    "Word",
    "WordRisk",
    "read_glossary",
]
