#include "translate/guards/coverage.h"

#include "text/unicode.h"
#include "translate/guards/length.h"

#include <math.h>

enum {
    FEWEST_OMITTED_WORDS = 4,
    MOST_WORDS_FOR_GAPS = 10,
    SHORTEST_FULL_WORD = 4 /* bytes; shorter words are often grammar, which a translation may do without */
};

static const float NEGLECTED = 0.25f; /* of the attention that a source token gets on average */
/* Models differ in how sharply they attend, so these are parts of the sharpest look in the sentence. */
static const float LOOKED_AT = 0.5f, LOOKING = 0.45f;
static const float MOST_SURPRISE = 3; /* nats; a token that the search was steered to has far more */
static const float GAP = 1.2f, SHARP = 0.5f;
static const float OMISSION = 1.2f; /* the neglect of a run of words that is worth a warning */

static float attention_to(const sl_written *written, int column) {
    float sum = 0;
    for (int row = 0; row < written->tokens.count; row++)
        if (written->tokens.spans[row].start >= 0)
            sum += written->attention[(size_t)row * written->source_count + column];
    return sum;
}

static bool is_word_token(sl_text sentence, sl_span span) {
    return span.start < span.end && sl_is_wordy(sl_char_at(sentence, span.start));
}

sl_span sl_find_untranslated(sl_text sentence, const sl_written *written) {
    float total = 0;
    int count = 0, most = FEWEST_OMITTED_WORDS - 1;
    for (int i = 0; written->attention && i < written->source_count; i++)
        if (is_word_token(sentence, written->source_spans[i])) {
            total += attention_to(written, i);
            count++;
        }
    sl_span longest = SL_NO_SPAN, run = SL_NO_SPAN;
    for (int i = 0; count && i < written->source_count; i++) {
        sl_span span = written->source_spans[i];
        if (!is_word_token(sentence, span))
            continue;
        if (attention_to(written, i) >= NEGLECTED * total / (float)count) {
            run = SL_NO_SPAN;
            continue;
        }
        run = (sl_span){run.start < 0 ? sl_skip_back(sentence, span.start, sl_is_in_word) : run.start,
                        sl_skip(sentence, span.end, sl_is_in_word)};
        int words = sl_count_words(sl_slice(sentence, run));
        if (words > most) {
            most = words;
            longest = run;
        }
    }
    return longest;
}

static float shortfall(float value, float enough) {
    return enough > 0 ? fmaxf(0, 1 - value / enough) : 0;
}

typedef struct {
    sl_span span, columns;
    float peak; /* its greatest share of any written word's attention */
    bool is_focus;
} source_word;

static int list_words(sl_text sentence, const sl_written *written, source_word *words) {
    int count = 0;
    for (int i = 0; i < written->source_count; i++) {
        sl_span span = written->source_spans[i];
        if (!is_word_token(sentence, span))
            continue;
        source_word *last = count ? &words[count - 1] : NULL;
        bool goes_on =
            last && (span.start < last->span.end ||
                     (span.start == last->span.end && sl_is_in_word(sl_char_at(sentence, span.start))));
        if (goes_on)
            *last = (source_word){{last->span.start, span.end}, {last->columns.start, i + 1}, 0, false};
        else
            words[count++] = (source_word){span, {i, i + 1}, 0, false};
    }
    return count;
}

static bool writes_word(const sl_written *written, int token) {
    sl_span span = written->tokens.spans[token];
    return is_word_token(written->text, span) ||
           (span.start < span.end && sl_is_wordy(sl_char_before(written->text, span.end)));
}

static float measure_neglect(const sl_written *written, source_word *words, int count, sl_span *worst) {
    float top = 0, total = 0, run = 0, most = OMISSION;
    for (int token = 0; token < written->tokens.count; token++)
        for (int i = writes_word(written, token) ? 0 : count; i < count; i++) {
            words[i].peak = fmaxf(words[i].peak, sl_written_share(written, token, words[i].columns));
            top = fmaxf(top, words[i].peak);
        }
    for (int i = 0, first = 0; i < count; i++) {
        float lack = shortfall(words[i].peak, LOOKED_AT * top);
        float neglect = words[i].span.end - words[i].span.start < SHORTEST_FULL_WORD ? lack / 2 : lack;
        total += neglect;
        run = lack > 0.5f ? run + neglect : 0;
        first = lack > 0.5f ? first : i + 1;
        if (run > most) {
            most = run;
            *worst = (sl_span){words[first].span.start, words[i].span.end};
        }
    }
    return total;
}

/* A token that the model is sure of may follow from those before it. One that is neither likely nor drawn
 * from the source is a guess. */
static float measure_guesses(const sl_written *written, const float *logprobs, float *looks) {
    float top = 0, total = 0;
    for (int token = 0; token < written->tokens.count; token++) {
        sl_written_focus(written, token, &looks[token]);
        looks[token] *= written->totals[token];
        top = fmaxf(top, looks[token]);
    }
    for (int token = 0; token < written->tokens.count; token++)
        if (written->tokens.spans[token].start >= written->forced)
            total += fminf(-logprobs[token], MOST_SURPRISE) * shortfall(looks[token], LOOKING * top);
    return total;
}

/* Marks the source word that each written word, taken whole, attends to most. */
static void mark_focused(const sl_written *written, source_word *words, int count, float *sums) {
    for (int token = 0; count && token < written->tokens.count; token++) {
        if (!writes_word(written, token))
            continue;
        for (int i = 0; i < count; i++)
            sums[i] += sl_written_share(written, token, words[i].columns);
        UChar32 next = sl_char_at(written->text, written->tokens.spans[token].end);
        if (sl_is_in_word(next) || next == '\'' || next == 0x2019)
            continue;
        int best = 0;
        for (int i = 1; i < count; i++)
            best = sums[i] > sums[best] ? i : best;
        words[best].is_focus = true;
        memset(sums, 0, (size_t)count * sizeof *sums);
    }
}

static bool is_sharp(const source_word *words, int count) {
    for (int i = 0; i < count; i++)
        if (words[i].peak > SHARP)
            return true;
    return false;
}

/* One written word may serve two of the source, but hardly three. In a long sentence that proves too little.
 */
static float measure_gaps(const source_word *words, int count) {
    float total = 0;
    for (int i = 1; count <= MOST_WORDS_FOR_GAPS && i < count; i++)
        total += words[i - 1].is_focus || words[i].is_focus ? 0 : GAP;
    return total;
}

bool sl_coverage_measure(sl_text sentence, const sl_written *written, const float *logprobs, sl_arena *arena,
                         sl_coverage *coverage) {
    *coverage = (sl_coverage){.neglected = SL_NO_SPAN};
    if (!written->attention)
        return true;
    source_word *words = SL_NEW(arena, source_word, written->source_count);
    float *looks = SL_NEW(arena, float, written->tokens.count);
    float *sums = SL_NEW(arena, float, written->source_count);
    if (!words || !looks || !sums)
        return false;
    int count = list_words(sentence, written, words);
    mark_focused(written, words, count, sums);
    coverage->is_headless = count > 1 && words->span.start == 0 && words->span.end >= SHORTEST_FULL_WORD &&
                            sl_is_lower(sl_char_at(sentence, 0)) && !words->is_focus;
    coverage->doubt = 2 * measure_neglect(written, words, count, &coverage->neglected) +
                      measure_guesses(written, logprobs, looks) +
                      (is_sharp(words, count) ? measure_gaps(words, count) : 0);
    return true;
}
