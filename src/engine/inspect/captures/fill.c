#include "engine/inspect/captures/fill.h"

#include "neural/nn/pick.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

sl_site sl_selection_site(sl_selection selection, sl_attention_kind attention, int step, int index) {
    return (sl_site){attention, step, selection.layers.values[index / selection.heads.count],
                     selection.heads.values[index % selection.heads.count]};
}

sl_status sl_check_finite(const float *values, size_t count) {
    bool finite = true;
    for (size_t at = 0; at < count; at++)
        finite &= isfinite(values[at]) != 0;
    return finite ? SL_OK : SL_BAD_MODEL;
}

static sl_status copy_floats(float *to, const float *from, size_t count) {
    memcpy(to, from, count * sizeof *to);
    return sl_check_finite(to, count);
}

static sl_status copy_vectors(float *to, const sl_vectors *vectors, int count) {
    size_t width = (size_t)vectors->width;
    for (int at = 0; at < count; at++)
        memcpy(to + (size_t)at * width, sl_vector_at(vectors, at), width * sizeof *to);
    return sl_check_finite(to, (size_t)count * width);
}

sl_status sl_fill_weights(const sl_capture_site *site, void *out) {
    memcpy(out, site->attended.weights, (size_t)site->attention.count * sizeof(float));
    return SL_OK;
}

sl_status sl_fill_scores(const sl_capture_site *site, void *out) {
    const float *scores = memcpy(out, site->attended.scores, (size_t)site->attention.count * sizeof(float));
    for (int at = 0; at < site->attention.count; at++)
        if (!isfinite(scores[at]) && scores[at] != -INFINITY)
            return SL_BAD_MODEL;
    return SL_OK;
}

sl_status sl_fill_entropy(const sl_capture_site *site, void *out) {
    *(float *)out = sl_entropy(site->attended.weights, site->attention.count);
    return SL_OK;
}

sl_status sl_fill_query(const sl_capture_site *site, void *out) {
    return copy_floats(out, site->attended.query, (size_t)site->attention.keys.width);
}

sl_status sl_fill_context(const sl_capture_site *site, void *out) {
    sl_attention_blend(&site->attention, &site->attended, out);
    return sl_check_finite(out, (size_t)site->attention.values.width);
}

bool sl_prepare_contributions(const sl_capture_site *site, sl_arena *arena) {
    const sl_model *model = site->plan->model;
    int heads = sl_selection_count(site->plan->decoder);
    size_t length = (size_t)site->source->length;
    float *lengths = site->cache->value_lengths = SL_NEW(arena, float, (size_t)heads *length);
    for (int head = 0; lengths && head < heads; head++) {
        sl_site at = sl_selection_site(site->plan->decoder, SL_CROSS, 0, head);
        if (!model->architecture->value_lengths(model, site->workspace, site->source, at.layer, at.head,
                                                lengths + (size_t)head * length))
            return false;
    }
    return lengths != NULL;
}

sl_status sl_fill_contributions(const sl_capture_site *site, void *out) {
    size_t length = (size_t)site->source->length;
    const float *lengths = site->cache->value_lengths + (size_t)site->head * length;
    float *contributions = out;
    for (size_t at = 0; at < length; at++)
        contributions[at] = site->attended.ablated ? 0 : site->attended.weights[at] * lengths[at];
    return sl_check_finite(contributions, length);
}

sl_status sl_fill_candidates(const sl_capture_site *site, void *out) {
    const sl_tokenizer *tokenizer = site->plan->model->tokenizers[SL_TARGET];
    const sl_choice *choices = site->position->note;
    sl_step *step = site->step;
    step->candidates = out;
    for (int rank = 0; rank < site->plan->candidates && isfinite(choices[rank].logprob); rank++)
        step->candidates[step->candidate_count++] = (sl_candidate){
            sl_tokenizer_piece(tokenizer, choices[rank].id), choices[rank].id, choices[rank].logprob};
    return SL_OK;
}

sl_status sl_fill_keys(const sl_capture_site *site, void *out) {
    return copy_vectors(out, &site->attention.keys, site->attention.count);
}

sl_status sl_fill_values(const sl_capture_site *site, void *out) {
    return copy_vectors(out, &site->attention.values, site->attention.count);
}

/* The same encoder head, asking from another source position. */
static sl_attention asked_from(const sl_capture_site *site, int position) {
    const sl_model *model = site->plan->model;
    sl_site moved = site->attention.site;
    moved.step = position;
    return model->architecture->recall(model, site->source, NULL, moved);
}

