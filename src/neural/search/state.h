/* The inside of a search, and what its ways of choosing share. Private to this folder. */
#ifndef SL_NEURAL_SEARCH_STATE_H
#define SL_NEURAL_SEARCH_STATE_H

#include "base/arena.h"
#include "neural/search/rules.h"
#include "neural/search/steering.h"

enum {
    SL_RESCORED_CHUNK = 16
};

/* A live hypothesis's part in one step. */
typedef struct {
    sl_position *position; /* held from prepare to the end of advance */
    sl_question question;
    sl_continuation *continuations;
    int count, taken;
    bool diverted;
} sl_branch;

struct sl_search {
    const sl_model *model;
    const sl_source *source;
    sl_search_options options;
    sl_rules rules;
    sl_helm *helm; /* NULL unless it is steered */
    sl_arena arena;

    sl_hypothesis *live, *next; /* [width], best first unless it is steered */
    sl_branch *branches;        /* [width] */
    int live_count;
    /* Only the first n_best can be returned. The others count for when to stop, by their scores. */
    sl_hypothesis *finished; /* [n_best], best first */
    float *finished_scores;  /* [beam] */
    int finished_count;
    int finished_wordings; /* that each of them has */

    sl_pick *forced_picks; /* [SL_FORCED_CHUNK], or fewer */
    int forced_rows;       /* in this step */
    int32_t rivals[2];     /* the token that is forced at the rival's step, and the rival */
    float rival_logprobs[2];

    /* For close calls. */
    float deviation; /* of the normalisers that the scores rest on, at most; 0 while all are exact */
    int rescored; /* while the scores are made exact: the hypothesis in hand, live or else finished; or -1 */
    int close_calls;                  /* so far */
    int exact_until;                  /* no token before this needs scoring again */
    int rescored_from, rescored_next; /* its tokens */
    float rescored_logprobs[SL_RESCORED_CHUNK];

    float *chances; /* [vocabulary], for sampling */
    uint64_t key;   /* of the seed and the source, so that a document's sentences are drawn apart */
    int positions;
    bool done, leader_looped;
};

size_t sl_note_bytes(const sl_search_options *options);
void sl_release(sl_search *search, sl_position **position);
void sl_release_live(sl_search *search);
sl_status sl_refuse_bans(sl_error *error);
/* Applies the rules to a live hypothesis's answer, and keeps its candidates. */
sl_status sl_read_branch(sl_search *search, int at, sl_verdict *verdict, sl_error *error);
void sl_copy_tokens(sl_hypothesis *to, const sl_hypothesis *from);
void sl_extend(sl_search *search, sl_hypothesis *child, int parent, const sl_continuation *token);
float sl_normalised(const sl_search *search, float score, int count);
/* An end that was forced at the last place is a cut, unless the model would have written it anyway. */
sl_finish sl_finish_of(const sl_search *search, int parent, int32_t id);
/* The beam with the best continuation not yet taken, or -1. Ties go to the earlier beam. */
int sl_best_branch(const sl_search *search);
bool sl_goes_on(const sl_search *search, int parent, int32_t id);
/* The first `kept` of `next` become the live ones. */
void sl_move_on(sl_search *search, int kept);
static inline int sl_finished_kept(const sl_search *search) {
    return search->finished_count < search->options.n_best ? search->finished_count : search->options.n_best;
}

/* As sl_search_settled. */
const sl_hypothesis *sl_settled(const sl_search *search, int *count);
/* How many tokens they begin with alike. */
int sl_common_tokens(const sl_hypothesis *one, const sl_hypothesis *other);

#endif
