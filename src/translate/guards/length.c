#include "translate/guards/length.h"

#include "base/numbers.h"
#include "text/unicode.h"

enum {
    SLACK = 20,        /* letters, since short texts differ most */
    LONGEST_LABEL = 3, /* words */
    THAI_WORD = 4      /* letters, in an alphabet that is written without spaces */
};

/* What a character says, in Latin letters, at the least and at the most: an ideograph or a syllable block
 * says as much as several, and a vowel sign may say nothing. */
typedef struct {
    int least, most;
    int usual; /* in tenths */
} width;

static width width_of(UChar32 c) {
    if (c < 0x300)
        return (width){1, 1, 10};
    if (U_GET_GC_MASK(c) & (U_GC_M_MASK | U_GC_CF_MASK))
        return (width){0, 1, 10};
    if (c < 0x590 || !sl_is_letter(c))
        return (width){1, 1, 10};
    if (u_getIntPropertyValue(c, UCHAR_EAST_ASIAN_WIDTH) == U_EA_WIDE)
        return (width){1, 4, u_hasBinaryProperty(c, UCHAR_IDEOGRAPHIC) ? 32 : sl_is_unspaced(c) ? 16 : 24};
    return (width){1, 2, 12}; /* these scripts leave vowels unwritten, or inside their consonants */
}

typedef struct {
    int width, words; /* the most */
} extent;

static extent measure(sl_text text) {
    extent size = {0, 0};
    int in_word = 0; /* letters so far */
    for (int32_t at = 0; at < (int32_t)text.length;) {
        UChar32 c = sl_char_next(text, &at);
        width w = width_of(c);
        size.width += w.most;
        bool is_full = sl_is_unspaced(c) && w.least && (w.most > 2 || in_word >= THAI_WORD);
        if (is_full || sl_is_space(c))
            in_word = 0;
        size.words += sl_is_wordy(c) && !in_word;
        in_word += sl_is_wordy(c) && (w.least || !in_word);
    }
    return size;
}

int sl_count_words(sl_text text) {
    return measure(text).words;
}

bool sl_is_label(sl_text source) {
    return sl_count_words(source) <= LONGEST_LABEL;
}

static int widest_translation(sl_text source, extent target) {
    extent size = measure(source);
    UChar32 last = sl_char_before(source, (int32_t)source.length);
    bool is_sentence = last >= 0 && (u_hasBinaryProperty(last, UCHAR_S_TERM) ||
                                     u_hasBinaryProperty(last, UCHAR_QUOTATION_MARK));
    if (size.words > 1)
        return is_sentence ? size.width * 5 / 2 + 12 : SL_MAX(size.width * 5 / 2, 20);
    if (target.words <= 1)
        return 3 * size.width + 8;
    return SL_MAX(3 * size.width, is_sentence ? 14 : 0);
}

int32_t sl_plausible_length(sl_text source, sl_text target) {
    int room = widest_translation(source, measure(target));
    int32_t fits = 0;
    for (int32_t at = 0; at < (int32_t)target.length;) {
        int32_t start = at;
        UChar32 c = sl_char_next(target, &at);
        int least = width_of(c).least;
        if (sl_is_space(c) || (sl_is_unspaced(c) && least))
            fits = start;
        room -= least;
        if (room < 0)
            return fits;
    }
    return (int32_t)target.length;
}

static int64_t usual_length(sl_text text) {
    int64_t tenths = 0;
    for (int32_t at = 0; at < (int32_t)text.length;)
        tenths += width_of(sl_char_next(text, &at)).usual;
    return tenths / 10;
}

int sl_compare_lengths(sl_text source, sl_text target) {
    int64_t from = usual_length(source), to = usual_length(target);
    if (sl_has_letter(source) != sl_has_letter(target) && !(from && to))
        return to ? 1 : -1;
    return to > 2 * from + SLACK ? 1 : from > 2 * to + SLACK ? -1 : 0;
}

/* Many languages form a word by doubling one, so it takes a third in those whose letters have no case. */
bool sl_stammers(sl_text source, sl_text target) {
    const char *space = memchr(target.bytes, ' ', target.length);
    if (!space || measure(source).words != 1)
        return false;
    int32_t length = (int32_t)(space - target.bytes), at = length;
    int repeats = u_hasBinaryProperty(sl_char_at(target, 0), UCHAR_CASED) ? 1 : 2;
    for (; repeats && sl_char_at(target, at) == ' '; repeats--) {
        at++;
        for (int32_t first = 0; first < length;)
            if (at == (int32_t)target.length ||
                u_foldCase(sl_char_next(target, &first), U_FOLD_CASE_DEFAULT) !=
                    u_foldCase(sl_char_next(target, &at), U_FOLD_CASE_DEFAULT))
                return false;
    }
    return !repeats && !sl_is_wordy(sl_char_at(target, at));
}
