/* Turns "write this for those source words, in place of that" into the ids that steer a search. */
#ifndef SL_TRANSLATE_GUARDS_WORDING_H
#define SL_TRANSLATE_GUARDS_WORDING_H

#include "neural/search/steer.h"
#include "translate/guards/written.h"

/* One change to ask of a translation. */
typedef struct {
    sl_span source;       /* in the sentence; SL_NO_SPAN: `wrong` has none, and is to go */
    sl_span wrong;        /* what was written in its place; SL_NO_SPAN: attention is to tell */
    const sl_text *texts; /* any one of them will do */
    int text_count;
    sl_text opening; /* what may begin a sentence besides; may be empty */
} sl_wish;

/* `*place` is the written token at which the change belongs. The steer's source is in bytes of the sentence,
 * and it has no wordings when the vocabulary can spell none of the texts. `start` is the token before a
 * sentence's first. */
sl_status sl_wish_to_steer(sl_wish wish, const sl_written *written, const sl_tokenizer *tokenizer,
                           int32_t start, sl_arena *arena, sl_steer *steer, int *place, sl_error *error);

#endif
