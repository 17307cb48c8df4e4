"""Texts to compare on: a few sentences, and awkward ones for the tokenizers, drawn from a seed."""

import random
import unicodedata

SENTENCES = [
    "The red car is parked outside.",
    "She didn't say why the meeting had been moved to Thursday, and nobody asked.",
    "Prices rose by 3.5% in 2019, the fastest pace in a decade.",
    "Could you tell me how to get to the station?",
    '"We will not give up," the mayor told reporters after the vote.',
    "Although the bridge was closed for repairs, most drivers who live on the northern bank arrived on time.",
    "Thank you!",
    "Dr. Müller's café opens at 7:30 and serves crêpes until noon.",
]
FRAGMENTS = [
    *" \t\n\r\x00\x1c\x7f\x85\xa0\xad\u2009\u200b\u200d\u2028\u3000\ufeff\ufffd\u2581",
    *[
        "  ",
        "   ",
        "\r\n",
        " \n ",
        "'s",
        "'t",
        "'re",
        "'ve",
        "'m",
        "'ll",
        "'d",
        "'S",
        " ' ",
        " n't",
        " .",
        " ,",
    ],
    *[
        "½",
        "™",
        "ﬁ",
        "ﷺ",
        "㌀",
        "e\u0301",
        "\u0301",
        "한",
        "\u1112\u1161\u11ab",
        "👩‍👩‍👧",
        "🇫🇷",
        "Ｆｕｌｌ",
        "٣",
        "Ⅷ",
    ],
    *["The", " the", " red car", "école", "Straße", " 42", "3.14", "...", "<", ">", "_", "東京", " Москва"],
    *["</s>", "<s>", "<pad>", "<unk>", "<mask>", "<extra_id_0>", "<0x41>", "__fr__", "fra_Latn", "fr_XX"],
]
RANGES = [
    (0x20, 0x7E),
    (0x20, 0x7E),
    (0, 0x24F),
    (0x300, 0x6FF),
    (0x2000, 0x33FF),
    (0, 0xFFFF),
    (0, 0x10FFFF),
]


def character(rng):
    while True:
        drawn = chr(rng.randint(*rng.choice(RANGES)))
        if unicodedata.category(drawn) not in ("Cs", "Cn"):
            return drawn


def random_texts(count, seed):
    rng = random.Random(seed)
    return [
        "".join(
            rng.choice(FRAGMENTS) if rng.random() < 0.5 else character(rng) for _ in range(rng.randint(1, 30))
        )
        for _ in range(count)
    ]
