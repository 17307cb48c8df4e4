/* ALTI+ (Ferrando et al. 2022). The model says how each mixer shares its outputs among its inputs. Here those
 * shares are multiplied through the encoder and then the decoder, down to the tokens. */
#include "base/numbers.h"
#include "base/status.h"
#include "engine/inspect/explain/explanation.h"
#include "engine/inspect/explain/methods.h"

#include <string.h>

enum {
    MOST_ROWS = 64, /* of inputs or outputs in one action */
    LEAST_ROWS = 4,
    ACTION_OPERATIONS = 40000000,
};

typedef struct {
    sl_mixer mixer;
    int read, shared;      /* of its inputs and its outputs */
    int columns;           /* the source's tokens, and in the decoder its inputs too */
    float *before, *after; /* [tokens][columns]: where each state comes from, on either side of the mixer */
    float *encoded;        /* [source][source]: the same at the encoder's end */
    float *shares;         /* [MOST_ROWS][inputs + 1] */
} tracing;

static double cost(const sl_analysis *analysis, int length, int steps) {
    const sl_model_info *info = &analysis->model->info;
    double encoder =
        info->encoder_layers * (double)length * length * ((info->encoder_heads + 4.0) * info->width + length);
    double decoder = info->layers * (double)steps * (length + steps) *
                     ((info->heads + 4.0) * info->width + length + steps);
    return 1.5 * sl_analysis_pass_cost(analysis, length, steps) + encoder + decoder;
}

/* Before any layer, each state is its own token's. */
static sl_status begin_stack(sl_analysis *analysis, sl_attention_kind stack, sl_error *error) {
    tracing *work = analysis->state;
    int first = stack == SL_ENCODER ? 0 : analysis->source.count;
    work->mixer.attention = stack;
    work->mixer.layer = 0;
    int tokens = sl_mixer_outputs(&work->mixer);
    work->columns = first + tokens;
    size_t cells = (size_t)tokens * (size_t)work->columns;
    if (!(work->before = SL_NEW(analysis->scratch, float, cells)) ||
        !(work->after = SL_NEW(analysis->scratch, float, cells)))
        return sl_no_memory(error);
    for (int token = 0; token < tokens; token++)
        work->before[(size_t)token * (size_t)work->columns + (size_t)(first + token)] = 1;
    return SL_OK;
}

static sl_status begin(sl_analysis *analysis, sl_error *error) {
    int length = analysis->source.count, steps = analysis->target.count;
    size_t room = analysis->model->architecture->layers->mixer_floats(analysis->model, length, steps);
    SL_TRY(sl_explanation_make_room(analysis, error));
    tracing *work = analysis->state = SL_NEW(analysis->scratch, tracing, 1);
    if (!work || !(work->mixer.room = SL_NEW(analysis->scratch, float, room)) ||
        !(work->shares = SL_NEW(analysis->scratch, float, (SL_MAX(length, steps) + 1) * MOST_ROWS)))
        return sl_no_memory(error);
    work->mixer.trace = analysis->trace;
    return begin_stack(analysis, SL_ENCODER, error);
}

static void follow_shares(const tracing *work, const float *shares, int token) {
    int inputs = sl_mixer_inputs(&work->mixer);
    size_t row = (size_t)token * (size_t)work->columns;
    float *after = work->after + row;
    if (work->mixer.attention != SL_CROSS) {
        sl_mix_rows(shares, inputs, work->before, work->columns, after);
        return;
    }
    sl_mix_rows(shares, inputs, work->encoded, inputs, after);
    for (int column = 0; column < work->columns; column++)
        after[column] =
            (column < inputs ? after[column] : 0) + shares[inputs] * work->before[row + (size_t)column];
}

/* Reads some of the mixer's inputs or, once all are read, some of its outputs. */
static bool advance(tracing *work, sl_workspace *workspace) {
    const sl_mixer *mixer = &work->mixer;
    const sl_model *model = mixer->trace.model;
    const sl_layer_access *layers = model->architecture->layers;
    int inputs = sl_mixer_inputs(mixer);
    if (work->read < inputs) {
        int count = SL_MIN(inputs - work->read, MOST_ROWS);
        work->read += count;
        return layers->read_inputs(mixer, workspace, work->read - count, count);
    }
    int64_t affordable = ACTION_OPERATIONS / ((int64_t)inputs * model->info.heads * model->info.width);
    int count = (int)SL_MIN(SL_MAX(affordable, LEAST_ROWS),
                            SL_MIN(sl_mixer_outputs(mixer) - work->shared, MOST_ROWS));
    if (!layers->share_out(mixer, workspace, work->shared, count, work->shares))
        return false;
    for (int row = 0; row < count; row++)
        follow_shares(work, work->shares + (size_t)row * (size_t)(inputs + 1), work->shared++);
    return true;
}

static void write_attributions(const sl_analysis *analysis, const tracing *work) {
    const sl_tensor *tensors = analysis->sentence->explanation->tensors;
    size_t length = (size_t)analysis->source.count, steps = (size_t)analysis->target.count;
    for (size_t step = 0; step < steps; step++) {
        const float *row = work->before + step * (length + steps);
        memcpy(tensors[SL_SOURCE_ATTRIBUTION].values + step * length, row, length * sizeof *row);
        memcpy(tensors[SL_PREFIX_ATTRIBUTION].values + step * steps, row + length, steps * sizeof *row);
        double share = 0;
        for (size_t at = 0; at < length; at++)
            share += row[at];
        tensors[SL_SOURCE_SHARE].values[step] = (float)SL_MIN(share, 1);
    }
}

static sl_status next_mixer(sl_analysis *analysis, tracing *work, bool *more, sl_error *error) {
    const sl_model_info *info = &analysis->model->info;
    sl_mixer *mixer = &work->mixer;
    float *spent = work->before;
    work->before = work->after;
    work->after = spent;
    work->read = work->shared = 0;
    mixer->layer += mixer->attention != SL_DECODER;
    if (mixer->attention == SL_ENCODER) {
        work->encoded = work->before;
        return mixer->layer < info->encoder_layers ? SL_OK : begin_stack(analysis, SL_DECODER, error);
    }
    mixer->attention = mixer->attention == SL_DECODER ? SL_CROSS : SL_DECODER;
    *more = mixer->layer < info->layers;
    if (!*more)
        write_attributions(analysis, work);
    return SL_OK;
}

static sl_status read_some(sl_analysis *analysis, bool *more, sl_error *error) {
    tracing *work = analysis->state;
    sl_workspace *workspace = sl_workspace_create(1);
    bool advanced = workspace && advance(work, workspace);
    sl_workspace_free(workspace);
    if (!advanced)
        return sl_no_memory(error);
    return work->shared < sl_mixer_outputs(&work->mixer) ? SL_OK : next_mixer(analysis, work, more, error);
}

const sl_analyser sl_alti = {
    .probe =
        {.cross = true, .decoder = true, .encoder = true, .encoder_hidden = true, .decoder_hidden = true},
    .cost = cost,
    .check = sl_explanation_start,
    .begin = begin,
    .read = read_some,
    .finish = sl_explanation_finish,
};