sl_status sl_fill_encoder_weights(const sl_capture_site *site, void *out) {
    size_t length = (size_t)site->source->length;
    for (size_t at = 0; at < length; at++) {
        sl_attention attention = asked_from(site, (int)at);
        sl_attention_run(&attention, &(sl_attended){.weights = (float *)out + at * length});
    }
    return sl_check_finite(out, length * length);
}

sl_status sl_fill_encoder_queries(const sl_capture_site *site, void *out) {
    size_t length = (size_t)site->source->length, size = (size_t)site->attention.keys.width;
    for (size_t at = 0; at < length; at++)
        memcpy((float *)out + at * size, asked_from(site, (int)at).query, size * sizeof(float));
    return sl_check_finite(out, length * size);
}

sl_status sl_fill_encoder_states(const sl_capture_site *site, void *out) {
    const sl_model *model = site->plan->model;
    return copy_floats(out, model->architecture->encoder_states(model, site->source),
                       (size_t)site->source->length * (size_t)model->info.width);
}

sl_status sl_fill_bias(const sl_capture_site *site, void *out) {
    return copy_floats(out, site->attention.bias, (size_t)site->attention.count);
}

sl_status sl_fill_encoder_bias(const sl_capture_site *site, void *out) {
    size_t length = (size_t)site->source->length;
    for (size_t at = 0; at < length; at++)
        memcpy((float *)out + at * length, asked_from(site, (int)at).bias, length * sizeof(float));
    return sl_check_finite(out, length * length);
}

/* The step's state after `depth` layers or, for the sentence, that of one source token. */
static void copy_state(const sl_capture_site *site, int depth, int token, float *out) {
    const sl_model *model = site->plan->model;
    sl_trace trace = {.model = model, .source = site->source, .path = site->path};
    const float *state = site->step
                             ? model->architecture->layers->state(&trace, SL_DECODER, depth, site->step->step)
                             : model->architecture->layers->state(&trace, SL_ENCODER, depth, token);
    memcpy(out, state, (size_t)model->info.width * sizeof *out);
}

sl_status sl_fill_hidden(const sl_capture_site *site, void *out) {
    const sl_model *model = site->plan->model;
    int last = site->step ? model->info.layers : model->info.encoder_layers;
    float *state = out;
    for (int depth = 0; depth <= last; depth++)
        for (int token = 0; token < (site->step ? 1 : site->source->length);
             token++, state += model->info.width) {
            copy_state(site, depth, token, state);
            if (depth == last)
                model->architecture->layers->finish(model, site->step ? SL_DECODER : SL_ENCODER, state);
        }
    return sl_check_finite(out, (size_t)(state - (float *)out));
}

typedef struct {
    sl_pick pick;
    sl_choice best;
} lens_row;

static sl_status look_through(const sl_capture_site *site, float *states, lens_row *rows, sl_pick **picks) {
    const sl_model *model = site->plan->model;
    sl_ints layers = site->plan->decoder.layers;
    sl_step *step = site->step;
    for (int at = 0; at < layers.count; at++) {
        copy_state(site, layers.values[at] + 1, 0, states + (size_t)at * (size_t)model->info.width);
        rows[at].pick = (sl_pick){.top_count = 1,
                                  .top = &rows[at].best,
                                  .wanted_count = 1,
                                  .wanted = &step->id,
                                  .wanted_logprobs = &step->lens[at].written_logprob,
                                  .exact = true};
        picks[at] = &rows[at].pick;
    }
    if (!model->architecture->layers->pick(model, site->workspace, states, picks, layers.count))
        return SL_NO_MEMORY;
    for (int at = 0; at < layers.count; at++) {
        sl_choice best = rows[at].best;
        if (!isfinite(best.logprob) || !isfinite(step->lens[at].written_logprob))
            return SL_BAD_MODEL;
        step->lens[at].best =
            (sl_candidate){sl_tokenizer_piece(model->tokenizers[SL_TARGET], best.id), best.id, best.logprob};
    }
    return SL_OK;
}

sl_status sl_fill_lens(const sl_capture_site *site, void *out) {
    size_t count = (size_t)site->plan->decoder.layers.count;
    site->step->lens = out;
    site->step->lens_count = (int)count;
    float *states = calloc(count, (size_t)site->plan->model->info.width * sizeof *states);
    lens_row *rows = calloc(count, sizeof *rows);
    sl_pick **picks = (sl_pick **)calloc(count, sizeof(sl_pick *));
    sl_status status = states && rows && picks ? look_through(site, states, rows, picks) : SL_NO_MEMORY;
    free(states);
    free(rows);
    free((void *)picks);
    return status;
}
