#include "translate/guards/spelling.h"

#include "base/numbers.h"
#include "base/status.h"
#include "text/language.h"
#include "text/unicode.h"

#include <stdio.h>
#include <unicode/unorm2.h>
#include <unicode/uscript.h>

static sl_status round_trip(const sl_tokenizer *tokenizer, sl_text text, sl_arena *arena, bool *same,
                            sl_error *error) {
    sl_tokens tokens;
    sl_text back;
    SL_TRY(sl_tokenizer_encode(tokenizer, text, arena, &tokens, error));
    SL_TRY(sl_tokenizer_decode(tokenizer, tokens.ids, tokens.count, arena, &back, tokens.spans, error));
    *same = sl_text_equal(text, sl_slice(back, sl_trim(back, sl_whole(back))));
    return SL_OK;
}

sl_status sl_spelling_survives(sl_vocabulary vocabulary, sl_text text, bool *survives, sl_error *error) {
    sl_arena scratch = {.budget = vocabulary.budget};
    sl_status status = round_trip(vocabulary.reader, text, &scratch, survives, error);
    if (status == SL_OK && *survives && vocabulary.writer != vocabulary.reader)
        status = round_trip(vocabulary.writer, text, &scratch, survives, error);
    sl_arena_free(&scratch);
    return status;
}

static bool is_latin(UChar32 c) {
    UErrorCode status = U_ZERO_ERROR;
    return c < 0x250 || uscript_getScript(c, &status) == USCRIPT_LATIN;
}

static bool is_picture(UChar32 c) {
    return c > 0x2000 && (u_hasBinaryProperty(c, UCHAR_EMOJI_PRESENTATION) || c == 0xfe0f || c == 0x20e3 ||
                          (c >= 0x2600 && u_hasBinaryProperty(c, UCHAR_EXTENDED_PICTOGRAPHIC)));
}

static bool is_attached(UChar32 c) {
    return c >= 0x300 &&
           (c == 0x200d || u_hasBinaryProperty(c, UCHAR_GRAPHEME_EXTEND) || (U_GET_GC_MASK(c) & U_GC_M_MASK));
}

/* Tokenizers turn some into others without a word: "²" into "2", "™" into "TM". */
static bool is_symbol(UChar32 c) {
    bool is_wide = c >= 0xff00 && c <= 0xffef;
    return c > 0x7f && !is_wide && (U_GET_GC_MASK(c) & (U_GC_S_MASK | U_GC_NO_MASK | U_GC_C_MASK));
}

typedef struct {
    sl_vocabulary vocabulary;
    sl_text text;
    bool *unknown;      /* [text.length]: the byte is part of an unknown token */
    bool lacks_script;  /* so even the letters of it that are known mean nothing to the model */
    sl_scripts scripts; /* of its language */
} survey;

/* Whether the text's own language is written in the letter's script. The model then reads it as best it can:
 * one rare ideograph is no name to copy. */
static bool is_native(const survey *s, UChar32 c) {
    return sl_scripts_have(s->scripts, c);
}

static bool is_foreign(const survey *s, UChar32 c) {
    return sl_is_letter(c) && !is_latin(c) && !is_native(s, c);
}

static bool lacks_script(const survey *s) {
    int letters = 0, unknown = 0;
    for (int32_t at = 0; at < (int32_t)s->text.length;) {
        bool is_unknown = s->unknown[at];
        if (is_foreign(s, sl_char_next(s->text, &at))) {
            letters++;
            unknown += is_unknown;
        }
    }
    return unknown > 0 && unknown * (s->vocabulary.language ? 5 : 2) >= letters;
}

/* A rule, a blank to fill in or a row of dots, whose length no model can count; else `at`. */
static int32_t row_end(sl_text text, int32_t at) {
    enum {
        SHORTEST_ROW = 4
    };
    UChar32 mark = sl_char_at(text, at);
    if (!sl_is_one_of(mark, "-_=*#+.") && mark != 0x2013 && mark != 0x2014 && mark != 0x2026)
        return at;
    int32_t end = at;
    while (sl_char_at(text, end) == mark)
        end += U8_LENGTH(mark);
    return (end - at) / U8_LENGTH(mark) >= SHORTEST_ROW + (mark == '.') ? end : at;
}

/* A word, a row, or one character with its marks. */
static int32_t unit_end(const survey *s, int32_t at) {
    UChar32 first = sl_char_at(s->text, at);
    int32_t row = row_end(s->text, at);
    if (row > at)
        return row;
    sl_char_next(s->text, &at);
    if (sl_is_in_word(first))
        at = sl_skip(s->text, at, sl_is_in_word);
    return sl_is_space(first) ? at : sl_skip(s->text, at, is_attached);
}

/* Sets the item's kind, and says whether it is to be carried. */
static sl_status classify(const survey *s, sl_carried *item, bool *carry, sl_error *error) {
    UChar32 first = sl_char_at(s->text, item->span.start);
    bool unknown = false, picture = row_end(s->text, item->span.start) > item->span.start, foreign = false;
    for (int32_t at = item->span.start; at < item->span.end;) {
        bool is_unknown = s->unknown[at];
        UChar32 c = sl_char_next(s->text, &at);
        unknown |= is_unknown && (!sl_is_wordy(c) || is_latin(c) || !is_native(s, c));
        picture |= is_picture(c);
        foreign |= is_foreign(s, c);
    }
    item->kind = picture               ? SL_CARRY_PICTURE
                 : foreign             ? SL_CARRY_SCRIPT
                 : sl_is_letter(first) ? SL_CARRY_WORD
                                       : SL_CARRY_SYMBOL;
    *carry = !sl_is_space(first) && (unknown || picture || (foreign && s->lacks_script));
    if (*carry || !is_symbol(first))
        return SL_OK;
    bool survives;
    SL_TRY(sl_spelling_survives(s->vocabulary, sl_slice(s->text, item->span), &survives, error));
    *carry = !survives;
    return SL_OK;
}

