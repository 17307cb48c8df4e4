/* One step of the decoder, for rows that may each be at a different place in a different sentence. */
#include "neural/model/transformer/pass.h"

#include "base/numbers.h"
#include "neural/model/state_memory.h"

enum {
    SOURCES_TOGETHER = 8
};

typedef struct {
    sl_pass pass;
    const sl_row *rows;
    size_t path_total;
    const float **path_room; /* [path_total] */
    const float ***paths;    /* [rows], into path_room */
    sl_pick **picks;         /* [rows] */
    int *starts;             /* [sources + 1]: the first row of each source */
    int sources;
} stepping;

static void lay_out(stepping *work, sl_layout *layout) {
    size_t rows = (size_t)work->pass.rows;
    sl_pass_lay_out(&work->pass, layout);
    work->path_room = sl_layout_take(layout, work->path_total, sizeof *work->path_room);
    work->paths = sl_layout_take(layout, rows, sizeof *work->paths);
    work->picks = sl_layout_take(layout, rows, sizeof *work->picks);
    work->starts = sl_layout_take(layout, rows + 1, sizeof *work->starts);
}

static void index_rows(stepping *work) {
    const float **room = work->path_room;
    for (int i = 0; i < work->pass.rows; i++) {
        work->picks[i] = work->rows[i].pick;
        work->paths[i] = room;
        room += work->rows[i].position->step + 1;
        if (i == 0 || work->rows[i].source != work->rows[i - 1].source)
            work->starts[work->sources++] = i;
    }
    work->starts[work->sources] = work->pass.rows;
}

static void start_rows(void *context, int first, int end, int member) {
    (void)member;
    const stepping *work = context;
    for (int i = first; i < end; i++) {
        const sl_position *position = work->rows[i].position;
        if (!work->pass.stack->recurrent)
            sl_position_path(position, work->paths[i]);
        sl_pass_embed(&work->pass, i, position->input, position->step);
    }
}

static const float *head_projection(const sl_pass *pass, int row, int head) {
    return pass->wide + (size_t)row * sl_projection_stride(pass->stack) + head * pass->stack->head_size;
}

static void keep_head(const sl_pass *pass, const sl_row *row, size_t at, const float *vector) {
    memcpy(row->position->data + at, vector, (size_t)pass->stack->head_size * sizeof(float));
}

/* An item is one head of one source. Its rows go in order, so a forced target's row finds the keys of
 * those before it, and beams find their common past in cache. */
static void attend_to_self(void *context, int first, int end, int member) {
    const stepping *work = context;
    const sl_pass *pass = &work->pass;
    const sl_stack *stack = pass->stack;
    for (int item = first; item < end; item++) {
        int source = item / stack->heads, head = item % stack->heads;
        size_t key = sl_cache_at(pass->net, pass->layer, head);
        for (int i = work->starts[source]; i < work->starts[source + 1]; i++) {
            const sl_row *row = &work->rows[i];
            const float *query = head_projection(pass, i, head);
            sl_site site = {SL_DECODER, row->position->step, pass->layer, head};
            keep_head(pass, row, key, query + stack->inner);
            keep_head(pass, row, key + (size_t)stack->head_size, query + 2 * stack->inner);
            if (row->source->probe.decoder)
                keep_head(pass, row, sl_query_at(pass->net, &row->source->probe, site), query);
            sl_attention attention = sl_decoder_head(pass->net, row->source, query, work->paths[i], site);
            sl_pass_attend(pass, &attention, i, member);
        }
    }
}

/* The recurrent unit: cell = gate * last cell + (1 - gate) * input, and its positive part joins the state.
 * An item is one source. Its rows go in order, so a forced target's row finds its parent's cell. */
static void recur(void *context, int first, int end, int member) {
    (void)member;
    const stepping *work = context;
    const sl_pass *pass = &work->pass;
    size_t width = (size_t)pass->net->width, at = sl_cache_at(pass->net, pass->layer, 0);
    for (int row = work->starts[first]; row < work->starts[end]; row++) {
        sl_position *position = work->rows[row].position;
        float *restrict input = pass->wide + (size_t)row * sl_projection_stride(pass->stack);
        float *restrict gate = input + width, *restrict cell = position->data + at;
        float *restrict state = pass->state + (size_t)row * width;
        sl_kernels_get()->activate(gate, (int)width, SL_SIGMOID);
        if (position->parent)
            memcpy(cell, position->parent->data + at, width * sizeof(float));
        else
            memset(cell, 0, width * sizeof(float));
        for (size_t i = 0; i < width; i++) {
            cell[i] = gate[i] * cell[i] + (1 - gate[i]) * input[i];
            state[i] += SL_MAX(cell[i], 0);
        }
    }
}

