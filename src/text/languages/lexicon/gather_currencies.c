/* The signs, codes and names of currencies. CLDR has only full names, such as "Canadian dollars", and
 * people write the noun alone; so the noun is found as the part that the names of one family share. */
#include "base/numbers.h"
#include "text/languages/lexicon/builder.h"
#include "text/spans.h"
#include "text/unicode.h"

#include <unicode/uloc.h>
#include <unicode/ustring.h>

enum {
    USUAL_PLACE = 12,  /* as many names that share a word count for as much */
    FAMILY_LETTERS = 3 /* a rupee and a rupiah are one word in most languages */
};

typedef struct {
    sl_currency currency;
    sl_text text; /* without a remark in brackets */
    char region[3];
    bool is_plural;
} name;

typedef struct {
    sl_lexicon_builder *builder;
    sl_arena scratch;
    name *names;
    int count;
    uint32_t last_code; /* CLDR lists by code, so this saves most look-ups */
    sl_currency last, best_known[2];
    bool noun_leads; /* "dollar canadien" */
} gatherer;

static sl_text without_remark(sl_text text) {
    const char *bracket = memchr(text.bytes, '(', text.length);
    return sl_slice(
        text, sl_trim(text, (sl_span){0, bracket ? (int32_t)(bracket - text.bytes) : (int32_t)text.length}));
}

sl_currency sl_builder_currency(sl_lexicon_builder *builder, const char *code) {
    char english[SL_CLDR_LONGEST];
    builder->failed |= !sl_cldr_get(english, "curr:en/Currencies/%s", code);
    sl_text text = without_remark((sl_text){english, strlen(english)});
    sl_span noun = {sl_skip_back(text, (int32_t)text.length, sl_is_wordy), (int32_t)text.length};
    noun.end = SL_MIN(noun.end, noun.start + FAMILY_LETTERS);
    return (sl_currency){sl_name_hash(sl_slice(text, noun)), sl_name_hash((sl_text){code, strlen(code)})};
}

static sl_currency currency_of(gatherer *g, const char *code) {
    uint32_t hash = sl_name_hash((sl_text){code, strlen(code)});
    if (hash != g->last_code)
        g->last = sl_builder_currency(g->builder, code);
    g->last_code = hash;
    return g->last;
}

static void add(gatherer *g, sl_text text, sl_meaning_kind kind, sl_currency currency) {
    sl_builder_add(g->builder, &g->builder->lexicon->currencies, text,
                   (sl_meaning){.kind = kind, .is_short = kind != SL_CURRENCY_NAME, .currency = currency});
}

/* "$" may be any dollar, and "US$" is one. */
static void learn_symbol(void *context, const sl_cldr_string *symbol) {
    gatherer *g = context;
    sl_currency currency = currency_of(g, symbol->keys[0]);
    bool has_sign = false;
    for (int32_t at = 0; at < (int32_t)symbol->text.length;)
        has_sign |= u_charType(sl_char_next(symbol->text, &at)) == U_CURRENCY_SYMBOL;
    if (!has_sign || !sl_has_letter(symbol->text))
        currency.code = 0;
    if (strcmp(symbol->text.bytes, symbol->keys[0]) != 0 && (has_sign || symbol->text.length > 1))
        add(g, symbol->text, has_sign ? SL_CURRENCY_SIGN : SL_CURRENCY_NAME, currency);
}

static void learn_code(void *context, const sl_cldr_string *string) {
    gatherer *g = context;
    if (string->index == 0)
        add(g, (sl_text){string->keys[0], strlen(string->keys[0])}, SL_CURRENCY_CODE,
            currency_of(g, string->keys[0]));
}

static void learn_name(void *context, const sl_cldr_string *string) {
    gatherer *g = context;
    const char *code = string->keys[0];
    if (string->depth != 2 || !strcmp(code, "XXX") || !strcmp(code, "XTS")) /* "unknown", and for tests */
        return;
    if (!*string->keys[1] && string->index == 0) {
        learn_symbol(g, string);
        return;
    }
    sl_text text = without_remark(string->text);
    if (!text.length || !strcmp(text.bytes, code))
        return;
    name *names = sl_grow(&g->scratch, g->names, g->count, sizeof *names);
    text.bytes = sl_arena_copy(&g->scratch, text.bytes, text.length);
    if (!names || !text.bytes) {
        g->builder->failed = true;
        return;
    }
    g->names = names;
    names[g->count++] =
        (name){currency_of(g, code), text, {code[0], code[1]}, !strcmp(string->keys[1], "other")};
}

static bool is_between_words(UChar32 c) {
    return !sl_is_wordy(c);
}

