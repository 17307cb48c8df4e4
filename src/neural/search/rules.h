/* Which tokens a hypothesis may write next, and at what score: transformers' logits processors and the
 * guards' bans, worked out from a row's few best tokens so that the logits need not be kept. */
#ifndef SL_NEURAL_SEARCH_RULES_H
#define SL_NEURAL_SEARCH_RULES_H

#include "neural/search/hypothesis.h"

typedef struct {
    const sl_generation *generation;
    const sl_search_options *options;
    int vocabulary;
    int source_repeats;
    bool thorough; /* look far down the list of tokens; see sl_rules_apply */
    bool exact;    /* ask the full head in this step */
} sl_rules;

/* One row's question to the model. Its lists are the caller's, as long as sl_rules_capacity says. */
typedef struct {
    sl_pick pick;
    int32_t *tokens; /* distinct: the banned, then those that would loop, then the penalised */
    int banned_end, loop_end, count;
    bool must_end; /* tokens[0] is then the only choice */
} sl_question;

typedef struct {
    int32_t id;
    float logprob;    /* the model's own */
    float score;      /* after the rules */
    bool dodges_loop; /* a token that would have looped was better */
} sl_continuation;

typedef struct {
    int tokens, top;
} sl_rules_sizes;

sl_rules_sizes sl_rules_capacity(const sl_rules *rules);
/* The most continuations that a row gives. */
int sl_rules_width(const sl_search_options *options);

void sl_rules_ask(const sl_rules *rules, const sl_hypothesis *hypothesis, sl_question *question);

typedef struct {
    int count;
    float loop_score; /* of the best token that would have looped, or -INFINITY */
    bool diverted;    /* the most probable token was one of the options' `banned` */
    bool doubtful;    /* bans took nearly all the probability: ask again with `thorough` */
} sl_verdict;

/* Fills `continuations`, best first, once the model has answered. */
sl_verdict sl_rules_apply(const sl_rules *rules, const sl_hypothesis *hypothesis, const sl_question *question,
                          sl_continuation *continuations);
/* Fills scores[vocabulary] instead, for a question that has kept all its `logprobs`. */
void sl_rules_score_all(const sl_rules *rules, const sl_question *question, float *scores);

#endif
