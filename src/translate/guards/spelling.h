/* What a model's vocabulary can spell. */
#ifndef SL_TRANSLATE_GUARDS_SPELLING_H
#define SL_TRANSLATE_GUARDS_SPELLING_H

#include "text/tokenizer.h"
#include "translate/guards/carried.h"

typedef struct {
    const sl_tokenizer *reader; /* of the text in hand */
    const sl_tokenizer *writer; /* of the other side */
    sl_budget *budget;          /* for scratch memory */
    const char *language;       /* of the text in hand: an ISO code, or NULL */
} sl_vocabulary;

/* Adds the words, symbols and pictures of `stretch` that would not come through. */
sl_status sl_spelling_find(sl_vocabulary vocabulary, bool is_source, sl_text text, sl_span stretch,
                           sl_arena *arena, sl_carried_list *list, sl_error *error);

/* Whether both sides give `text` back as it is. */
sl_status sl_spelling_survives(sl_vocabulary vocabulary, sl_text text, bool *survives, sl_error *error);

/* A Latin word in ASCII letters, in `folded`; false when it has no such form or does not fit. */
bool sl_spelling_fold(sl_text word, char *folded, size_t size);

#endif
