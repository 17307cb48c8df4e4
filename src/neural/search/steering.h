/* Chooses the beams of a steered search. Hypotheses compete only with those that have begun as many
 * wordings, since a wording costs probability that the others have yet to pay. So a wording may begin at
 * any step where attention is on its source, and the model's own scores settle which. */
#ifndef SL_NEURAL_SEARCH_STEERING_H
#define SL_NEURAL_SEARCH_STEERING_H

#include "base/arena.h"
#include "neural/search/rules.h"

/* A live hypothesis with one more token. */
typedef struct {
    int parent;
    sl_continuation token;
    sl_course course;
    float score;
    bool ends;
} sl_move;

typedef struct sl_helm sl_helm;

/* How many tokens sl_helm_ask may add to a question, and the bytes that a helm takes. */
int sl_helm_tokens(const sl_steering *steering);
size_t sl_helm_bytes(const sl_search_options *options);

/* NULL when memory runs out. */
sl_helm *sl_helm_create(const sl_model *model, const sl_source *source, const sl_search_options *options,
                        sl_arena *arena);

/* Adds the wordings' next tokens to a question that the rules have filled. */
void sl_helm_ask(const sl_helm *helm, const sl_hypothesis *hypothesis, sl_question *question);

/* A live hypothesis, once the model has answered it. */
typedef struct {
    const sl_hypothesis *hypothesis;
    const sl_position *position;
    const sl_question *question;
    const sl_continuation *continuations;
    int count;
} sl_answered;

/* Call it for each live hypothesis in order, and then sl_helm_choose. */
void sl_helm_offer(sl_helm *helm, int parent, sl_answered row);
/* The moves to make, those with the most wordings first. They last until the next offer. */
const sl_move *sl_helm_choose(sl_helm *helm, int *count);

static inline int sl_course_wordings(sl_course course) {
    return __builtin_popcount(course.begun);
}

#endif
