/* The encoder. Sentences lie end to end with no padding; only attention knows where each starts. */
#include "neural/model/transformer/pass.h"

#include "base/numbers.h"

typedef struct {
    sl_pass pass;
    sl_source *const *sources;
    int count;
    int *starts; /* [count + 1]: each source's first row */
} encoding;

static void lay_out(encoding *work, sl_layout *layout) {
    sl_pass_lay_out(&work->pass, layout);
    work->starts = sl_layout_take(layout, (size_t)work->count + 1, sizeof(int));
}

static void embed_rows(void *context, int first, int end, int member) {
    (void)member;
    const encoding *work = context;
    for (int row = first, i = 0; row < end; row++) {
        while (row >= work->starts[i + 1])
            i++;
        int position = row - work->starts[i];
        sl_pass_embed(&work->pass, row, work->sources[i]->ids[position], position);
    }
}

/* An item is one head of one source, so that its keys stay in cache for all its queries. */
static void attend_heads(void *context, int first, int end, int member) {
    const encoding *work = context;
    const sl_pass *pass = &work->pass;
    int heads = pass->stack->heads;
    for (int item = first; item < end; item++) {
        const sl_source *source = work->sources[item / heads];
        int start = work->starts[item / heads];
        const float *projections = pass->wide + (size_t)start * sl_projection_stride(pass->stack);
        for (int position = 0; position < source->length; position++) {
            sl_attention head = sl_encoder_head(pass->net, source, projections,
                                                (sl_site){SL_ENCODER, position, pass->layer, item % heads});
            sl_pass_attend(pass, &head, start + position, member);
        }
    }
}

/* Copies each source's rows to `sl_projections_at` of this layer; the states follow the last. */
static void keep_rows(const encoding *work, const float *rows, size_t stride, int layer) {
    for (int i = 0; i < work->count; i++) {
        sl_source *source = work->sources[i];
        if (source->probe.encoder)
            memcpy(source->data + sl_projections_at(work->pass.net, source->length, layer),
                   rows + (size_t)work->starts[i] * stride, (size_t)source->length * stride * sizeof(float));
    }
}

/* Edits and keeps the states that `depth` layers have made. */
static void probe_states(const encoding *work, int depth) {
    const sl_transformer *net = work->pass.net;
    size_t width = (size_t)net->width;
    for (int i = 0; i < work->count; i++) {
        sl_source *source = work->sources[i];
        const sl_probe *probe = &source->probe;
        float *states = work->pass.state + (size_t)work->starts[i] * width;
        for (int position = 0; depth && probe->edits.count && position < source->length; position++)
            sl_edit_state(probe->edits, (sl_site){SL_ENCODER, position, depth - 1, 0},
                          states + (size_t)position * width, net->width);
        if (probe->encoder_hidden)
            memcpy(source->data + sl_encoder_hidden_at(net, probe, source->length, depth), states,
                   (size_t)source->length * width * sizeof(float));
    }
}

static void run_layer(encoding *work, const sl_layer *layer) {
    sl_pass *pass = &work->pass;
    size_t stride = sl_projection_stride(pass->stack);
    sl_pass_project(pass, sl_pass_input(pass, layer->self_norm), &layer->self_in, stride);
    keep_rows(work, pass->wide, stride, pass->layer);
    sl_team_split(pass->workspace->team, attend_heads, work, work->count * pass->stack->heads, 1);
    sl_pass_mix_heads(pass, &layer->self_out, layer->self_norm);
    sl_pass_feed_forward(pass, layer);
    probe_states(work, pass->layer + 1);
}

/* The decoder reads a head's keys and values at every step, so they are laid side by side. */
static void store_memory(void *context, int first, int end, int member) {
    (void)member;
    const encoding *work = context;
    const sl_transformer *net = work->pass.net;
    size_t size = (size_t)net->decoder.head_size, stride = sl_projection_stride(&net->decoder);
    for (int item = first; item < end; item++) {
        int i = item / net->decoder.heads, head = item % net->decoder.heads;
        sl_source *source = work->sources[i];
        float *to = source->data + sl_memory_at(net, source->length, work->pass.layer, head);
        const float *from = work->pass.wide + (size_t)work->starts[i] * stride + (size_t)head * size;
        for (int part = 0; part < 2; part++, from += net->decoder.inner)
            for (size_t position = 0; position < (size_t)source->length; position++, to += size)
                memcpy(to, from + position * stride, size * sizeof(float));
    }
}

bool sl_transformer_encode(const sl_model *model, sl_workspace *workspace, sl_source *const *sources,
                           int count) {
    const sl_transformer *net = model->network;
    encoding work = {.pass = {.net = net, .stack = &net->encoder, .workspace = workspace},
                     .sources = sources,
                     .count = count};
    sl_pass *pass = &work.pass;
    for (int i = 0; i < count; i++) {
        pass->rows += sources[i]->length;
        pass->longest = SL_MAX(pass->longest, sources[i]->length);
    }
    sl_layout layout = {0};
    lay_out(&work, &layout);
    if (!sl_layout_place(&layout, &workspace->activations))
        return false;
    lay_out(&work, &layout);
    work.starts[0] = 0;
    for (int i = 0; i < count; i++)
        work.starts[i + 1] = work.starts[i] + sources[i]->length;

    sl_team_split(workspace->team, embed_rows, &work, pass->rows, 1);
    probe_states(&work, 0);
    for (pass->layer = 0; pass->layer < net->encoder.layer_count; pass->layer++)
        run_layer(&work, &net->encoder.layers[pass->layer]);
    sl_pass_finish(pass);
    keep_rows(&work, pass->state, (size_t)net->width, net->encoder.layer_count);
    for (pass->layer = 0; pass->layer < net->decoder.layer_count; pass->layer++) {
        sl_pass_project(pass, pass->state, &net->decoder.layers[pass->layer].cross_memory,
                        sl_projection_stride(&net->decoder));
        sl_team_split(workspace->team, store_memory, &work, count * net->decoder.heads, 1);
    }
    return !pass->failed;
}
