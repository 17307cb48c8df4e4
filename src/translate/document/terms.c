/* Where a sentence's glossary terms stand in its translation. */
#include "base/status.h"
#include "text/unicode.h"
#include "translate/document/parts.h"

/* A given target has no attention of its own to go by, so each term takes the first free place. */
static bool find_in_given(sl_matches terms, sl_text target, sl_arena *arena, sl_span *places) {
    char *copy = sl_arena_copy(arena, target.bytes, target.length);
    if (copy)
        sl_terms_locate(terms, &(sl_written){.text = target}, 0, copy, places);
    return copy;
}

sl_span *sl_segment_term_places(const sl_document *document, const sl_segment *segment, sl_arena *arena) {
    const sl_attempt *attempt = segment->best ? segment->best : segment->next;
    sl_matches terms = attempt->mask.terms;
    sl_span *places = SL_NEW(arena, sl_span, terms.count);
    if (!places || !terms.count)
        return places;
    if (document->item->target.bytes)
        return find_in_given(terms, sl_slice(document->forced.normal.text, document->forced_span), arena,
                             places)
                   ? places
                   : NULL;
    const sl_rendering *first = sl_segment_is_abandoned(document, segment) ? NULL : attempt->renderings;
    for (int i = 0; i < terms.count; i++) {
        int stand_in = terms.items[i].stand_in;
        places[i] = !first          ? SL_NO_SPAN
                    : stand_in >= 0 ? first->restored.places[stand_in]
                                    : sl_rewrite_forward(&first->restored.rewrite, first->terms[i]);
    }
    return places;
}
