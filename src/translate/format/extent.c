#include "translate/format/extent.h"

#include "base/numbers.h"
#include "text/spans.h"

static bool stands_at(const sl_markup *markup, int index, int32_t at) {
    if (index < 0 || index >= markup->piece_count)
        return false;
    const sl_markup_piece *piece = &markup->pieces[index];
    return !piece->edge && piece->plain.start == at && piece->plain.end == at;
}

static bool holds_kept(const sl_markup *markup, sl_span sentence, int kept) {
    return kept < markup->kept_count && markup->kept[kept].start >= sentence.start &&
           markup->kept[kept].end <= sentence.end;
}

sl_piece_range sl_extent_of(const sl_markup *markup, sl_span sentence) {
    const sl_markup_piece *pieces = markup->pieces;
    sl_piece_range core = {sl_markup_piece_at(markup, sentence.start),
                           sl_markup_piece_at(markup, sentence.end - 1)};
    for (int kept = sl_spans_after(markup->kept, markup->kept_count, sentence.start);
         holds_kept(markup, sentence, kept); kept++) {
        core.first = SL_MIN(core.first, markup->kept_openers[kept]);
        core.last = SL_MAX(core.last, pieces[markup->kept_openers[kept]].partner);
    }
    /* A tag at the edge moves with the sentence when its partner is inside. */
    sl_piece_range extent = core;
    for (int i = core.first - 1; stands_at(markup, i, sentence.start); i--)
        if ((pieces[i].partner >= core.first && pieces[i].partner <= core.last) ||
            pieces[i].role == SL_ROLE_ACCELERATOR)
            extent.first = i;
    for (int i = core.last + 1; stands_at(markup, i, sentence.end); i++)
        if ((pieces[i].partner >= core.first && pieces[i].partner <= core.last) ||
            pieces[i].role == SL_ROLE_ACCELERATOR)
            extent.last = i;
    return extent;
}
