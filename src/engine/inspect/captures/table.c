#include "engine/inspect/captures/table.h"

#include "base/numbers.h"
#include "base/status.h"
#include "base/tensor.h"

/* A macro, because the public list of names is made from the same rows. */
#define CAPTURES(ROW)                                                                                        \
    ROW(SL_WEIGHTS, "weights", SL_IN_STEP, SL_FROM_CROSS_HEADS, .shape = {SL_AXIS_SOURCE},                   \
        .fill = sl_fill_weights)                                                                             \
    ROW(SL_SCORES, "scores", SL_IN_STEP, SL_FROM_CROSS_HEADS, .shape = {SL_AXIS_SOURCE},                     \
        .fill = sl_fill_scores)                                                                              \
    ROW(SL_ENTROPY, "entropy", SL_IN_STEP, SL_FROM_CROSS_HEADS, .fill = sl_fill_entropy)                     \
    ROW(SL_QUERY, "query", SL_IN_STEP, SL_FROM_CROSS_HEADS, .shape = {SL_AXIS_HEAD_SIZE},                    \
        .fill = sl_fill_query)                                                                               \
    ROW(SL_CONTEXT, "context", SL_IN_STEP, SL_FROM_CROSS_HEADS, .shape = {SL_AXIS_HEAD_SIZE},                \
        .fill = sl_fill_context)                                                                             \
    ROW(SL_CONTRIBUTIONS, "contributions", SL_IN_STEP, SL_FROM_CROSS_HEADS, .shape = {SL_AXIS_SOURCE},       \
        .fill = sl_fill_contributions, .prepare = sl_prepare_contributions)                                  \
    ROW(SL_DECODER_WEIGHTS, "decoder_weights", SL_IN_STEP, SL_FROM_DECODER_HEADS,                            \
        .shape = {SL_AXIS_STEPS_SO_FAR}, .fill = sl_fill_weights)                                            \
    ROW(SL_CANDIDATES, "candidates", SL_IN_STEP, SL_FROM_SEARCH, .shape = {SL_AXIS_CANDIDATES},              \
        .fill = sl_fill_candidates, .entry_numbers = 2, .entry_bytes = sizeof(sl_candidate))                 \
    ROW(SL_KEYS, "keys", SL_IN_SENTENCE, SL_FROM_CROSS_HEADS, .shape = {SL_AXIS_SOURCE, SL_AXIS_HEAD_SIZE},  \
        .fill = sl_fill_keys)                                                                                \
    ROW(SL_VALUES, "values", SL_IN_SENTENCE, SL_FROM_CROSS_HEADS,                                            \
        .shape = {SL_AXIS_SOURCE, SL_AXIS_HEAD_SIZE}, .fill = sl_fill_values)                                \
    ROW(SL_ENCODER_WEIGHTS, "encoder_weights", SL_IN_SENTENCE, SL_FROM_ENCODER_HEADS,                        \
        .shape = {SL_AXIS_SOURCE, SL_AXIS_SOURCE}, .fill = sl_fill_encoder_weights)                          \
    ROW(SL_ENCODER_QUERIES, "encoder_queries", SL_IN_SENTENCE, SL_FROM_ENCODER_HEADS,                        \
        .shape = {SL_AXIS_SOURCE, SL_AXIS_ENCODER_HEAD_SIZE}, .fill = sl_fill_encoder_queries)               \
    ROW(SL_ENCODER_KEYS, "encoder_keys", SL_IN_SENTENCE, SL_FROM_ENCODER_HEADS,                              \
        .shape = {SL_AXIS_SOURCE, SL_AXIS_ENCODER_HEAD_SIZE}, .fill = sl_fill_keys)                          \
    ROW(SL_ENCODER_VALUES, "encoder_values", SL_IN_SENTENCE, SL_FROM_ENCODER_HEADS,                          \
        .shape = {SL_AXIS_SOURCE, SL_AXIS_ENCODER_HEAD_SIZE}, .fill = sl_fill_values)                        \
    ROW(SL_ENCODER_STATES, "encoder_states", SL_IN_SENTENCE, SL_FROM_ENCODER_OUTPUT,                         \
        .shape = {SL_AXIS_SOURCE, SL_AXIS_WIDTH}, .fill = sl_fill_encoder_states)                            \
    ROW(SL_ENCODER_HIDDEN, "encoder_hidden", SL_IN_SENTENCE, SL_FROM_ENCODER_LAYERS,                         \
        .shape = {SL_AXIS_ENCODER_DEPTHS, SL_AXIS_SOURCE, SL_AXIS_WIDTH}, .fill = sl_fill_hidden)            \
    ROW(SL_DECODER_HIDDEN, "decoder_hidden", SL_IN_STEP, SL_FROM_DECODER_LAYERS,                             \
        .shape = {SL_AXIS_DECODER_DEPTHS, SL_AXIS_WIDTH}, .fill = sl_fill_hidden)                            \
    ROW(SL_LENS, "lens", SL_IN_STEP, SL_FROM_DECODER_LAYERS, .shape = {SL_AXIS_LAYERS},                      \
        .fill = sl_fill_lens, .entry_numbers = 3, .entry_bytes = sizeof(sl_lens), .is_slow = true)           \
    ROW(SL_ENCODER_POSITION_BIAS, "encoder_position_bias", SL_IN_SENTENCE, SL_FROM_ENCODER_HEADS,            \
        .shape = {SL_AXIS_SOURCE, SL_AXIS_SOURCE}, .fill = sl_fill_encoder_bias,                             \
        .needs_position_bias = true)                                                                         \
    ROW(SL_DECODER_POSITION_BIAS, "decoder_position_bias", SL_IN_STEP, SL_FROM_DECODER_HEADS,                \
        .shape = {SL_AXIS_STEPS_SO_FAR}, .fill = sl_fill_bias, .needs_position_bias = true)