/* A vocabulary may lack a rare capital of its own language, as in "Índia". The model was then trained on such
 * words with the unknown token in them, and reads them better so than in any other spelling. */
static sl_status excuse_capitals(survey *s, sl_error *error) {
    bool failed = false;
    USet *alphabet = sl_language_alphabet(s->vocabulary.language, &failed);
    sl_status status = failed ? sl_no_memory(error) : SL_OK;
    sl_vocabulary reader = s->vocabulary;
    reader.writer = reader.reader;
    for (int32_t at = 0; alphabet && status == SL_OK && at < (int32_t)s->text.length;) {
        int32_t start = at, length = 0;
        UChar32 c = sl_char_next(s->text, &at), small = u_tolower(c);
        if (!s->unknown[start] || small == c || !uset_contains(alphabet, small))
            continue;
        char bytes[U8_MAX_LENGTH];
        U8_APPEND_UNSAFE(bytes, length, small);
        bool is_known = false;
        status = sl_spelling_survives(reader, (sl_text){bytes, (size_t)length}, &is_known, error);
        memset(s->unknown + start, !is_known, (size_t)(at - start));
    }
    uset_close(alphabet);
    return status;
}

static sl_status mark_unknown(survey *s, bool is_source, sl_arena *scratch, sl_error *error) {
    sl_tokens tokens;
    SL_TRY(sl_tokenizer_encode(s->vocabulary.reader, s->text, scratch, &tokens, error));
    s->unknown = SL_NEW(scratch, bool, s->text.length);
    if (!s->unknown)
        return sl_no_memory(error);
    for (int i = 0; i < tokens.count; i++)
        if (tokens.ids[i] == sl_tokenizer_unknown(s->vocabulary.reader))
            for (int32_t at = tokens.spans[i].start; at < tokens.spans[i].end; at++)
                s->unknown[at] = true;
    if (s->vocabulary.language && memchr(s->unknown, true, s->text.length)) {
        s->scripts = sl_language_scripts(s->vocabulary.language);
        if (is_source)
            SL_TRY(excuse_capitals(s, error));
    }
    s->lacks_script = lacks_script(s);
    return SL_OK;
}

sl_status sl_spelling_find(sl_vocabulary vocabulary, bool is_source, sl_text text, sl_span stretch,
                           sl_arena *arena, sl_carried_list *list, sl_error *error) {
    if (stretch.start >= stretch.end)
        return SL_OK;
    sl_arena scratch = {.budget = vocabulary.budget};
    survey s = {.vocabulary = vocabulary, .text = sl_slice(text, stretch)};
    sl_status status = mark_unknown(&s, is_source, &scratch, error);
    for (int32_t at = 0; status == SL_OK && at < (int32_t)s.text.length;) {
        sl_carried item = {.span = {at, unit_end(&s, at)}};
        bool carry = false;
        status = classify(&s, &item, &carry, error);
        at = item.span.end;
        item.span = (sl_span){item.span.start + stretch.start, item.span.end + stretch.start};
        if (status == SL_OK && carry && !sl_carried_add(list, arena, item))
            status = sl_no_memory(error);
    }
    sl_arena_free(&scratch);
    return status;
}

/* Letters that Unicode does not take apart into a base and an accent. */
static const char *fold_whole_letter(UChar32 c) {
    static const struct {
        UChar32 letter;
        const char *ascii;
    } letters[] = {{0xdf, "ss"}, {0xe6, "ae"}, {0xf0, "d"},  {0xf8, "o"},  {0xfe, "th"},  {0x111, "d"},
                   {0x127, "h"}, {0x131, "i"}, {0x142, "l"}, {0x14b, "n"}, {0x153, "oe"}, {0x259, "a"}};
    for (int i = 0; i < SL_COUNT(letters); i++)
        if (letters[i].letter == u_tolower(c))
            return letters[i].ascii;
    return NULL;
}

bool sl_spelling_fold(sl_text word, char *folded, size_t size) {
    UErrorCode status = U_ZERO_ERROR;
    const UNormalizer2 *nfd = unorm2_getNFDInstance(&status);
    size_t length = 0;
    for (int32_t at = 0; U_SUCCESS(status) && at < (int32_t)word.length;) {
        UChar parts[8];
        UChar32 c = sl_char_next(word, &at);
        if (unorm2_getDecomposition(nfd, c, parts, SL_COUNT(parts), &status) > 0)
            c = parts[0];
        char base[2] = {(char)c, 0};
        const char *ascii = c < 0x80 ? base : is_attached(c) ? "" : fold_whole_letter(c);
        if (!ascii || length + strlen(ascii) >= size)
            return false;
        size_t first = length;
        length += (size_t)snprintf(folded + length, size - length, "%s", ascii);
        if (sl_is_upper(c))
            folded[first] = (char)u_toupper(folded[first]);
    }
    return U_SUCCESS(status) && length > 0;
}
