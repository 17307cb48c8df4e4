/* The recurrent decoder, and the architecture's table. At each step the query LSTM reads the last token,
 * its state scores the notes, and the writer LSTM is handed that state and the blend. */
#include "neural/model/recurrent/recurrent.h"

#include "base/numbers.h"
#include "neural/model/model.h"

#include <assert.h>
#include <math.h>
#include <string.h>

/* The parts of sl_position.data, in units of the width. An LSTM's state takes two. */
enum {
    QUERY_STATE = 0,
    WRITER_STATE = 2,
    PROJECTED_QUERY = 4
};

static const float NORM_EPSILON = 1e-5f;

typedef struct {
    const sl_recurrent *network;
    sl_workspace *workspace;
    const sl_row *rows;
    int count;
    size_t width;
    sl_lstm_step *steps; /* [count] */
    sl_pick **picks;     /* [count] */
    int *waves;          /* [count]: how many of a row's ancestors are in this batch */
    int wave_count;
    float *vectors;     /* [count][width]: embeddings, then queries, then outputs */
    float *pairs;       /* [count][2 * width]: an LSTM's hidden state, and the blend */
    float *input_gates; /* [count][4 * width] */
    float *cell_scratch;
    float *weights; /* [the longest source] */
} decoding;

static size_t source_floats(const sl_model *model, const sl_probe *probe, int length) {
    (void)probe; /* everything that `recall` needs is kept anyway */
    return sl_recurrent_source_layout(model->network, length).floats;
}

static size_t position_floats(const sl_model *model, const sl_probe *probe) {
    (void)probe;
    const sl_recurrent *network = model->network;
    return (size_t)network->width * (PROJECTED_QUERY + (network->score == SL_SCORE_ADDITIVE));
}

static const float *summary_of(const sl_recurrent *network, const sl_source *source) {
    return source->data + sl_recurrent_source_layout(network, source->length).summary;
}

static sl_attention attention_at(const sl_recurrent *network, const sl_source *source, const float *position,
                                 int step) {
    size_t width = network->width;
    const float *keys = source->data + sl_recurrent_source_layout(network, source->length).keys;
    return (sl_attention){
        .query = position + width * (network->score == SL_SCORE_ADDITIVE ? PROJECTED_QUERY : QUERY_STATE),
        .keys = {.base = keys, .stride = width, .width = network->width},
        .values = {.base = source->data, .stride = width, .width = network->width},
        .count = source->length,
        .scale = 1,
        .additive = network->score_vector,
        .edits = source->probe.edits,
        .site = {.attention = SL_CROSS, .step = step},
    };
}

static void lay_out(decoding *d, sl_layout *layout) {
    size_t vector_bytes = d->width * sizeof(float);
    int longest = 0;
    for (int i = 0; i < d->count; i++)
        longest = SL_MAX(longest, d->rows[i].source->length);
    d->steps = sl_layout_take(layout, d->count, sizeof(sl_lstm_step));
    d->picks = (sl_pick **)sl_layout_take(layout, d->count, sizeof(sl_pick *));
    d->waves = sl_layout_take(layout, d->count, sizeof(int));
    d->vectors = sl_layout_take(layout, d->count, vector_bytes);
    d->pairs = sl_layout_take(layout, d->count, 2 * vector_bytes);
    d->input_gates = sl_layout_take(layout, d->count, 4 * vector_bytes);
    d->cell_scratch = sl_layout_take(layout, d->count, SL_LSTM_SCRATCH * vector_bytes);
    d->weights = sl_layout_take(layout, longest, sizeof(float));
}

static bool take_scratch(decoding *d) {
    sl_layout layout = {0};
    lay_out(d, &layout);
    if (!sl_layout_place(&layout, &d->workspace->activations))
        return false;
    lay_out(d, &layout);
    return true;
}

/* A forced target brings rows whose parents are in the same batch; they must wait for them. */
static void order_waves(decoding *d) {
    for (int i = 0; i < d->count; i++) {
        const sl_row *row = &d->rows[i];
        d->waves[i] = 0;
        for (int j = i - 1; j >= 0 && d->rows[j].source == row->source && !d->waves[i]; j--)
            if (d->rows[j].position == row->position->parent)
                d->waves[i] = d->waves[j] + 1;
        d->wave_count = SL_MAX(d->wave_count, d->waves[i] + 1);
    }
}

static sl_lstm_step lstm_step(const decoding *d, int row, int state) {
    sl_position *position = d->rows[row].position;
    const float *first = state == QUERY_STATE ? summary_of(d->network, d->rows[row].source) : NULL;
    return (sl_lstm_step){.input_gates = d->input_gates + row * d->width * 4,
                          .before = position->parent ? position->parent->data + state * d->width : first,
                          .after = position->data + state * d->width};
}

