"""A made-up sliver of English, French and German for the toy checkpoints to learn."""

import random

# English, French, German. Every noun is feminine, so that nothing has to agree.
NOUNS = [
    ("car", "voiture", "Karre"),
    ("house", "maison", "Wohnung"),
    ("cow", "vache", "Kuh"),
    ("door", "porte", "Tür"),
    ("flower", "fleur", "Blume"),
    ("mouse", "souris", "Maus"),
    ("woman", "femme", "Frau"),
    ("school", "école", "Schule"),
]
ADJECTIVES = [
    ("red", "rouge", "rote"),
    ("green", "verte", "grüne"),
    ("blue", "bleue", "blaue"),
    ("black", "noire", "schwarze"),
    ("quiet", "calme", "ruhige"),
]
ARTICLES = [("the", "la", "die"), ("a", "une", "eine")]
VERBS = [("sees", "voit", "sieht"), ("likes", "aime", "mag"), ("finds", "trouve", "findet")]
ENDINGS = [
    ("is parked outside", "est garée dehors", "parkt draußen"),
    ("is here", "est ici", "ist hier"),
    ("sleeps", "dort", "schläft"),
]
PHRASES = [
    ("hello", "bonjour", "hallo"),
    ("thank you", "merci", "danke"),
    ("good night", "bonne nuit", "gute Nacht"),
]
LANGUAGES = ("en", "fr", "de")


def noun_phrase(rng):
    article, noun = rng.choice(ARTICLES), rng.choice(NOUNS)
    if rng.random() < 0.35:
        return [article, noun]
    english, french, german = rng.choice(ADJECTIVES)
    return [article, (f"{english} {noun[0]}", f"{noun[1]} {french}", f"{german} {noun[2]}")]


def clause(rng):
    draw = rng.random()
    if draw < 0.4:
        return [*noun_phrase(rng), rng.choice(ENDINGS)]
    if draw < 0.8:
        return [*noun_phrase(rng), rng.choice(VERBS), *noun_phrase(rng)]
    return [*noun_phrase(rng), rng.choice(VERBS), (str(rng.randrange(100)),) * 3]


def sentence(rng):
    """One sentence in each language, by its code."""
    parts = [rng.choice(PHRASES)] if rng.random() < 0.08 else clause(rng)
    mark = rng.choice([".", ".", ".", "!", "?", ""])
    texts = (" ".join(words) + mark for words in zip(*parts, strict=True))
    return {code: text[0].upper() + text[1:] for code, text in zip(LANGUAGES, texts, strict=True)}


def sentences(count, seed):
    rng = random.Random(seed)
    return [sentence(rng) for _ in range(count)]
