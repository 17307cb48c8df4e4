#include "neural/search/rules.h"

#include "base/numbers.h"
#include "neural/search/loops.h"

#include <math.h>
#include <string.h>

enum {
    THOROUGH_TOP = 512,
    MOST_LOOPS = 3, /* a hypothesis that falls into this many is ended */
};

/* Below this, one less the banned probability would magnify the error of a screened normaliser. */
#define LEAST_TRUSTED_MASS 0.25

static bool renormalises(const sl_rules *rules) {
    return rules->generation->renormalise && sl_searches_beams(rules->options);
}

int sl_rules_width(const sl_search_options *options) {
    return sl_searches_beams(options) || options->steering.count ? 2 * sl_search_width(options) : 1;
}

/* Beams are full once a hypothesis has given one token for each, and its end. */
static int sure_count(const sl_search_options *options) {
    return sl_searches_beams(options) && !options->steering.count ? options->beam + 1
                                                                  : sl_rules_width(options);
}

static int top_count(const sl_rules *rules, int special_count, bool thorough) {
    int count = SL_MAX(sl_rules_width(rules->options) + special_count, rules->options->candidates);
    return SL_MIN(thorough ? SL_MAX(count, THOROUGH_TOP) : count, rules->vocabulary);
}

sl_rules_sizes sl_rules_capacity(const sl_rules *rules) {
    const sl_search_options *options = rules->options;
    /* Those that come from the history are distinct; loop tokens are listed before they are sifted. */
    int tokens =
        1 + options->banned.count + rules->generation->bad_word_count + 2 * (options->max_tokens + 1);
    return (sl_rules_sizes){tokens, top_count(rules, tokens, renormalises(rules))};
}

static int place_of(const sl_question *question, int32_t id) {
    for (int at = 0; at < question->count; at++)
        if (question->tokens[at] == id)
            return at;
    return -1;
}

static void add(const sl_rules *rules, sl_question *question, int32_t id) {
    if (id >= 0 && id < rules->vocabulary && place_of(question, id) < 0)
        question->tokens[question->count++] = id;
}

static bool same(const int32_t *first, const int32_t *second, int count) {
    return memcmp(first, second, (size_t)count * sizeof *first) == 0;
}

/* `history` begins with the start token, as transformers' input_ids do. */
static void ban_phrases(const sl_rules *rules, const int32_t *history, int length, sl_question *question) {
    const sl_generation *generation = rules->generation;
    int gram = generation->no_repeat_ngram;
    for (int at = 0; gram > 0 && at + gram <= length; at++)
        if (same(history + at, history + length - (gram - 1), gram - 1))
            add(rules, question, history[at + gram - 1]);
    for (int index = 0; index < generation->bad_word_count; index++) {
        sl_ints word = generation->bad_words[index];
        if (word.count < 1 || word.count > length || (word.count == 1 && word.values[0] == generation->end))
            continue;
        if (same(word.values, history + length - (word.count - 1), word.count - 1))
            add(rules, question, word.values[word.count - 1]);
    }
}

static void ban_loops(const sl_rules *rules, const sl_hypothesis *hypothesis, sl_question *question) {
    /* After one loop, what the source repeats has been written already. */
    int repeats = hypothesis->loops ? 1 : rules->source_repeats;
    int32_t *found = question->tokens + question->count;
    int count = sl_loop_tokens(hypothesis->ids, hypothesis->count, repeats, found);
    for (int at = 0; at < count; at++)
        add(rules, question, found[at]);
}

static void list_special_tokens(const sl_rules *rules, const sl_hypothesis *hypothesis,
                                sl_question *question) {
    const sl_search_options *options = rules->options;
    if (hypothesis->count + 1 < options->min_tokens)
        add(rules, question, rules->generation->end);
    for (int at = 0; at < options->banned.count; at++)
        add(rules, question, options->banned.values[at]);
    ban_phrases(rules, hypothesis->ids - 1, hypothesis->count + 1, question);
    question->banned_end = question->count;
    if (options->stop_loops)
        ban_loops(rules, hypothesis, question);
    question->loop_end = question->count;
    for (int at = -1; rules->generation->repetition_penalty != 1 && at < hypothesis->count; at++)
        add(rules, question, hypothesis->ids[at]);
}

/* The one token that must come now, or -1. */
static int32_t forced_end(const sl_rules *rules, const sl_hypothesis *hypothesis) {
    if (hypothesis->count + 1 == rules->options->max_tokens && rules->generation->forced_last >= 0)
        return rules->generation->forced_last;
    bool hopeless = hypothesis->loops >= MOST_LOOPS && hypothesis->count + 1 >= rules->options->min_tokens;
    return hopeless ? rules->generation->end : -1;
}

