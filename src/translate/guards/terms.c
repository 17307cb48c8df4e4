#include "translate/guards/terms.h"

#include "base/numbers.h"
#include "text/unicode.h"

#include <math.h>

/* Of the greatest share that any one source token has. */
static const float FAIR_SHARE = 0.3f;
static const float PART_SHARE = 0.12f;

enum {
    LONGEST_ENDING = 3, /* bytes */
    SHORTEST_PART = 4,  /* likewise */
    NEAR = 4            /* tokens */
};

/* How plainly the words at `place` were written for `columns`, from 0 up. */
static float affinity(const sl_written *written, sl_span place, sl_span columns) {
    if (!written->attention)
        return 1;
    sl_span tokens = sl_tokens_touching(written->tokens.spans, written->tokens.count, 0, place);
    float most = 0;
    for (int token = tokens.start; token < tokens.end; token++) {
        float peak;
        sl_written_focus(written, token, &peak);
        most = fmaxf(most, peak > 0 ? sl_written_share(written, token, columns) / peak : 1);
    }
    return most;
}

/* A word far longer than the term is a compound only if it also translates a word beside the source term. */
static bool is_other_word(const sl_written *written, sl_span place, sl_span columns) {
    sl_text text = written->text;
    sl_span word = {sl_skip_back(text, place.start, sl_is_in_word), sl_skip(text, place.end, sl_is_in_word)};
    if (!written->attention || (word.start == place.start && word.end - place.end <= LONGEST_ENDING))
        return false;
    sl_span tokens = sl_tokens_touching(written->tokens.spans, written->tokens.count, 0, word);
    for (int i = SL_MAX(columns.start - NEAR, 0); i < SL_MIN(columns.end + NEAR, written->source_count);
         i++) {
        sl_span span = written->source_spans[i];
        bool is_neighbour = (i < columns.start || i >= columns.end) && span.end - span.start >= SHORTEST_PART;
        for (int token = tokens.start; is_neighbour && token < tokens.end; token++)
            if (sl_written_share(written, token, (sl_span){i, i + 1}) >= PART_SHARE)
                return false;
    }
    return true;
}

static bool is_verbatim(const sl_match *term, sl_text text, sl_span found) {
    return sl_text_equal(sl_slice(text, found), term->target) &&
           !sl_is_in_word(sl_char_before(text, found.start)) && !sl_is_in_word(sl_char_at(text, found.end));
}

static sl_span locate(const sl_match *term, const sl_written *written, sl_text text, float least) {
    sl_span best = SL_NO_SPAN, columns = sl_written_columns(written, term->span);
    for (sl_span found = {0, 0}; (found = sl_term_find(term->target, text, found.end)).start >= 0;) {
        if (term->is_kept && !is_verbatim(term, text, found))
            continue;
        float weight = affinity(written, found, columns);
        if (weight > least && (least < 0 || !is_other_word(written, found, columns))) {
            least = weight;
            best = found;
        }
    }
    return best;
}

void sl_terms_locate(sl_matches terms, const sl_written *written, sl_term_set steered, char *text,
                     sl_span *places) {
    for (int i = 0; i < terms.count; i++)
        places[i] = SL_NO_SPAN;
    for (int trusting = 0; trusting < 2; trusting++)
        for (int i = 0; i < terms.count; i++) {
            if (terms.items[i].stand_in >= 0 || places[i].start >= 0 ||
                (trusting && !(steered & sl_term_bit(i))))
                continue;
            places[i] = locate(&terms.items[i], written, (sl_text){text, written->text.length},
                               trusting ? -1 : FAIR_SHARE);
            if (places[i].start >= 0)
                memset(text + places[i].start, '_', (size_t)(places[i].end - places[i].start));
        }
}
