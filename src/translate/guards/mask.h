/* One sentence as the model is to read it: what must be carried across is left out or replaced by a
 * stand-in that the model will copy. */
#ifndef SL_TRANSLATE_GUARDS_MASK_H
#define SL_TRANSLATE_GUARDS_MASK_H

#include "text/rewrite.h"
#include "text/unicode.h"
#include "translate/guards/spelling.h"
#include "translate/guards/terms.h"

typedef enum {
    SL_CASE_KEPT,
    SL_CASE_FROM_CAPITALS, /* read in small letters, and written back in capitals */
    SL_CASE_FROM_SMALL,    /* read with a first capital, and written back without */
} sl_casing;

enum {
    SL_STAND_IN_STYLES = 3
};

/* One way to put a sentence to the model. The first that is tried is all zero. */
typedef struct {
    int style;       /* of the stand-ins */
    bool recased;    /* even if it is not plainly in capitals */
    bool as_heading; /* a label is read with a colon after it */
    bool bans_unknown;
    sl_term_set hidden_terms;  /* behind stand-ins */
    sl_term_set swapped_terms; /* read in the target language, so that the model expects to write them */
} sl_reading;

typedef struct {
    sl_carried carried; /* its span is in the sentence */
    sl_text original;
    char text[48];    /* empty when the vocabulary can spell none */
    bool folded;      /* `text` is the word without its accents */
    UChar32 glued[2]; /* the letter or digit of a word that it is part of, before it and after it; or 0 */
    bool optional;    /* it stands only in a forced prefix */
    const sl_carried *twin; /* in a forced text: the same string in the source, or NULL */
} sl_stand_in;

typedef struct {
    sl_rewrite rewrite; /* from the sentence to what the model reads */
    sl_stand_in *stand_ins;
    int count;
    sl_span body;       /* of the sentence: all but a list marker before it and pictures around it */
    sl_text lead, tail; /* those, as they were given */
    sl_casing casing;
    bool as_heading;
    bool has_words; /* there is something to translate */
    sl_matches terms;
} sl_mask;

typedef struct {
    sl_vocabulary vocabulary;
    const sl_rewrite *normal;    /* from the text as given to the normalised one */
    sl_carried_list carried;     /* in the normalised text */
    bool spelling;               /* also carry what the vocabulary cannot spell */
    bool may_adapt;              /* may leave out the edges and change the case */
    const sl_glossary *glossary; /* or NULL */
    bool is_source;
    bool may_hide_terms;
    bool reads_kept; /* a name to keep is treated as a term, since the model writes better around a name than
                        a stand-in */
} sl_masker;

/* `sentence` is in the normalised text. `source` is the mask of the other side when this one is a forced
 * target, whose stand-ins must agree with it; else NULL. */
sl_status sl_mask_create(const sl_masker *masker, sl_span sentence, sl_reading reading, const sl_mask *source,
                         sl_arena *arena, sl_mask *mask, sl_error *error);

/* The stretch of the body before stand-in `index`, or after the last. */
sl_span sl_mask_stretch(const sl_mask *mask, int index);

/* Finds the terms outside `carried`, and adds to that list those that go behind stand-ins. */
sl_status sl_mask_find_terms(const sl_masker *masker, sl_span sentence, sl_reading reading, sl_arena *arena,
                             sl_carried_list *carried, sl_matches *terms, sl_error *error);
/* Ties hidden terms to their stand-ins, and forgets a term that something carried has taken in. */
void sl_mask_settle_terms(const sl_masker *masker, sl_mask *mask);

/* Gives each of the mask's stand-ins its text. */
sl_status sl_stand_ins_choose(sl_mask *mask, sl_text sentence, sl_vocabulary vocabulary, int style,
                              const sl_mask *source, sl_error *error);
/* Where a stand-in's text next occurs from `at` on, in either case; SL_NO_SPAN when it does not. */
sl_span sl_stand_in_find(const char *stand_in, sl_text text, int32_t at);

/* Rewrites each letter of `stretch` in one case. */
void sl_recase(sl_rewriter *writer, sl_span stretch, bool upper);

#endif