void sl_rules_ask(const sl_rules *rules, const sl_hypothesis *hypothesis, sl_question *question) {
    int32_t end = forced_end(rules, hypothesis);
    question->count = question->banned_end = question->loop_end = 0;
    question->must_end = end >= 0;
    if (question->must_end)
        add(rules, question, end);
    else
        list_special_tokens(rules, hypothesis, question);
    question->pick.top_count = top_count(rules, question->count, rules->thorough);
    question->pick.sure_count = sure_count(rules->options);
    question->pick.exact = rules->thorough || rules->exact || rules->options->full_head;
    question->pick.wanted = question->tokens;
    question->pick.wanted_count = question->count;
}

/* Greedy search penalises the logit, and beam search the log-probability. */
static float penalised(const sl_rules *rules, const sl_question *question, float logprob) {
    float shift = sl_searches_beams(rules->options) ? 0 : question->pick.normaliser;
    float value = logprob + shift, penalty = rules->generation->repetition_penalty;
    return (value < 0 ? value * penalty : value / penalty) - shift;
}

static void offer(sl_continuation *list, int *count, int width, sl_continuation offered) {
    if (offered.score == -INFINITY)
        return;
    int at = *count;
    for (; at > 0 && (offered.score > list[at - 1].score ||
                      (offered.score == list[at - 1].score && offered.id < list[at - 1].id));
         at--)
        if (at < width)
            list[at] = list[at - 1];
    if (at < width)
        list[at] = offered;
    *count = SL_MIN(*count + 1, width);
}

/* The probability that is left after the bans and penalties. */
static double mass_left(const sl_rules *rules, const sl_question *question) {
    const sl_pick *pick = &question->pick;
    double unseen = 1, left = 0;
    int unseen_count = rules->vocabulary - question->count;
    for (int at = 0; at < question->count; at++) {
        unseen -= exp((double)pick->wanted_logprobs[at]);
        if (at >= question->loop_end)
            left += exp((double)penalised(rules, question, pick->wanted_logprobs[at]));
    }
    if (unseen + left >= LEAST_TRUSTED_MASS)
        return unseen + left;
    for (int at = 0; at < pick->top_count; at++)
        if (place_of(question, pick->top[at].id) < 0) {
            double probability = exp((double)pick->top[at].logprob);
            left += probability;
            unseen -= probability;
            unseen_count--;
        }
    double most_unseen = unseen_count * exp((double)pick->top[pick->top_count - 1].logprob);
    return left + fmin(fmax(unseen, 0), most_unseen);
}

sl_verdict sl_rules_apply(const sl_rules *rules, const sl_hypothesis *hypothesis, const sl_question *question,
                          sl_continuation *continuations) {
    const sl_pick *pick = &question->pick;
    sl_verdict verdict = {.loop_score = -INFINITY};
    if (question->must_end) {
        /* The model's own forced end is free, as in transformers; leaving a loop is not. */
        float logprob = pick->wanted_logprobs[0];
        bool last = hypothesis->count + 1 == rules->options->max_tokens;
        continuations[verdict.count++] =
            (sl_continuation){question->tokens[0], logprob, last ? 0 : logprob, false};
        return verdict;
    }
    for (int at = 0; at < rules->options->banned.count; at++)
        verdict.diverted |= rules->options->banned.values[at] == pick->top[0].id;
    int width = sl_rules_width(rules->options);
    for (int at = 0; at < pick->top_count && verdict.count < width; at++) {
        sl_choice choice = pick->top[at];
        if (place_of(question, choice.id) < 0 && choice.logprob > -INFINITY)
            continuations[verdict.count++] =
                (sl_continuation){choice.id, choice.logprob, choice.logprob, false};
    }
    for (int at = question->banned_end; at < question->count; at++) {
        float logprob = pick->wanted_logprobs[at], score = penalised(rules, question, logprob);
        if (at < question->loop_end)
            verdict.loop_score = fmaxf(verdict.loop_score, score);
        else
            offer(continuations, &verdict.count, width,
                  (sl_continuation){question->tokens[at], logprob, score, false});
    }
    double mass = renormalises(rules) && question->count ? mass_left(rules, question) : 1;
    verdict.doubtful = mass < LEAST_TRUSTED_MASS && !rules->thorough;
    float shift = mass > 0 ? (float)log(mass) : 0;
    for (int at = 0; at < verdict.count; at++) {
        continuations[at].dodges_loop = verdict.loop_score > continuations[at].score;
        continuations[at].score -= shift;
    }
    return verdict;
}

void sl_rules_score_all(const sl_rules *rules, const sl_question *question, float *scores) {
    const float *logprobs = question->pick.logprobs;
    memcpy(scores, logprobs, (size_t)rules->vocabulary * sizeof *scores);
    for (int at = 0; at < question->count; at++) {
        int32_t id = question->tokens[at];
        scores[id] = at < question->loop_end ? -INFINITY : penalised(rules, question, logprobs[id]);
    }
}
