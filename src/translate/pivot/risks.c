#include "translate/pivot/risks.h"

#include "translate/review/risks.h"

#include <math.h>

typedef struct {
    const sl_word_risk *words;
    int count;
} word_list;

static word_list words_of(const sl_review *review, bool of_target) {
    return of_target ? (word_list){review->target_words, review->target_word_count}
                     : (word_list){review->source_words, review->source_word_count};
}

/* The highest that the leg gives to a span of the middle text, which is on its side `of_target`. */
static float risk_in_middle(sl_leg leg, bool of_target, sl_span span) {
    float most = 0;
    for (int at = 0; at < leg.count; at++) {
        word_list middle = words_of(leg.sentences[at].review, of_target);
        for (int word = 0; word < middle.count && middle.words[word].span.start < span.end; word++)
            if (middle.words[word].span.end > span.start)
                most = fmaxf(most, middle.words[word].risk);
    }
    return most;
}

/* An outer word also bears the risk that the other leg gives to the middle words that it links to. */
static void add_outer_words(const sl_leg_sentence *own, sl_leg other, bool of_target, sl_word_risk *joined) {
    word_list outer = words_of(own->review, of_target);
    const sl_alignment *alignment = own->output->alignment;
    for (int word = 0; word < outer.count; word++)
        joined[word] = outer.words[word];
    for (int at = 0; alignment && at < alignment->link_count; at++) {
        sl_link link = alignment->links[at];
        int word = of_target ? link.target : link.source;
        sl_span middle =
            of_target ? alignment->source_words[link.source].span : alignment->target_words[link.target].span;
        float risk = sl_either_risk(outer.words[word].risk, risk_in_middle(other, of_target, middle));
        joined[word].risk = fmaxf(joined[word].risk, risk);
    }
}

static sl_word_risk *join_words(sl_leg own, sl_leg other, bool of_target, sl_arena *arena, int *count) {
    for (int at = 0; at < own.count; at++)
        *count += words_of(own.sentences[at].review, of_target).count;
    sl_word_risk *joined = SL_NEW(arena, sl_word_risk, *count);
    for (int at = 0, put = 0; joined && at < own.count; at++) {
        add_outer_words(&own.sentences[at], other, of_target, joined + put);
        put += words_of(own.sentences[at].review, of_target).count;
    }
    return joined;
}

bool sl_compose_risks(sl_leg first, sl_leg last, sl_arena *arena, sl_review *joined) {
    for (int at = 0; at < first.count + last.count; at++) {
        const sl_review *own =
            (at < first.count ? first.sentences[at] : last.sentences[at - first.count]).review;
        joined->risk = sl_either_risk(joined->risk, own->risk);
        joined->omitted = sl_either_risk(joined->omitted, own->omitted);
        joined->invented = sl_either_risk(joined->invented, own->invented);
    }
    joined->source_words = join_words(first, last, false, arena, &joined->source_word_count);
    joined->target_words = join_words(last, first, true, arena, &joined->target_word_count);
    return joined->source_words && joined->target_words;
}
