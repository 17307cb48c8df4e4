/* Text as people save it, made into text as models were trained on. */
#ifndef SL_TEXT_NORMALISE_H
#define SL_TEXT_NORMALISE_H

#include "text/rewrite.h"
#include "text/tokenizer.h"

typedef enum {
    SL_SPACES_KEPT,
    SL_SPACES_IN_LINES,      /* a run of them is one space, tab or line feed */
    SL_SPACES_IN_PARAGRAPHS, /* and a single line end is a space, unless a list item follows */
    SL_SPACES_IN_ONE_LINE,   /* and so is any line end */
} sl_spacing;

typedef struct {
    bool characters; /* compose accents; drop control and invisible characters; plain spaces and hyphens */
    bool quotes;     /* straighten curly ones */
    sl_spacing spacing;
    /* These tell a word that is hyphenated at a line end from two. Each may be NULL. */
    const sl_tokenizer *vocabulary;
    const char *language;

    bool dashes; /* write them as hyphens, for a vocabulary that has none */
} sl_normal_form;

/* False when memory runs out. */
bool sl_normalise(sl_text text, sl_normal_form form, sl_arena *arena, sl_rewrite *normal);

#endif
