#include "neural/nn/attention.h"

#include "base/numbers.h"

#include <math.h>

/* The next edit of this kind for this head, from `*at` on; NULL when there is none. */
static inline const sl_edit *next_edit(const sl_attention *attention, sl_edit_kind kind, int *at) {
    sl_site site = attention->site;
    while (*at < attention->edits.count && attention->edits.list[*at].kind <= kind) {
        const sl_edit *edit = &attention->edits.list[(*at)++];
        if (edit->kind == kind && sl_edit_selects(edit, site))
            return edit;
    }
    return NULL;
}

static float additive_score(const sl_kernels *kernels, const float *query, const float *key,
                            const float *vector, int width) {
    enum {
        PART = 256
    };
    float hidden[PART], total = 0;
    for (int at = 0; at < width; at += PART) {
        int count = SL_MIN(PART, width - at);
        for (int i = 0; i < count; i++)
            hidden[i] = query[at + i] + key[at + i];
        kernels->activate(hidden, count, SL_TANH);
        float part;
        kernels->score(vector + at, &(sl_vectors){.base = hidden, .width = count}, 1, 1, &part);
        total += part;
    }
    return total;
}

static void add_bias(float *restrict scores, const float *restrict bias, int count) {
    for (int i = 0; i < count; i++)
        scores[i] += bias[i];
}

static void score(const sl_kernels *kernels, const sl_attention *attention, const float *query,
                  float *scores) {
    if (attention->scores)
        memcpy(scores, attention->scores, (size_t)attention->count * sizeof *scores);
    else if (attention->additive)
        for (int i = 0; i < attention->count; i++)
            scores[i] = additive_score(kernels, query, sl_vector_at(&attention->keys, i), attention->additive,
                                       attention->keys.width);
    else
        kernels->score(query, &attention->keys, attention->count, attention->scale, scores);
    if (attention->bias)
        add_bias(scores, attention->bias, attention->count);
}

/* Only a mask may make a score -INFINITY: one that overflowed must not pass for hidden. */
static void spoil_overflows(float *scores, int count) {
    for (int i = 0; i < count; i++)
        if (isinf(scores[i]))
            scores[i] = NAN;
}

static void edit_scores(const sl_attention *attention, int *at, float *scores) {
    const sl_edit *edit;
    while ((edit = next_edit(attention, SL_EDIT_SCORES, at)))
        memcpy(scores, edit->values.values, (size_t)attention->count * sizeof *scores);
    while ((edit = next_edit(attention, SL_EDIT_TEMPERATURE, at)))
        for (int i = 0; i < attention->count; i++)
            scores[i] /= edit->temperature;
    spoil_overflows(scores, attention->count);
    while ((edit = next_edit(attention, SL_EDIT_MASK, at)))
        for (int i = 0; i < edit->mask.count; i++)
            scores[edit->mask.values[i]] = -INFINITY;
}

static void replace_weights(sl_floats given, sl_attended *out) {
    double sum = 0;
    for (int i = 0; i < given.count; i++)
        sum += given.values[i];
    for (int i = 0; i < given.count; i++) {
        out->weights[i] = (float)(given.values[i] / sum);
        if (out->scores)
            out->scores[i] = logf(out->weights[i]);
    }
}

void sl_attention_run(const sl_attention *attention, sl_attended *out) {
    const sl_kernels *kernels = sl_kernels_get();
    const sl_edit *edit;
    int at = 0;

    out->query = attention->query;
    while ((edit = next_edit(attention, SL_EDIT_QUERY, &at)))
        out->query = edit->values.values;
    score(kernels, attention, out->query, out->weights);
    if (attention->edits.count)
        edit_scores(attention, &at, out->weights);
    if (out->scores)
        memcpy(out->scores, out->weights, (size_t)attention->count * sizeof(float));

    kernels->softmax(out->weights, attention->count);
    while ((edit = next_edit(attention, SL_EDIT_WEIGHTS, &at)))
        replace_weights(edit->values, out);

    out->ablated = next_edit(attention, SL_EDIT_ABLATE, &at) != NULL;
    if (out->context)
        sl_attention_blend(attention, out, out->context);
}

void sl_attention_blend(const sl_attention *attention, const sl_attended *attended, float *context) {
    if (attended->ablated)
        memset(context, 0, (size_t)attention->values.width * sizeof(float));
    else
        sl_kernels_get()->blend(attended->weights, &attention->values, attention->count, context);
}

float sl_entropy(const float *weights, int count) {
    float bits = 0;
    for (int i = 0; i < count; i++)
        if (weights[i] != 0)
            bits -= weights[i] * log2f(weights[i]);
    return bits;
}
