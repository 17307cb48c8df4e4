#include "text/spacing.h"

#include "text/language.h"
#include "text/unicode.h"

static bool is_closer(UChar32 c) {
    return sl_is_one_of(c, "\"'") || (U_GET_GC_MASK(c) & (U_GC_PE_MASK | U_GC_PF_MASK));
}

static bool is_wide(UChar32 c) {
    int width = c < 0x2e80 ? U_EA_NARROW : u_getIntPropertyValue(c, UCHAR_EAST_ASIAN_WIDTH);
    return (width == U_EA_WIDE || width == U_EA_FULLWIDTH) &&
           (u_ispunct(c) || (sl_is_letter(c) && sl_is_unspaced(c)));
}

static UChar32 last_character(sl_text text, int32_t end) {
    return sl_char_before(text, sl_skip_back(text, end, is_closer));
}

sl_gap_change sl_change_gap(sl_text source, sl_span gap, sl_text written, const char *language) {
    UChar32 theirs = last_character(source, gap.start),
            ours = last_character(written, (int32_t)written.length);
    if (gap.end - gap.start == 1 && source.bytes[gap.start] == ' ')
        return is_wide(ours) && u_ispunct(ours) && !is_wide(theirs) ? SL_GAP_DROPPED : SL_GAP_KEPT;
    UChar32 next = sl_char_at(source, gap.end);
    bool runs_on = is_wide(theirs) || sl_is_unspaced(theirs) || sl_is_unspaced(next) ||
                   (theirs >= 0x80 && u_hasBinaryProperty(theirs, UCHAR_TERMINAL_PUNCTUATION));
    bool is_copied = theirs == ours && sl_is_unspaced(ours);
    if (gap.start != gap.end || !runs_on || !written.length ||
        sl_is_space(sl_char_before(written, (int32_t)written.length)))
        return SL_GAP_KEPT;
    return is_wide(ours) || is_copied || sl_language_writes_ideographs(language) ? SL_GAP_KEPT : SL_GAP_ADDED;
}
