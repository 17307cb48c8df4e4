/* What a format needs to know of a request. */
#ifndef SL_TRANSLATE_FORMAT_OPTIONS_H
#define SL_TRANSLATE_FORMAT_OPTIONS_H

#include "searchlight/request.h"
#include "text/tokenizer.h"

typedef struct {
    sl_format format;
    bool whole;   /* the whole text is to be translated, and so is the prose inside its tags */
    bool typed;   /* look for markup that was typed in plain text */
    bool wrapped; /* a single line end in plain text is a space */
    const sl_tokenizer *vocabulary;        /* tells one word from two; may be NULL */
    const char *source_lang, *target_lang; /* for the forms of plurals; may be NULL */
} sl_strip_options;

#endif
