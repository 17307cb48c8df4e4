/* The bidirectional LSTM encoder: one note for each source token, and a summary of them all.
 * The sources of a batch advance together, and each drops out when it ends. */
#include "base/numbers.h"
#include "neural/model/model.h"
#include "neural/model/recurrent/recurrent.h"

#include <string.h>

typedef struct {
    const sl_recurrent *network;
    sl_workspace *workspace;
    sl_source *const *sources;
    int count, tokens, longest;
    sl_lstm_step *steps; /* [count] */
    float *inputs;       /* [tokens][width]: the notes as the layer below left them */
    float *input_gates;  /* [tokens][2 * width] */
    float *states;       /* [count][width]: hidden and cell, of half the width each */
    float *cell_scratch;
} encoding;

sl_recurrent_source sl_recurrent_source_layout(const sl_recurrent *network, int length) {
    size_t width = network->width, notes = length * width;
    size_t keys = network->score == SL_SCORE_ADDITIVE ? notes : 0;
    return (sl_recurrent_source){.keys = keys, .summary = keys + notes, .floats = keys + notes + 2 * width};
}

static float *summary_of(const sl_recurrent *network, sl_source *source) {
    return source->data + sl_recurrent_source_layout(network, source->length).summary;
}

static void lay_out(encoding *e, sl_layout *layout) {
    size_t vector_bytes = e->network->width * sizeof(float);
    e->steps = sl_layout_take(layout, e->count, sizeof(sl_lstm_step));
    e->inputs = sl_layout_take(layout, e->tokens, vector_bytes);
    e->input_gates = sl_layout_take(layout, e->tokens, 2 * vector_bytes);
    e->states = sl_layout_take(layout, e->count, vector_bytes);
    e->cell_scratch = sl_layout_take(layout, e->count, SL_LSTM_SCRATCH * vector_bytes / 2);
}

static bool take_scratch(encoding *e) {
    sl_layout layout = {0};
    lay_out(e, &layout);
    if (!sl_layout_place(&layout, &e->workspace->activations))
        return false;
    lay_out(e, &layout);
    return true;
}

static size_t token_at(const sl_source *source, int time, bool backward) {
    return backward ? source->length - 1 - time : time;
}

/* Every source that has a token left reads it. An occluded one is passed over, and leaves the state alone. */
static bool read_tokens(const encoding *e, const sl_lstm *lstm, int time, bool backward) {
    size_t width = e->network->width, first = 0;
    int live = 0;
    for (int s = 0; s < e->count; first += e->sources[s++]->length) {
        if (time >= e->sources[s]->length)
            continue;
        float *state = e->states + s * width;
        size_t token = token_at(e->sources[s], time, backward);
        if (!sl_edits_occlude(e->sources[s]->probe.edits, (int)token))
            e->steps[live++] =
                (sl_lstm_step){e->input_gates + (first + token) * 2 * width, time ? state : NULL, state};
        else if (!time)
            memset(state, 0, width * sizeof(float));
    }
    return !live || sl_lstm_advance(e->workspace, lstm, e->steps, live, e->cell_scratch);
}

/* Adds each new state to this direction's half of its note. The last one stays as the summary. */
static void write_notes(const encoding *e, int time, bool backward) {
    size_t width = e->network->width, half = width / 2, offset = backward ? half : 0;
    for (int s = 0; s < e->count; s++) {
        sl_source *source = e->sources[s];
        if (time >= source->length)
            continue;
        const float *hidden = e->states + s * width;
        float *note = source->data + token_at(source, time, backward) * width + offset;
        for (size_t i = 0; i < half; i++)
            note[i] += hidden[i];
        if (time == source->length - 1)
            memcpy(summary_of(e->network, source) + offset, hidden, half * sizeof(float));
    }
}

static bool run_direction(const encoding *e, const sl_lstm *lstm, bool backward) {
    if (!sl_recurrent_apply(e->workspace, &lstm->input, e->inputs, e->tokens, e->input_gates))
        return false;
    for (int time = 0; time < e->longest; time++) {
        if (!read_tokens(e, lstm, time, backward))
            return false;
        write_notes(e, time, backward);
    }
    return true;
}

static bool run_layer(const encoding *e, const sl_lstm *directions) {
    float *inputs = e->inputs;
    for (int s = 0; s < e->count; s++) {
        size_t floats = (size_t)e->sources[s]->length * e->network->width;
        memcpy(inputs, e->sources[s]->data, floats * sizeof(float));
        inputs += floats;
    }
    return run_direction(e, &directions[0], false) && run_direction(e, &directions[1], true);
}

static void embed(const sl_recurrent *network, sl_source *source) {
    size_t width = network->width;
    for (int i = 0; i < source->length; i++)
        sl_matrix_row(network->embedding, source->ids[i], source->data + i * width);
    memset(summary_of(network, source), 0, 2 * width * sizeof(float));
}

static bool project_keys(const sl_recurrent *network, sl_workspace *workspace, sl_source *source) {
    float *keys = source->data + sl_recurrent_source_layout(network, source->length).keys;
    return sl_recurrent_apply(workspace, &network->key_projection, source->data, source->length, keys);
}

bool sl_recurrent_encode(const sl_model *model, sl_workspace *workspace, sl_source *const *sources,
                         int count) {
    const sl_recurrent *network = model->network;
    encoding e = {.network = network, .workspace = workspace, .sources = sources, .count = count};
    for (int s = 0; s < count; s++) {
        e.tokens += sources[s]->length;
        e.longest = SL_MAX(e.longest, sources[s]->length);
        embed(network, sources[s]);
    }
    bool ok = take_scratch(&e);
    for (int layer = 0; ok && layer < network->encoder_layers; layer++)
        ok = run_layer(&e, network->encoder + (size_t)layer * 2);
    for (int s = 0; ok && network->score == SL_SCORE_ADDITIVE && s < count; s++)
        ok = project_keys(network, workspace, sources[s]);
    return ok;
}