#define AS_ROW(capture, name, ...) [capture] = {name, __VA_ARGS__},
#define AS_NAME(capture, name, ...) [capture] = (name),
const sl_capture_row sl_capture_table[SL_CAPTURE_COUNT] = {CAPTURES(AS_ROW)};
const char *const sl_capture_names[SL_CAPTURE_COUNT + 1] = {CAPTURES(AS_NAME)};

static bool has_attention(const sl_model_info *info) {
    return info->has_attention;
}

static bool has_self_attention(const sl_model_info *info) {
    return info->encoder_heads > 0;
}

static bool has_decoder_self_attention(const sl_model_info *info) {
    return info->has_decoder_self_attention;
}

static const struct {
    bool heads;
    sl_attention_kind attention;
    sl_probe probe;
    bool (*exists)(const sl_model_info *info); /* NULL: in every model */
    const char *part, *way_out;                /* for a model that lacks it */
} ORIGINS[SL_ORIGIN_COUNT] = {
    [SL_FROM_CROSS_HEADS] = {true, SL_CROSS, .probe.cross = true, .exists = has_attention, "attention",
                             "choose another model, or use SL_TRANSLATE"},
    [SL_FROM_DECODER_HEADS] = {true, SL_DECODER, .probe.decoder = true, .exists = has_decoder_self_attention,
                               "self-attention in its decoder", "leave that out"},
    [SL_FROM_ENCODER_HEADS] = {true, SL_ENCODER, .probe.encoder = true, .exists = has_self_attention,
                               "self-attention", "leave that out"},
    [SL_FROM_ENCODER_OUTPUT] = {.probe.encoder = true},
    [SL_FROM_ENCODER_LAYERS] = {.probe.encoder_hidden = true,
                                .exists = has_self_attention,
                                "transformer layers",
                                "ask for encoder_states"},
    [SL_FROM_DECODER_LAYERS] = {.probe.decoder_hidden = true,
                                .exists = has_self_attention,
                                "transformer layers",
                                "leave that out"},
};

unsigned sl_captures_in(unsigned include, sl_capture_place where) {
    unsigned there = 0;
    for (sl_capture capture = 0; capture < SL_CAPTURE_COUNT; capture++)
        there |= sl_capture_table[capture].where == where ? SL_INCLUDE(capture) : 0;
    return include & there;
}

unsigned sl_captures_from(unsigned include, sl_capture_origin origin) {
    unsigned readers = 0;
    for (sl_capture capture = 0; capture < SL_CAPTURE_COUNT; capture++)
        readers |= sl_capture_table[capture].origin == origin ? SL_INCLUDE(capture) : 0;
    return include & readers;
}

