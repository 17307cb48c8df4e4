#include "text/detect/sample.h"

#include "base/numbers.h"
#include "text/unicode.h"

#include <unicode/unorm2.h>
#include <unicode/ustring.h>

typedef struct {
    sl_language_sample *sample;
    bool common_words;
    UChar units[SL_SAMPLE_UNITS];
    int32_t length;
} sampler;

static bool is_blank(char byte) {
    return (unsigned char)byte <= ' ';
}

/* Links, mail addresses and mentions are in no language, and look like English. */
static bool is_address(sl_text chunk) {
    for (int32_t at = 0; at < (int32_t)chunk.length; at++)
        if (chunk.bytes[at] == '@' || sl_starts_with(chunk, at, "://") || sl_starts_with(chunk, at, "www."))
            return true;
    return false;
}

/* A chunk lies between ASCII spaces. A character that a window cuts is read as a space. */
static void add_chunk(sampler *into, sl_text chunk) {
    sl_language_sample *sample = into->sample;
    bool skips_ascii = is_address(chunk), is_name = false;
    int32_t start = into->length, spaced = 0, unspaced = 0;
    for (int32_t at = 0; at < (int32_t)chunk.length;) {
        UChar32 c;
        U8_NEXT_OR_FFFD(chunk.bytes, at, (int32_t)chunk.length, c);
        if (sl_is_invisible(c))
            continue;
        if (sl_is_digit(c) || !sl_is_wordy(c) || (skips_ascii && c < 0x80))
            c = ' ';
        if (sl_is_letter(c)) {
            UErrorCode ignored = U_ZERO_ERROR;
            is_name |= !spaced && sl_is_upper(c) && sample->words > 0;
            *(sl_is_unspaced(c) ? &unspaced : &spaced) += 1;
            sample->script = uscript_getScript(c, &ignored);
            sample->has_kana |= sample->script == USCRIPT_HIRAGANA || sample->script == USCRIPT_KATAKANA;
        }
        U16_APPEND_UNSAFE(into->units, into->length, c);
    }
    if (into->common_words && !unspaced && (is_name || spaced == 1))
        into->length = start;
    else
        sample->words += (float)(spaced > 0) + (float)unspaced / 2;
}

static void add_window(sampler *into, sl_text window) {
    for (size_t start = 0, end = 0; start <= window.length; start = ++end) {
        while (end < window.length && !is_blank(window.bytes[end]))
            end++;
        add_chunk(into, (sl_text){window.bytes + start, end - start});
        into->units[into->length++] = ' ';
    }
}

/* A window begins at a word, so that one finds the little text that there may be among blank lines. */
static void add_windows(sampler *into, sl_text text) {
    size_t at = 0;
    for (size_t i = 0; i < SL_SAMPLE_WINDOWS; i++) {
        at = SL_MAX(at, text.length * i / SL_SAMPLE_WINDOWS);
        while (at < text.length && is_blank(text.bytes[at]))
            at++;
        size_t length = SL_MIN(text.length - at, (size_t)SL_SAMPLE_WINDOW_BYTES);
        add_window(into, (sl_text){text.bytes + at, length});
        at += length;
    }
}

bool sl_language_sample_take(sl_text text, bool common_words, sl_language_sample *sample) {
    sample->length = 0;
    sample->words = 0;
    sample->has_kana = false;
    if (!text.length)
        return true;
    sampler into = {.sample = sample, .common_words = common_words};
    if (text.length <= (size_t)SL_SAMPLE_WINDOWS * SL_SAMPLE_WINDOW_BYTES)
        add_window(&into, text);
    else
        add_windows(&into, text);
    /* Composing makes a text at most three times as long, in either encoding. */
    UChar composed[3 * SL_SAMPLE_UNITS];
    UErrorCode status = U_ZERO_ERROR;
    const UNormalizer2 *form = unorm2_getNFCInstance(&status);
    int32_t length = unorm2_normalize(form, into.units, into.length, composed, SL_COUNT(composed), &status);
    u_strToUTF8(sample->bytes, sizeof sample->bytes, &sample->length, composed, length, &status);
    return U_SUCCESS(status);
}
