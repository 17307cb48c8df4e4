/* What is the same for every item of a request, and so is made once. It is only read afterwards. */
#ifndef SL_TRANSLATE_DOCUMENT_SHARED_H
#define SL_TRANSLATE_DOCUMENT_SHARED_H

#include "translate/document/options.h"

enum {
    /* Bytes, on average over a text. A longer text is not tokenised to learn that it is long. */
    SL_LONGEST_TOKEN = 16
};

/* Checks the prompt, the strings to keep and the glossary, and fills `options->shared` from `arena`. */
sl_status sl_shared_prepare(sl_document_options *options, sl_arena *arena, sl_error *error);

#endif
