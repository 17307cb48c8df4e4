/* How a stack knows the order of its tokens. Each table is rounded as transformers rounds it. */
#include "neural/model/transformer/network.h"

#include "base/numbers.h"
#include "base/status.h"

#include <math.h>
#include <stdlib.h>

/* Near distances have a bucket each; far ones share buckets that widen by a constant factor. */
static int distance_bucket(int key_less_query, bool causal, int buckets, int max_distance) {
    int first = 0;
    if (!causal) {
        buckets /= 2;
        first = key_less_query > 0 ? buckets : 0;
    }
    int distance = causal ? SL_MAX(-key_less_query, 0) : abs(key_less_query), exact = buckets / 2;
    if (distance < exact)
        return first + distance;
    float share = logf((float)distance / (float)exact) / (float)log((double)max_distance / exact);
    return first + exact + (int)fminf(share * (float)(buckets - exact), (float)(buckets - exact - 1));
}

static const float *load_distances(const sl_transformer_config *config, const sl_stack_config *stack,
                                   bool causal, sl_loading *loading) {
    if (loading->status == SL_OK && (config->buckets < 4 || config->max_distance <= config->buckets / 2))
        loading->status = sl_fail(loading->error, SL_BAD_MODEL,
                                  "config.json: relative attention needs at least 4 buckets, and a greatest "
                                  "distance above half their number");
    size_t heads = (size_t)stack->heads, span = 2 * (size_t)config->max_positions - 1;
    const float *by_bucket = sl_load_floats(loading, &stack->positions, 1, (size_t)config->buckets * heads);
    float *table = sl_load_room(loading, heads * span, sizeof(float));
    for (size_t i = 0; table && i < span; i++) {
        int bucket = distance_bucket((int)i - (config->max_positions - 1), causal, config->buckets,
                                     config->max_distance);
        for (size_t head = 0; head < heads; head++)
            table[head * span + i] = by_bucket[(size_t)bucket * heads + head];
    }
    return table;
}

static const float *make_sinusoids(const sl_transformer_config *config, sl_loading *loading) {
    bool fairseq = config->positions == SL_POSITIONS_SINUSOID_FAIRSEQ;
    int width = config->width, sines = fairseq ? width / 2 : (width + 1) / 2;
    float *table = sl_load_room(loading, (size_t)config->max_positions * (size_t)width, sizeof(float));
    for (int i = 0; table && i < sines; i++) {
        double period = pow(10000, 2.0 * i / width);
        float rate = expf((float)i * (float)(-log(10000) / SL_MAX(sines - 1, 1)));
        for (int position = 0; position < config->max_positions; position++) {
            int place = position + config->position_offset;
            double angle = fairseq ? (double)((float)place * rate) : place / period;
            float *row = table + (size_t)position * (size_t)width;
            row[i] = (float)sin(angle);
            if (sines + i < width)
                row[sines + i] = (float)cos(angle);
        }
    }
    return table;
}

static const float *load_learned(const sl_transformer_config *config, const sl_stack_config *stack,
                                 sl_loading *loading) {
    size_t width = (size_t)config->width, offset = (size_t)config->position_offset;
    const float *table =
        sl_load_floats(loading, &stack->positions, 1, ((size_t)config->max_positions + offset) * width);
    return table ? table + offset * width : NULL;
}

void sl_load_positions(const sl_transformer_config *config, bool decoder, sl_loading *loading,
                       sl_stack *stack) {
    const sl_stack_config *names = decoder ? &config->decoder : &config->encoder;
    if (config->positions == SL_POSITIONS_RELATIVE)
        stack->distance_bias = load_distances(config, names, decoder, loading);
    else if (config->positions == SL_POSITIONS_LEARNED)
        stack->positions = load_learned(config, names, loading);
    else
        stack->positions = make_sinusoids(config, loading);
}
