#include "text/normalise.h"

#include "text/hyphens.h"
#include "text/lists.h"
#include "text/unicode.h"

#include <unicode/unorm2.h>
#include <unicode/ustring.h>

enum {
    LONGEST_CLUSTER = 32, /* characters; Unicode's stream-safe form allows no more */
    RULE_LENGTH = 3
};

static bool is_control(UChar32 c) {
    return c >= 0 && u_charType(c) == U_CONTROL_CHAR && !sl_is_space(c);
}

static bool is_blank(UChar32 c) {
    return sl_is_space(c) || sl_is_invisible(c);
}

/* A paragraph separator or a page break counts as an empty line, and CR LF as one line end. */
static int count_line_ends(sl_text text, sl_span run) {
    int count = 0;
    for (int32_t at = run.start; at < run.end;) {
        UChar32 c = sl_char_next(text, &at);
        if (sl_is_line_end(c) && !(c == '\r' && sl_char_at(text, at) == '\n'))
            count += c == 0x2029 || c == '\f' ? 2 : 1;
    }
    return count;
}

/* A heading's underline, a rule or a fence around code has a line of its own. */
static bool is_rule(sl_text text, int32_t at) {
    return at >= 0 && (sl_starts_with(text, at, "===") || sl_starts_with(text, at, "---") ||
                       sl_starts_with(text, at, "```") || sl_starts_with(text, at, "~~~"));
}

static sl_text space_for(sl_text text, sl_span run, sl_spacing spacing) {
    int line_ends = count_line_ends(text, run);
    if (spacing == SL_SPACES_IN_ONE_LINE)
        return SL_TEXT(" ");
    if (line_ends == 0)
        return memchr(text.bytes + run.start, '\t', (size_t)(run.end - run.start)) ? SL_TEXT("\t")
                                                                                   : SL_TEXT(" ");
    if (line_ends > 1)
        return SL_TEXT("\n\n");
    if (spacing == SL_SPACES_IN_LINES || sl_list_marker_at(text, run.end).starts_item ||
        is_rule(text, run.end) || is_rule(text, run.start - RULE_LENGTH))
        return SL_TEXT("\n");
    return SL_TEXT(" ");
}

/* Joiners and variation selectors shape emoji and some scripts, but nothing in Latin text. */
static bool is_idle_shaper(sl_text text, int32_t at, UChar32 c) {
    if (c != 0x200c && c != 0x200d && !(c >= 0xfe00 && c <= 0xfe0f))
        return false;
    UChar32 before = sl_char_before(text, at);
    return before < 0x250 && (c < 0xfe00 || before < 0 || sl_is_letter(before) || sl_is_space(before));
}

/* NULL bytes for a character that stays. */
static sl_text plain_form(sl_text text, int32_t at, UChar32 c, sl_normal_form form) {
    if (form.quotes && ((c >= 0x2018 && c <= 0x201b) || c == 0x2bc))
        return SL_TEXT("'");
    if (form.quotes && c >= 0x201c && c <= 0x201f)
        return SL_TEXT("\"");
    bool is_dash = form.dashes && c >= 0x2012 && c <= 0x2015;
    if (is_dash && c >= 0x2014 && sl_is_wordy(sl_char_before(text, at)) &&
        sl_is_letter(sl_char_at(text, at + U8_LENGTH(c))))
        return SL_TEXT(" - "); /* a long one parts clauses, and a hyphen would join two words */
    if (is_dash || c == 0x2010 || c == 0x2011)
        return SL_TEXT("-");
    if (c > 0x7f && sl_is_space(c))
        return sl_is_line_end(c) ? SL_TEXT("\n") : SL_TEXT(" ");
    bool colours = c == 0x1b && sl_char_at(text, at + 1) == '['; /* a terminal's, which is carried */
    if ((is_control(c) && !colours) || sl_is_invisible(c) || is_idle_shaper(text, at, c))
        return SL_TEXT("");
    return (sl_text){0};
}

/* Composes the character at `start` with the marks after it, and returns their end. */
static int32_t compose(sl_rewriter *writer, const UNormalizer2 *nfc, int32_t start) {
    sl_text text = writer->origin;
    int32_t end = start;
    UChar32 first = sl_char_next(text, &end);
    for (int count = 1; count < LONGEST_CLUSTER && sl_char_at(text, end) >= 0x300 &&
                        !unorm2_hasBoundaryBefore(nfc, sl_char_at(text, end));
         count++)
        sl_char_next(text, &end);
    if (end - start == U8_LENGTH(first) && (first < 0x300 || unorm2_isInert(nfc, first)))
        return end;
    enum {
        WIDE = 6 * LONGEST_CLUSTER
    };
    UChar given[WIDE], composed[WIDE];
    char bytes[3 * WIDE];
    int32_t length;
    UErrorCode status = U_ZERO_ERROR;
    u_strFromUTF8(given, WIDE, &length, text.bytes + start, end - start, &status);
    length = unorm2_normalize(nfc, given, length, composed, WIDE, &status);
    u_strToUTF8(bytes, sizeof bytes, &length, composed, length, &status);
    sl_span cluster = {start, end};
    if (U_SUCCESS(status) && !sl_text_equal(sl_slice(text, cluster), (sl_text){bytes, (size_t)length}))
        sl_rewriter_replace(writer, cluster, (sl_text){bytes, (size_t)length});
    return end;
}

static int32_t normalise_next(sl_rewriter *writer, const UNormalizer2 *nfc, sl_normal_form form, int32_t at) {
    sl_text text = writer->origin;
    sl_span stretch = {at, at};
    UChar32 c = sl_char_next(text, &stretch.end);
    sl_text with = {0};
    sl_wrap wrap = {.end = at};
    if (form.spacing == SL_SPACES_IN_PARAGRAPHS)
        wrap = sl_wrap_at(text, at, form.language, form.vocabulary, writer->text.budget);
    writer->from.failed |= wrap.failed;
    if (wrap.end > at) {
        stretch.end = wrap.end;
        with = wrap.with;
    } else if (form.spacing != SL_SPACES_KEPT && sl_is_space(c)) {
        stretch.end = sl_skip(text, at, form.characters ? is_blank : sl_is_space);
        with = space_for(text, stretch, form.spacing);
    } else if (form.characters) {
        with = c >= ' ' && c < 0x7f ? with : plain_form(text, at, c, form);
        if (!with.bytes)
            return compose(writer, nfc, at);
    }
    if (with.bytes && !sl_text_equal(with, sl_slice(text, stretch)))
        sl_rewriter_replace(writer, stretch, with);
    return stretch.end;
}

bool sl_normalise(sl_text text, sl_normal_form form, sl_arena *arena, sl_rewrite *normal) {
    UErrorCode status = U_ZERO_ERROR;
    const UNormalizer2 *nfc = unorm2_getNFCInstance(&status);
    if (U_FAILURE(status))
        return false;
    sl_rewriter writer = sl_rewriter_start(text, arena->budget);
    for (int32_t at = 0; at < (int32_t)text.length;)
        at = normalise_next(&writer, nfc, form, at);
    return sl_rewriter_finish(&writer, arena, normal);
}
