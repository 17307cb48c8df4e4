/* Edits as the model applies them: which places each selects, and what it does to a layer's output. */
#ifndef SL_NEURAL_NN_EDITS_H
#define SL_NEURAL_NN_EDITS_H

#include "searchlight/request.h"

/* Checked edits whose indices count from 0. Those of heads come first, sorted by kind, and then those of
 * states. An occlusion stands as two masks: one of cross-attention, and one of the encoder's.
 * A patch's `values` are [its layers][rows][width], where `rows` is the length of the run that they are from.
 */
typedef struct {
    const sl_edit *list;
    int count;
} sl_edits;

/* Which head is running, or which state has been made. In the encoder, `step` is the source position. */
typedef struct {
    sl_attention_kind attention;
    int step, layer, head;
} sl_site;

/* The most edits that one can stand as. */
enum {
    SL_EDIT_PARTS = 2
};

static inline bool sl_edit_is_of_state(const sl_edit *edit) {
    return edit->kind >= SL_EDIT_SET;
}

/* Puts `edit` in its place among the `*count` of `list`, which has room for SL_EDIT_PARTS more. */
void sl_edits_insert(sl_edit *list, int *count, const sl_edit *edit);

bool sl_edit_selects(const sl_edit *edit, sl_site head);
bool sl_edits_occlude(sl_edits edits, int position);

/* `state` is [width], the output of the site's layer. */
void sl_edit_state(sl_edits edits, sl_site site, float *state, int width);

#endif
