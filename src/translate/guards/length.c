#include "translate/guards/length.h"

#include "base/numbers.h"
#include "text/unicode.h"

#include <strings.h>

/* In Latin letters: an ideograph or a syllable block says as much as several. */
static int width_of(UChar32 c) {
    return c >= 0x1100 && sl_is_letter(c) && u_getIntPropertyValue(c, UCHAR_EAST_ASIAN_WIDTH) == U_EA_WIDE
               ? 4
               : 1;
}

typedef struct {
    int width, words;
} extent;

static extent measure(sl_text text) {
    extent size = {0, 0};
    bool in_word = false;
    for (int32_t at = 0; at < (int32_t)text.length;) {
        UChar32 c = sl_char_next(text, &at);
        size.width += width_of(c);
        size.words += sl_is_wordy(c) && (!in_word || sl_is_unspaced(c));
        in_word = sl_is_wordy(c) || (in_word && !sl_is_space(c));
    }
    return size;
}

int sl_count_words(sl_text text) {
    return measure(text).words;
}

bool sl_is_label(sl_text source) {
    return sl_count_words(source) <= 3;
}

static int widest_translation(sl_text source, extent target) {
    extent size = measure(source);
    bool is_sentence = sl_is_one_of(sl_char_before(source, (int32_t)source.length), ".!?\"");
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
        if (sl_is_space(c) || sl_is_unspaced(c))
            fits = start;
        room -= sl_is_unspaced(c) ? 1 : width_of(c);
        if (room < 0)
            return fits;
    }
    return (int32_t)target.length;
}

bool sl_stammers(sl_text source, sl_text target) {
    const char *space = memchr(target.bytes, ' ', target.length);
    if (!space || measure(source).words != 1)
        return false;
    size_t length = (size_t)(space - target.bytes);
    return 2 * length < target.length && strncasecmp(target.bytes, space + 1, length) == 0 &&
           !sl_is_wordy(sl_char_at(target, (int32_t)(2 * length + 1)));
}