static void attend_to_source(void *context, int first, int end, int member) {
    const stepping *work = context;
    const sl_pass *pass = &work->pass;
    for (int item = first; item < end; item++) {
        int source = item / pass->stack->heads, head = item % pass->stack->heads;
        for (int i = work->starts[source]; i < work->starts[source + 1]; i++) {
            const sl_row *row = &work->rows[i];
            const float *query = head_projection(pass, i, head);
            sl_site site = {SL_CROSS, row->position->step, pass->layer, head};
            if (row->source->probe.cross)
                keep_head(pass, row, sl_query_at(pass->net, &row->source->probe, site), query);
            sl_attention attention = sl_cross_head(pass->net, row->source, query, site);
            sl_pass_attend(pass, &attention, i, member);
        }
    }
}

/* Edits and keeps the states that `depth` layers have made. */
static void probe_states(const stepping *work, int depth) {
    const sl_transformer *net = work->pass.net;
    size_t width = (size_t)net->width;
    for (int i = 0; i < work->pass.rows; i++) {
        const sl_probe *probe = &work->rows[i].source->probe;
        sl_position *position = work->rows[i].position;
        float *state = work->pass.state + (size_t)i * width;
        if (depth && probe->edits.count)
            sl_edit_state(probe->edits, (sl_site){SL_DECODER, position->step, depth - 1, 0}, state,
                          net->width);
        if (probe->decoder_hidden)
            memcpy(position->data + sl_decoder_hidden_at(net, probe, depth), state, width * sizeof(float));
    }
}

static void run_layer(stepping *work, const sl_layer *layer) {
    sl_pass *pass = &work->pass;
    size_t stride = sl_projection_stride(pass->stack);
    int items = work->sources * pass->stack->heads,
        least = SL_DIVIDE_UP(pass->stack->heads, sl_team_size(pass->workspace->team));

    sl_pass_project(pass, sl_pass_input(pass, layer->self_norm), &layer->self_in, stride);
    if (pass->stack->recurrent) {
        sl_team_split(pass->workspace->team, recur, work, work->sources, SOURCES_TOGETHER);
        sl_pass_end_sublayer(pass, layer->self_norm);
    } else {
        sl_team_split(pass->workspace->team, attend_to_self, work, items, least);
        sl_pass_mix_heads(pass, &layer->self_out, layer->self_norm);
    }

    sl_pass_project(pass, sl_pass_input(pass, layer->cross_norm), &layer->cross_query, stride);
    sl_team_split(pass->workspace->team, attend_to_source, work, items, least);
    sl_pass_mix_heads(pass, &layer->cross_out, layer->cross_norm);

    sl_pass_feed_forward(pass, layer);
    probe_states(work, pass->layer + 1);
}

bool sl_transformer_step(const sl_model *model, sl_workspace *workspace, const sl_row *rows, int count) {
    const sl_transformer *net = model->network;
    stepping work = {.pass = {.net = net, .stack = &net->decoder, .workspace = workspace, .rows = count},
                     .rows = rows};
    sl_pass *pass = &work.pass;
    for (int i = 0; i < count; i++) {
        int length = rows[i].position->step + 1;
        work.path_total += (size_t)length;
        pass->longest = SL_MAX(pass->longest, SL_MAX(length, rows[i].source->length));
    }
    sl_layout layout = {0};
    lay_out(&work, &layout);
    if (!sl_layout_place(&layout, &workspace->activations))
        return false;
    lay_out(&work, &layout);
    index_rows(&work);

    sl_team_split(workspace->team, start_rows, &work, count, 2);
    probe_states(&work, 0);
    for (pass->layer = 0; pass->layer < net->decoder.layer_count; pass->layer++)
        run_layer(&work, &net->decoder.layers[pass->layer]);
    return sl_pass_pick(pass, work.picks);
}
