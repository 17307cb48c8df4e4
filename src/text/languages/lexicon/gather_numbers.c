/* A language's number words are learnt by having ICU spell numbers out, in every gender and case that it
 * knows: all below a hundred, which hold the irregular ones, and multiples of each power of ten. */
#include "base/numbers.h"
#include "text/languages/everyday.h"
#include "text/languages/lexicon/builder.h"
#include "text/unicode.h"

#include <math.h>
#include <stdlib.h>
#include <unicode/unum.h>
#include <unicode/ustring.h>

enum {
    LARGEST_POWER = 12,
    LONGEST_RULE_SETS = 4096,
    LONGEST_SYMBOL = 2
};

typedef struct {
    sl_lexicon_builder *builder;
    UNumberFormat *format;
    char bytes[SL_CLDR_LONGEST];
} speller;

static sl_text spell(speller *s, double value) {
    UChar wide[SL_CLDR_LONGEST];
    UErrorCode status = U_ZERO_ERROR;
    int32_t length = unum_formatInt64(s->format, (int64_t)value, wide, SL_COUNT(wide), NULL, &status);
    int32_t kept = 0;
    for (int32_t i = 0; U_SUCCESS(status) && i < length; i++)
        if (!sl_is_invisible(wide[i])) /* soft hyphens, which people do not write */
            wide[kept++] = wide[i];
    u_strToUTF8(s->bytes, sizeof s->bytes, &length, wide, kept, &status);
    return (sl_text){s->bytes, sl_builder_accepts(s->builder, status) ? (size_t)length : 0};
}

static void add(sl_lexicon_builder *builder, sl_text word, sl_meaning_kind kind, double value) {
    if (sl_has_letter(word))
        sl_builder_add(builder, &builder->lexicon->numbers, word, (sl_meaning){.kind = kind, .value = value});
}

static bool is_between_words(UChar32 c) {
    return !sl_is_wordy(c);
}

/* The number word that opens `text`, and what is left after it. */
static const sl_meaning *take_word(const sl_lexicon_builder *builder, sl_text *text) {
    sl_lexeme word = sl_trie_find_start(&builder->lexicon->numbers, *text, 0);
    if (!word.meanings || word.meanings->is_stem)
        return NULL;
    *text =
        sl_slice(*text, (sl_span){sl_skip(*text, word.span.end, is_between_words), (int32_t)text->length});
    return word.meanings;
}

/* "hundred thousand" and "千万" are two multipliers, and are read as two. */
static void add_multiplier(sl_lexicon_builder *builder, sl_text word, sl_meaning meaning) {
    sl_text rest = word;
    const sl_meaning *first = take_word(builder, &rest), *second = first ? take_word(builder, &rest) : NULL;
    if ((second && second->kind == SL_MULTIPLIER) || !sl_has_letter(word))
        return;
    sl_builder_add(builder, &builder->lexicon->numbers, word, meaning);
    builder->lexicon->has_multipliers = true;
    builder->lexicon->multipliers_lead |= meaning.leads;
}

static void learn_multiple(speller *s, int times, double power) {
    sl_text whole = spell(s, times * power), rest = whole;
    const sl_meaning *first = take_word(s->builder, &rest);
    sl_meaning multiplier = {.kind = SL_MULTIPLIER, .value = power};
    if (first && first->kind != SL_MULTIPLIER && first->value == times) {
        add_multiplier(s->builder, rest, multiplier);
        return;
    }
    bool is_composed = first && (!rest.length || take_word(s->builder, &rest)); /* "ten thousand" */
    if (times == 1 && !is_composed)
        add_multiplier(s->builder, whole, multiplier);
    else if (times > 1 && (power == 100 || (!is_composed && !memchr(whole.bytes, ' ', whole.length))))
        add(s->builder, whole, SL_CARDINAL, times * power);
}

/* What follows the spelling of `base` when `value` is added to it; empty if that changes too. */
static sl_text spell_addend(speller *s, int base, int value) {
    char start[SL_CLDR_LONGEST];
    size_t length = spell(s, base).length;
    memcpy(start, s->bytes, length);
    sl_text whole = spell(s, base + value);
    bool extends = whole.length > length && memcmp(whole.bytes, start, length) == 0;
    return sl_slice(whole, (sl_span){(int32_t)(extends ? length : whole.length), (int32_t)whole.length});
}

/* The "and" of "one hundred and seven". */
static void learn_connector(speller *s, int base, int value) {
    sl_text text = spell_addend(s, base, value);
    for (int32_t at = 0; at < (int32_t)text.length; sl_char_next(text, &at)) {
        sl_lexeme word = sl_trie_find(&s->builder->lexicon->numbers, text, at);
        if (word.meanings && word.meanings->value == value) {
            sl_text connector = {text.bytes, (size_t)at};
            if (!sl_trie_find(&s->builder->lexicon->numbers, text, sl_skip(text, 0, is_between_words))
                     .meanings)
                add(s->builder, connector, SL_CONNECTOR, 0);
            return;
        }
    }
}