/* Leaves each row's new state in its position, and the hidden part in the first half of its pair. */
static bool run_lstm(const decoding *d, const sl_lstm *lstm, const float *inputs, int state) {
    if (!sl_recurrent_apply(d->workspace, &lstm->input, inputs, d->count, d->input_gates))
        return false;
    for (int wave = 0; wave < d->wave_count; wave++) {
        int ready = 0;
        for (int i = 0; i < d->count; i++)
            if (d->waves[i] == wave)
                d->steps[ready++] = lstm_step(d, i, state);
        if (!sl_lstm_advance(d->workspace, lstm, d->steps, ready, d->cell_scratch))
            return false;
    }
    for (int i = 0; i < d->count; i++)
        memcpy(d->pairs + i * d->width * 2, d->rows[i].position->data + state * d->width,
               d->width * sizeof(float));
    return true;
}

static bool project_queries(const decoding *d) {
    int width = d->network->width;
    sl_product product = {
        .in = d->pairs, .out = d->vectors, .rows = d->count, .in_stride = 2 * width, .out_stride = width};
    if (!sl_linear_apply(d->workspace, &d->network->query_projection, product))
        return false;
    for (int i = 0; i < d->count; i++)
        memcpy(d->rows[i].position->data + PROJECTED_QUERY * d->width, d->vectors + i * d->width,
               d->width * sizeof(float));
    return true;
}

/* Fills the second half of each pair. */
static bool blend(const decoding *d) {
    if (d->network->score == SL_SCORE_ADDITIVE && !project_queries(d))
        return false;
    for (int i = 0; i < d->count; i++) {
        const sl_row *row = &d->rows[i];
        float *context = d->pairs + i * d->width * 2 + d->width;
        if (d->network->score == SL_SCORE_NONE) {
            memcpy(context, summary_of(d->network, row->source), d->width * sizeof(float));
        } else {
            sl_attention attention =
                attention_at(d->network, row->source, row->position->data, row->position->step);
            sl_attention_run(&attention, &(sl_attended){.weights = d->weights, .context = context});
        }
    }
    return true;
}

static bool pick(const decoding *d) {
    const sl_recurrent *network = d->network;
    if (!sl_recurrent_apply(d->workspace, &network->readout, d->pairs, d->count, d->vectors))
        return false;
    for (int i = 0; i < d->count; i++) {
        float *output = d->vectors + i * d->width;
        sl_kernels_get()->norm(output, network->norm_gain, network->norm_bias, NORM_EPSILON, network->width,
                               output);
        d->picks[i] = d->rows[i].pick;
    }
    return sl_pick_tokens(d->workspace, &network->head, d->vectors, d->picks, d->count);
}

static bool step(const sl_model *model, sl_workspace *workspace, const sl_row *rows, int count) {
    const sl_recurrent *network = model->network;
    decoding d = {
        .network = network, .workspace = workspace, .rows = rows, .count = count, .width = network->width};
    if (!take_scratch(&d))
        return false;
    order_waves(&d);
    for (int i = 0; i < count; i++)
        sl_matrix_row(network->embedding, rows[i].position->input, d.vectors + i * d.width);
    return run_lstm(&d, &network->query_lstm, d.vectors, QUERY_STATE) && blend(&d) &&
           run_lstm(&d, &network->writer_lstm, d.pairs, WRITER_STATE) && pick(&d);
}

static sl_attention recall(const sl_model *model, const sl_source *source, const float *const *path,
                           sl_site site) {
    assert(site.attention == SL_CROSS && model->info.has_attention);
    return attention_at(model->network, source, path[site.step], site.step);
}

/* The output projection is the half of the readout that takes the blend. */
static bool value_lengths(const sl_model *model, sl_workspace *workspace, const sl_source *source, int layer,
                          int head, float *lengths) {
    (void)layer, (void)head;
    const sl_recurrent *network = model->network;
    size_t width = network->width, floats = source->length * width;
    float *pairs = sl_scratch_get(&workspace->activations, 3 * floats * sizeof(float));
    if (!pairs)
        return false;
    float *projected = pairs + 2 * floats;
    memset(pairs, 0, 2 * floats * sizeof(float));
    for (int i = 0; i < source->length; i++)
        memcpy(pairs + i * width * 2 + width, source->data + i * width, width * sizeof(float));
    sl_linear unbiased = {.weights = network->readout.weights};
    if (!sl_recurrent_apply(workspace, &unbiased, pairs, source->length, projected))
        return false;
    for (int i = 0; i < source->length; i++) {
        sl_vectors value = {.base = projected + i * width, .width = network->width};
        sl_kernels_get()->score(value.base, &value, 1, 1, &lengths[i]);
        lengths[i] = sqrtf(lengths[i]);
    }
    return true;
}

static const float *encoder_states(const sl_model *model, const sl_source *source) {
    (void)model;
    return source->data;
}

static sl_cost cost(const sl_model *model, int length, int steps) {
    const sl_recurrent *network = model->network;
    double width = network->width, square = width * width;
    return (sl_cost){length * square * (6 * network->encoder_layers + 1),
                     steps * (23 * square + width * (2 * length + model->info.vocabulary))};
}

const sl_architecture sl_architecture_recurrent = {
    .source_floats = source_floats,
    .position_floats = position_floats,
    .encode = sl_recurrent_encode,
    .step = step,
    .recall = recall,
    .value_lengths = value_lengths,
    .encoder_states = encoder_states,
    .cost = cost,
};
