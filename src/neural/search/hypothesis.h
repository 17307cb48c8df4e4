/* What a search is asked for, and what it finds. */
#ifndef SL_NEURAL_SEARCH_HYPOTHESIS_H
#define SL_NEURAL_SEARCH_HYPOTHESIS_H

#include "neural/model/model.h"
#include "neural/search/steer.h"
#include "searchlight/result.h"

typedef struct sl_search sl_search;

/* The most forced tokens that go through in one step. */
enum {
    SL_FORCED_CHUNK = 128
};

/* A token whose log-probability is wanted too, at one forced step. */
typedef struct {
    bool is_given;
    int step;
    int32_t id;
} sl_rival;

typedef struct {
    int32_t start;
    sl_ints forced; /* the first tokens to write; borrowed */
    bool whole;     /* they are all of them */
    int prompt;     /* how many of them the length penalty leaves out, as it does decoder_input_ids */
    int beam, n_best;
    int min_tokens, max_tokens; /* of the whole output, with the forced tokens and the end */
    float length_penalty;
    sl_ints banned; /* borrowed */
    bool stop_loops;
    int candidates;      /* how many of the best tokens to keep at each position */
    bool full_head;      /* do not screen the vocabulary */
    bool keep_positions; /* of finished hypotheses, for `recall` */
    sl_rival rival;
    const sl_sampling *sampling; /* borrowed; with it, each of `beam` hypotheses is drawn on its own */
    uint64_t seed;
    sl_steering steering; /* not with sampling; needs sl_probe.cross, if it has heads */
} sl_search_options;

static inline bool sl_searches_beams(const sl_search_options *options) {
    return options->beam > 1 && !options->sampling;
}

/* The most hypotheses that are live at once. */
static inline int sl_search_width(const sl_search_options *options) {
    return options->steering.count && options->steering.beam > options->beam ? options->steering.beam
                                                                             : options->beam;
}

typedef struct {
    int32_t *ids;    /* [count]; ids[-1] is the start token */
    float *logprobs; /* [count]: the model's own, before bans and penalties */
    int count;
    sl_position *last; /* the one that wrote the last token; its note holds the candidates */
    float score;       /* what the search ranks by */
    int loops;         /* how many times it was steered out of one */
    bool diverted;     /* at some step a token of `banned` was the most probable */
    sl_finish finish;
    int draw; /* which of the samples it is */
    sl_course course;
} sl_hypothesis;

/* Says that the model's numbers are not finite, and blames the edits if there are any. */
sl_status sl_fail_overflow(const sl_probe *probe, sl_error *error);

#endif
