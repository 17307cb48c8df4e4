/* A hyphen at the end of a wrapped line: the typesetter's, or the word's own. */
#ifndef SL_TEXT_HYPHENS_H
#define SL_TEXT_HYPHENS_H

#include "text/tokenizer.h"

typedef struct {
    int32_t end;  /* of the hyphen and the line end; where the search began if they part no word */
    sl_text with; /* what stands for them: nothing, or a hyphen */
    bool failed;  /* memory ran out */
} sl_wrap;

/* Without a vocabulary, only a soft hyphen is dropped. */
sl_wrap sl_wrap_at(sl_text text, int32_t at, const char *language, const sl_tokenizer *vocabulary,
                   sl_budget *budget);

#endif