bool sl_captures_are_slow(unsigned include) {
    for (sl_capture capture = 0; capture < SL_CAPTURE_COUNT; capture++)
        if (include & SL_INCLUDE(capture) && sl_capture_table[capture].is_slow)
            return true;
    return false;
}

bool sl_model_offers_capture(const sl_model_info *info, sl_capture capture) {
    sl_error ignored;
    return sl_captures_check(SL_INCLUDE(capture), info, &ignored) == SL_OK;
}

sl_status sl_captures_check(unsigned include, const sl_model_info *info, sl_error *error) {
    for (sl_capture_origin origin = 0; origin < SL_ORIGIN_COUNT; origin++) {
        unsigned readers = sl_captures_from(include, origin);
        if (readers && ORIGINS[origin].exists && !ORIGINS[origin].exists(info))
            return sl_fail(error, SL_INVALID, "include: %s has no %s, so it has no %s; %s", info->id,
                           ORIGINS[origin].part, sl_capture_names[__builtin_ctz(readers)],
                           ORIGINS[origin].way_out);
    }
    for (sl_capture capture = 0; !info->has_position_bias && capture < SL_CAPTURE_COUNT; capture++)
        if (include & SL_INCLUDE(capture) && sl_capture_table[capture].needs_position_bias)
            return sl_fail(
                error, SL_INVALID,
                "include: %s adds positions to its embeddings and not to its scores, so it has no %s; "
                "leave that out",
                info->id, sl_capture_names[capture]);
    return SL_OK;
}

sl_probe sl_captures_probe(unsigned include) {
    sl_probe probe = {0};
    for (sl_capture_origin origin = 0; origin < SL_ORIGIN_COUNT; origin++)
        if (sl_captures_from(include, origin))
            sl_probe_join(&probe, &ORIGINS[origin].probe);
    return probe;
}

bool sl_origin_has_heads(sl_capture_origin origin) {
    return ORIGINS[origin].heads;
}

sl_attention_kind sl_origin_attention(sl_capture_origin origin) {
    return ORIGINS[origin].attention;
}

sl_selection sl_origin_selection(const sl_capture_plan *plan, sl_capture_origin origin) {
    if (!ORIGINS[origin].heads)
        return (sl_selection){0};
    return ORIGINS[origin].attention == SL_ENCODER ? plan->encoder : plan->decoder;
}

sl_tensor sl_capture_shape(const sl_capture_plan *plan, sl_capture capture, int source_length, int step) {
    const sl_capture_row *row = &sl_capture_table[capture];
    const sl_model_info *info = &plan->model->info;
    const int lengths[] = {[SL_AXIS_SOURCE] = source_length,
                           [SL_AXIS_STEPS_SO_FAR] = step + 1,
                           [SL_AXIS_HEAD_SIZE] = info->head_size,
                           [SL_AXIS_ENCODER_HEAD_SIZE] = info->encoder_head_size,
                           [SL_AXIS_WIDTH] = info->width,
                           [SL_AXIS_CANDIDATES] = plan->candidates,
                           [SL_AXIS_LAYERS] = plan->decoder.layers.count,
                           [SL_AXIS_ENCODER_DEPTHS] = info->encoder_layers + 1,
                           [SL_AXIS_DECODER_DEPTHS] = info->layers + 1};
    sl_tensor tensor = {0};
    if (sl_origin_has_heads(row->origin)) {
        sl_selection selection = sl_origin_selection(plan, row->origin);
        tensor = (sl_tensor){.rank = 2, .shape = {selection.layers.count, selection.heads.count}};
    }
    for (int at = 0; at < SL_COUNT(row->shape) && row->shape[at] != SL_AXIS_NONE; at++)
        tensor.shape[tensor.rank++] = lengths[row->shape[at]];
    return tensor;
}

static int64_t size_at(const sl_capture_plan *plan, sl_capture capture, int source_length, int step) {
    sl_tensor tensor = sl_capture_shape(plan, capture, source_length, step);
    return (int64_t)sl_tensor_size(&tensor, 0);
}

int64_t sl_capture_size(const sl_capture_plan *plan, sl_capture capture, int source_length, int steps) {
    int64_t first = size_at(plan, capture, source_length, 0);
    if (sl_capture_table[capture].where == SL_IN_SENTENCE)
        return first;
    /* A step's size is constant or grows evenly. */
    return (first + size_at(plan, capture, source_length, steps - 1)) * steps / 2;
}
