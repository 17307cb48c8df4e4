/* What the encoder and the decoder share: rows of tokens on their way through a stack. */
#ifndef SL_NEURAL_MODEL_TRANSFORMER_PASS_H
#define SL_NEURAL_MODEL_TRANSFORMER_PASS_H

#include "neural/model/transformer/network.h"

typedef struct {
    const sl_transformer *net;
    const sl_stack *stack;
    sl_workspace *workspace;
    int rows;
    int longest; /* the most keys that a head attends to */
    int layer;   /* in hand */
    bool failed; /* scratch memory ran out; later products do nothing */

    float *state;   /* [rows][width]: the residual stream */
    float *normed;  /* [rows][width] */
    float *wide;    /* [rows][any]: a sublayer's projections or its hidden layer */
    float *context; /* [rows][inner] */
    float *weights; /* [members][longest, in whole lines] */
} sl_pass;

void sl_pass_lay_out(sl_pass *pass, sl_layout *layout);
void sl_pass_embed(const sl_pass *pass, int row, int32_t id, int position);

/* `state` in place, or its norm in `normed`: whichever the next products are to read. */
const float *sl_pass_input(sl_pass *pass, sl_norm norm);
/* To `wide`. */
void sl_pass_project(sl_pass *pass, const float *in, const sl_linear *linear, size_t stride);
/* Runs one head of one row into `context`. */
void sl_pass_attend(const sl_pass *pass, const sl_attention *attention, int row, int member);
/* Ends a sublayer whose result has been added to `state`. */
void sl_pass_end_sublayer(sl_pass *pass, sl_norm norm);
/* Adds the projected `context` to `state`. */
void sl_pass_mix_heads(sl_pass *pass, const sl_linear *linear, sl_norm norm);
void sl_pass_feed_forward(sl_pass *pass, const sl_layer *layer);
/* The stack's last norm, in place. */
void sl_pass_finish(sl_pass *pass);
/* That norm and the output head, which spoil `state`. False if scratch memory ran out in this pass. */
bool sl_pass_pick(sl_pass *pass, sl_pick *const *picks);

#endif