static void learn_cardinals(speller *s) {
    static const int multiples[] = {2, 1, 3, 4, 5, 6, 7, 8, 9};
    for (int value = 0; value < 100; value++)
        add(s->builder, spell(s, value), SL_CARDINAL, value);
    for (int power = 2; power <= LARGEST_POWER; power++)
        for (int i = 0; i < (power == 2 ? SL_COUNT(multiples) : 5); i++)
            learn_multiple(s, multiples[i], pow(10, power));
    learn_connector(s, 30, 7);
    learn_connector(s, 100, 7);
    learn_connector(s, 1000, 1);
    for (int value = 10; value < 20; value++) { /* "十九", but "一百一十九" */
        sl_text addend = spell_addend(s, 100, value);
        if (sl_runs_on(sl_char_at(addend, 0)))
            add(s->builder, addend, SL_CARDINAL, value);
    }
    size_t five = spell(s, 5).length;
    sl_text negative = spell(s, -5);
    if (negative.length > five)
        add(s->builder, (sl_text){negative.bytes, negative.length - five}, SL_MINUS, 0);
}

static void learn_ordinals(speller *s) {
    for (int value = 1; value <= 100; value += value < 32 ? 1 : 10 - value % 10)
        add(s->builder, spell(s, value), SL_ORDINAL, value);
    add(s->builder, spell(s, 1000), SL_ORDINAL, 1000);
}

static void learn_rule_sets(speller *s, const char *wanted, void (*learn)(speller *)) {
    UChar names[LONGEST_RULE_SETS];
    UErrorCode status = U_ZERO_ERROR;
    int32_t length = unum_getTextAttribute(s->format, UNUM_PUBLIC_RULESETS, names, SL_COUNT(names), &status);
    for (int32_t start = 0, end; sl_builder_accepts(s->builder, status) && start < length; start = end + 1) {
        char name[SL_CLDR_LONGEST] = "";
        for (end = start; end < length && names[end] != ';';)
            end++;
        u_UCharsToChars(names + start, name, SL_MIN(end - start, SL_CLDR_LONGEST - 1));
        if (!strstr(name, wanted) || strstr(name, "year"))
            continue;
        unum_setTextAttribute(s->format, UNUM_DEFAULT_RULESET, names + start, end - start, &status);
        learn(s);
    }
}

static void learn_spelling(sl_lexicon_builder *builder, const char *locale) {
    char rule[SL_CLDR_LONGEST];
    builder->failed |= !sl_cldr_get(rule, "rbnf:%s/RBNFRules/SpelloutRules", locale);
    if (!*rule) /* ICU would spell in English */
        return;
    UErrorCode status = U_ZERO_ERROR;
    speller s = {.builder = builder, .format = unum_open(UNUM_SPELLOUT, NULL, 0, locale, NULL, &status)};
    if (sl_builder_accepts(builder, status)) {
        builder->lexicon->spells_numbers = true;
        learn_rule_sets(&s, "spellout-cardinal", learn_cardinals);
        learn_rule_sets(&s, "spellout-numbering", learn_cardinals);
        learn_rule_sets(&s, "spellout-ordinal", learn_ordinals);
    }
    unum_close(s.format);
}

/* latn/patternsLong/decimalFormat/10000000/other is "00 million". */
static void learn_compact_pattern(void *context, const sl_cldr_string *pattern) {
    if (pattern->depth != 5 || strcmp(pattern->keys[2], "decimalFormat") != 0)
        return;
    const char *text = pattern->text.bytes;
    int32_t end = (int32_t)strcspn(text, ";"), first = (int32_t)strcspn(text, "0");
    int32_t zeros = (int32_t)strspn(text + first, "0");
    if (!zeros || first > end)
        return;
    sl_span after = sl_trim(pattern->text, (sl_span){first + zeros, end});
    bool leads = after.start == after.end;
    sl_text word = sl_slice(pattern->text, leads ? sl_trim(pattern->text, (sl_span){0, first}) : after);
    bool is_symbol = sl_skip(word, 0, sl_is_letter) <= LONGEST_SYMBOL && !strchr(word.bytes + 1, ' ');
    add_multiplier(context, word,
                   (sl_meaning){.kind = SL_MULTIPLIER,
                                .is_short = strcmp(pattern->keys[1], "patternsShort") == 0 && is_symbol,
                                .leads = leads,
                                .value = strtod(pattern->keys[3], NULL) / pow(10, zeros - 1)});
}

static sl_mark_use use_of(UChar mark, const UChar decimal[], const UChar group[]) {
    return mark == *decimal ? SL_MARK_DECIMALS : mark == *group ? SL_MARK_GROUPS : SL_MARK_EITHER;
}

static void learn_marks(sl_lexicon_builder *builder) {
    sl_lexicon *lexicon = builder->lexicon;
    if (!builder->locale_count || sl_marks_decimals_both_ways(lexicon->language))
        return;
    UErrorCode status = U_ZERO_ERROR;
    UChar decimal[8] = {0}, group[8] = {0};
    UNumberFormat *format = unum_open(UNUM_DECIMAL, NULL, 0, builder->locales[0], NULL, &status);
    unum_getSymbol(format, UNUM_DECIMAL_SEPARATOR_SYMBOL, decimal, SL_COUNT(decimal), &status);
    unum_getSymbol(format, UNUM_GROUPING_SEPARATOR_SYMBOL, group, SL_COUNT(group), &status);
    unum_close(format);
    sl_builder_accepts(builder, status);
    lexicon->full_stop = use_of('.', decimal, group);
    lexicon->comma = use_of(',', decimal, group);
}

void sl_gather_numbers(sl_lexicon_builder *builder) {
    learn_marks(builder);
    for (int i = 0; i < builder->locale_count; i++)
        learn_spelling(builder, builder->locales[i]);
    sl_builder_walk(builder, learn_compact_pattern, builder, "", "NumberElements");
}
