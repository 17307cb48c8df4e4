#include "translate/pivot/legs.h"

#include "text/offsets.h"
#include "text/spans.h"
#include "text/unicode.h"

sl_request sl_first_leg_request(const sl_request *whole) {
    sl_request first = *whole;
    first.n_best = first.min_tokens = first.max_tokens = 0;
    first.has_min_tokens = false;
    return first;
}

sl_item sl_first_leg_item(const sl_item *whole) {
    return (sl_item){.text = whole->text, .spans = whole->spans};
}

sl_request sl_last_leg_request(const sl_request *whole) {
    sl_request last = *whole;
    last.glossary_count = 0;
    return last;
}

bool sl_last_leg_keep_terms(sl_request *last, const sl_result *first, sl_arena *arena) {
    sl_ruler ruler;
    if (!last->glossary)
        return true;
    if (!sl_ruler_create(first->translation, last->offsets, 0, arena, &ruler))
        return false;
    sl_text middle = first->translation;
    for (const sl_sentence *one = first->sentences; one < first->sentences + first->sentence_count; one++)
        for (int i = 0; i < one->term_count; i++) {
            sl_span term = sl_ruler_bytes(&ruler, one->terms[i].target);
            sl_span word = {sl_skip_back(middle, term.start, sl_is_in_word),
                            sl_skip(middle, term.end, sl_is_in_word)};
            sl_glossary_entry *entries =
                sl_grow(arena, (sl_glossary_entry *)last->glossary, last->glossary_count, sizeof *entries);
            if (!entries)
                return false;
            entries[last->glossary_count++] = (sl_glossary_entry){sl_slice(middle, word), one->terms[i].text};
            last->glossary = entries;
        }
    return true;
}

sl_item sl_last_leg_item(const sl_item *whole, const sl_result *first) {
    return (sl_item){.text = first->translation,
                     .prefix = whole->prefix,
                     .prefix_ids = whole->prefix_ids,
                     .spans = first->projected};
}
