/* How each capture's numbers are made: by the function that the model ran, from what it kept. */
#ifndef SL_ENGINE_INSPECT_CAPTURES_FILL_H
#define SL_ENGINE_INSPECT_CAPTURES_FILL_H

#include "base/arena.h"
#include "neural/model/model.h"
#include "searchlight/result.h"

/* Counted from 0. */
typedef struct {
    sl_ints layers, heads;
} sl_selection;

/* What a request reports, once checked. */
typedef struct {
    const sl_model *model;
    unsigned include;
    int candidates;
    sl_selection decoder, encoder;
} sl_capture_plan;

/* What is made once for a sentence and read at each of its steps. */
typedef struct {
    float *value_lengths; /* [layer][head][source] */
} sl_capture_cache;

/* Where a fill stands. The fills of heads run on many threads at once and use no workspace. */
typedef struct {
    const sl_capture_plan *plan;
    const sl_source *source;
    const float *const *path;
    sl_capture_cache *cache;
    sl_workspace *workspace;

    sl_step *step; /* NULL for the sentence */
    const sl_position *position;

    int head;               /* among those reported, layer by layer */
    sl_attention attention; /* with which it ran; for the sentence, at the first position */
    sl_attended attended;   /* in a step: its scores and weights, and the query that it used */
} sl_capture_site;

/* Writes one head's share of a tensor, a whole tensor that has no heads, or a list's entries.
 * SL_BAD_MODEL when the numbers are not finite, and SL_NO_MEMORY. */
typedef sl_status sl_capture_fill(const sl_capture_site *site, void *out);
/* False when memory runs out. */
typedef bool sl_capture_prepare(const sl_capture_site *site, sl_arena *arena);

sl_capture_fill sl_fill_weights, sl_fill_scores, sl_fill_entropy, sl_fill_query, sl_fill_context,
    sl_fill_contributions, sl_fill_candidates, sl_fill_keys, sl_fill_values, sl_fill_encoder_weights,
    sl_fill_encoder_queries, sl_fill_encoder_states, sl_fill_hidden, sl_fill_lens, sl_fill_bias,
    sl_fill_encoder_bias;
sl_capture_prepare sl_prepare_contributions;

static inline int sl_selection_count(sl_selection selection) {
    return selection.layers.count * selection.heads.count;
}

/* The head that stands at `index` among those selected. */
sl_site sl_selection_site(sl_selection selection, sl_attention_kind attention, int step, int index);

/* SL_BAD_MODEL unless all are finite. */
sl_status sl_check_finite(const float *values, size_t count);

#endif