/* In a script without spaces the region's name is all that marks the noun off: "日本円". */
static sl_text without_region(gatherer *g, const name *n) {
    char region[SL_CLDR_LONGEST];
    if (!sl_runs_on(sl_char_at(n->text, 0)))
        return n->text;
    g->builder->failed |= !sl_cldr_get(region, "region:%s/Countries/%s", g->builder->locales[0], n->region);
    size_t length = strlen(region);
    if (!length || length >= n->text.length)
        return n->text;
    if (memcmp(n->text.bytes, region, length) == 0)
        return (sl_text){n->text.bytes + length, n->text.length - length};
    bool ends = memcmp(n->text.bytes + n->text.length - length, region, length) == 0;
    return (sl_text){n->text.bytes, n->text.length - (ends ? length : 0)};
}

/* How many other currencies of the family have the first few letters of `word` in their names. */
static int count_sharers(const gatherer *g, const name *own, sl_text word) {
    int32_t start = 0, end;
    sl_char_next(word, &start); /* which may be a capital */
    end = start;
    for (int i = 0; i < 2 && end < (int32_t)word.length; i++)
        sl_char_next(word, &end);
    int count = 0;
    for (const name *n = g->names; end > start && n < g->names + g->count; n++)
        count += n->currency.family == own->currency.family && n->currency.code != own->currency.code &&
                 memmem(n->text.bytes, n->text.length, word.bytes + start, (size_t)(end - start));
    return count;
}

static sl_text find_noun(gatherer *g, const name *n) {
    sl_text text = without_region(g, n);
    sl_text noun = text;
    int most = -1;
    for (int32_t at = 0; (at = sl_skip(text, at, is_between_words)) < (int32_t)text.length;) {
        sl_span word = {at, sl_skip(text, at, sl_is_wordy)};
        bool is_in_place = g->noun_leads ? most < 0 : word.end == (int32_t)text.length;
        int score = count_sharers(g, n, sl_slice(text, word)) + is_in_place * USUAL_PLACE;
        if (word.end - word.start < 3) /* "de" */
            score = -1;
        if (score > most)
            noun = sl_slice(text, word);
        most = SL_MAX(most, score);
        at = word.end;
    }
    return noun;
}

static void find_word_order(gatherer *g) {
    uint32_t canadian = currency_of(g, "CAD").code, australian = currency_of(g, "AUD").code;
    const name *a = NULL, *b = NULL;
    for (const name *n = g->names + g->count; n-- != g->names;) {
        a = n->currency.code == canadian ? n : a;
        b = n->currency.code == australian ? n : b;
    }
    g->noun_leads = a && b && strncmp(a->text.bytes, b->text.bytes, 4) == 0;
}

/* The first that is met stands for its family. */
static void keep_noun(gatherer *g, uint32_t family, sl_text noun) {
    sl_lexicon *lexicon = g->builder->lexicon;
    if (sl_lexicon_currency_noun(lexicon, family))
        return;
    sl_currency_noun *nouns = sl_grow(&lexicon->arena, lexicon->nouns, lexicon->noun_count, sizeof *nouns);
    const char *copy = sl_arena_copy(&lexicon->arena, noun.bytes, noun.length);
    g->builder->failed |= !nouns || !copy;
    if (!nouns || !copy)
        return;
    nouns[lexicon->noun_count++] = (sl_currency_noun){family, copy};
    lexicon->nouns = nouns;
}

/* Where a noun cannot be cut from its name, as in "美元" and "英镑", the best known is what people mean. */
static bool stands_for_family(const gatherer *g, sl_currency currency) {
    for (int i = 0; i < SL_COUNT(g->best_known); i++)
        if (currency.family == g->best_known[i].family)
            return currency.code == g->best_known[i].code;
    return true;
}

static void add_names(gatherer *g, bool plurals) {
    for (int i = 0; i < g->count; i++) {
        const name *n = &g->names[i];
        if (n->is_plural != plurals)
            continue;
        sl_text noun = find_noun(g, n);
        add(g, noun, SL_CURRENCY_NAME, (sl_currency){n->currency.family, 0});
        if (noun.length < n->text.length)
            add(g, n->text, SL_CURRENCY_NAME, n->currency);
        if (stands_for_family(g, n->currency))
            keep_noun(g, n->currency.family, noun);
    }
}

void sl_gather_currencies(sl_lexicon_builder *builder) {
    gatherer g = {.builder = builder};
    if (!sl_cldr_walk(learn_code, &g, "curr:en/Currencies") ||
        !sl_cldr_walk(learn_symbol, &g, "curr:root/Currencies%%narrow") ||
        !sl_cldr_walk(learn_name, &g, "curr:root/Currencies"))
        builder->failed = true;
    sl_builder_walk(builder, learn_symbol, &g, "curr:", "Currencies%narrow");
    sl_builder_walk(builder, learn_name, &g, "curr:", "Currencies");
    sl_builder_walk(builder, learn_name, &g, "curr:", "CurrencyPlurals");
    if (g.count) {
        find_word_order(&g);
        g.best_known[0] = currency_of(&g, "USD");
        g.best_known[1] = currency_of(&g, "GBP");
        add_names(&g, true);
        add_names(&g, false);
    }
    sl_arena_free(&g.scratch);
}
