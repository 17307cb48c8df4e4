/* Everything that `include` can name, as one table. Checking a request, counting its numbers, choosing what
 * the model keeps and making the tensors all read it, so a new capture is a row and a fill. */
#ifndef SL_ENGINE_INSPECT_CAPTURES_TABLE_H
#define SL_ENGINE_INSPECT_CAPTURES_TABLE_H

#include "engine/inspect/captures/fill.h"

typedef enum {
    SL_IN_STEP,
    SL_IN_SENTENCE,
} sl_capture_place;

/* The part of a run that a capture reads. */
typedef enum {
    SL_FROM_CROSS_HEADS,
    SL_FROM_DECODER_HEADS,
    SL_FROM_ENCODER_HEADS,
    SL_FROM_ENCODER_OUTPUT,
    SL_FROM_ENCODER_LAYERS,
    SL_FROM_DECODER_LAYERS,
    SL_FROM_SEARCH,
    SL_ORIGIN_COUNT,
} sl_capture_origin;

typedef enum {
    SL_AXIS_NONE,
    SL_AXIS_SOURCE,
    SL_AXIS_STEPS_SO_FAR,
    SL_AXIS_HEAD_SIZE,
    SL_AXIS_ENCODER_HEAD_SIZE,
    SL_AXIS_WIDTH,
    SL_AXIS_CANDIDATES,
    SL_AXIS_LAYERS,         /* those reported */
    SL_AXIS_ENCODER_DEPTHS, /* the embedding and every layer, as is the next */
    SL_AXIS_DECODER_DEPTHS,
} sl_capture_axis;

typedef struct {
    const char *name;
    sl_capture_place where;
    sl_capture_origin origin;
    sl_capture_axis shape[3]; /* of one fill. What is read from heads has [layer][head] before it */
    sl_capture_fill *fill;
    sl_capture_prepare *prepare; /* once for the sentence, before any fill; or NULL */
    /* For a list of structs, which has no tensor: an entry's size, and how many numbers it counts as. */
    size_t entry_bytes;
    int entry_numbers;
    bool needs_position_bias;
    bool is_slow; /* as slow as a step, so its fills are not saved up until the end */
} sl_capture_row;

extern const sl_capture_row sl_capture_table[SL_CAPTURE_COUNT];

/* Those of `include` that stand in one place, or that read one part, as SL_INCLUDE bits. */
unsigned sl_captures_in(unsigned include, sl_capture_place where);
unsigned sl_captures_from(unsigned include, sl_capture_origin origin);

bool sl_captures_are_slow(unsigned include);

/* Refuses a capture that reads a part which the model lacks. */
sl_status sl_captures_check(unsigned include, const sl_model_info *info, sl_error *error);
/* What the model must keep for them. It holds no edits. */
sl_probe sl_captures_probe(unsigned include);

/* Whether an origin is a set of heads, and then of which attention. */
bool sl_origin_has_heads(sl_capture_origin origin);
sl_attention_kind sl_origin_attention(sl_capture_origin origin);
/* The layers and heads at which it is read; none when it has no heads. */
sl_selection sl_origin_selection(const sl_capture_plan *plan, sl_capture_origin origin);

/* The shape at one step, with no values. A capture of the sentence ignores `step`. */
sl_tensor sl_capture_shape(const sl_capture_plan *plan, sl_capture capture, int source_length, int step);
/* How many floats or entries it has in a sentence of `steps` steps. */
int64_t sl_capture_size(const sl_capture_plan *plan, sl_capture capture, int source_length, int steps);

#endif
