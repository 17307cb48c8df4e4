#include "text/languages/everyday.h"

#include <string.h>

#define ALLUSION(language, number, list)                                                                     \
    { language, list, .kind = SL_ALLUSION, .value = (number) }
#define NUMBER(language, number, list)                                                                       \
    { language, list, .kind = SL_CARDINAL, .value = (number) }
#define TIMES(language, number, list)                                                                        \
    { language, list, .kind = SL_MULTIPLIER, .value = (number) }
#define TIMES_SHORT(language, number, list)                                                                  \
    { language, list, .kind = SL_MULTIPLIER, .value = (number), .is_short = true }
#define UNIT(language, unit, list)                                                                           \
    { language, list, .kind = SL_UNIT, .name = (unit) }
#define CLOCK(language, list)                                                                                \
    { language, list, .kind = SL_CLOCK_WORD, .name = "hour" }
#define CURRENCY(language, code, list)                                                                       \
    { language, list, .kind = SL_CURRENCY_NAME, .name = (code) }

const sl_everyday sl_everyday_words[] = {
    ALLUSION("en", 0, "nil no none nought freezing"),
    ALLUSION("en", 0.5, "half halves"),
    ALLUSION(
        "en", 2,
        "both twice double dual couple pair twin half halves duo again binary bilateral bilingual biannual "
        "biennial"),
    ALLUSION("en", 3, "thrice tri tertiary"),
    ALLUSION("en", 4, "quarter quad"),
    ALLUSION("en", 8, "octal"),
    ALLUSION("en", 10, "decade decimal"),
    ALLUSION("en", 14, "fortnight"),
    ALLUSION("en", 15, "fortnight quarter"),
    ALLUSION("en", 16, "hexadecimal"),
    ALLUSION("en", 24, "around-the-clock round-the-clock"),
    ALLUSION("en", 100, "century centuries centenary centennial"),
    ALLUSION("en", 1000, "millennium millennia"),
    TIMES("en", 12, "dozen"),
    TIMES_SHORT("en", 1e6, "mn mln"),
    TIMES_SHORT("en", 1e9, "bn bln"),
    TIMES_SHORT("en", 1e12, "tn trn"),
    UNIT("en", "kilogram", "kilo kgs"),
    UNIT("en", "kilometer", "kms"),
    UNIT("en", "kilometer-per-hour", "kph kmh"),
    UNIT("en", "microgram", "mcg"),
    UNIT("en", "pound", "lbs"),
    UNIT("en", "yard", "yds"),
    CLOCK("en", "o'clock"),
    CURRENCY("en", "CNY", "renminbi RMB"),
    CURRENCY("en", "CZK", "crowns"),
    CURRENCY("en", "SEK", "crowns"),
    CURRENCY("en", "GBP", "sterling quid"),
    CURRENCY("en", "USD", "bucks"),

    NUMBER("ar", 20, "عشرين"),
    NUMBER("ar", 30, "ثلاثين"),
    NUMBER("ar", 40, "أربعين"),
    NUMBER("ar", 50, "خمسين"),
    NUMBER("ar", 60, "ستين"),
    NUMBER("ar", 70, "سبعين"),
    NUMBER("ar", 80, "ثمانين"),
    NUMBER("ar", 90, "تسعين"),
    TIMES("ar", 100, "مئة"),
    TIMES("ar", 1e9, "بليون"),
    ALLUSION("ar", 0.5, "نصف"),
    ALLUSION("de", 0.5, "halb einhalb"),
    TIMES("de", 12, "Dutzend"),
    UNIT("de", "cubic-meter", "cbm"),
    UNIT("de", "kilogram", "Kilo"),
    UNIT("de", "kilometer-per-hour", "Stundenkilometer"),
    UNIT("de", "square-kilometer", "qkm"),
    UNIT("de", "square-meter", "qm"),
    ALLUSION("es", 0.5, "medio mitad"),
    UNIT("es", "kilogram", "kilo"),
    ALLUSION("fr", 0.5, "demi moitié"),
    UNIT("fr", "kilogram", "kilo"),
    TIMES("fr", 12, "douzaine"),
    TIMES("hi", 1e6, "मिलियन"),
    TIMES("hi", 1e9, "बिलियन"),
    TIMES("hi", 1e12, "ट्रिलियन"),
    ALLUSION("hi", 0.5, "आधा आधे साढ़े"),
    ALLUSION("hi", 2.5, "ढाई"),
    ALLUSION("it", 0.5, "mezzo metà"),
    ALLUSION("ja", 0.5, "半"),
    TIMES_SHORT("ja", 10, "割"),
    ALLUSION("pt", 0.5, "meio metade"),
    UNIT("pt", "kilogram", "quilo"),
    ALLUSION("ro", 0.5, "jumătate"),
    NUMBER("ro", 14, "paisprezece"),
    NUMBER("ro", 16, "șaisprezece"),
    NUMBER("ro", 60, "șaizeci"),
    ALLUSION("ru", 0.5, "половина"),
    ALLUSION("th", 0.5, "ครึ่ง"),
    ALLUSION("zh", 0.5, "半"),
    TIMES_SHORT("zh", 10, "成"),
    NUMBER("zh", 0, "〇"),
    CLOCK("zh", "点 點"),
    CURRENCY("zh", "CNY", "元 块 塊"),
    CURRENCY("zh", "USD", "美金"),
    ALLUSION("ko", 0.5, "반"),
    CURRENCY("ko", "CNY", "위안"),
    CURRENCY("ko", "JPY", "엔"),
    CURRENCY("ko", "USD", "불"),
    {0},
};

bool sl_marks_decimals_both_ways(const char *language) {
    return strcmp(language, "es") == 0;
}
