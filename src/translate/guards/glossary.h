/* A request's glossary: its source terms found in a sentence, and its target terms in a translation. */
#ifndef SL_TRANSLATE_GUARDS_GLOSSARY_H
#define SL_TRANSLATE_GUARDS_GLOSSARY_H

#include "searchlight/request.h"
#include "translate/guards/carried.h"
#include "translate/guards/phrases.h"

/* Zeroed, it is empty. */
typedef struct {
    const sl_glossary_entry *entries; /* borrowed */
    sl_phrases sources;
} sl_glossary;

/* Checks the entries, and makes them ready to be found in text of that form. */
sl_status sl_glossary_create(const sl_glossary_entry *entries, int count, sl_normal_form form,
                             sl_arena *arena, sl_glossary *glossary, sl_error *error);

/* A source term in a sentence. */
typedef struct {
    sl_span span;
    sl_text target;      /* as the glossary has it */
    sl_text capitalised; /* the same with a first capital */
    bool has_capital;    /* which the glossary's source term lacks */
    int stand_in;        /* that the model reads in its place; -1: it reads the term */
    bool is_swapped;     /* it reads the target term */
    bool is_kept;        /* it is a string to keep: its own target, to the letter */
} sl_match;

static inline sl_text sl_match_target(const sl_match *match) {
    return match->has_capital ? match->capitalised : match->target;
}

typedef struct {
    sl_match *items;
    int count;
} sl_matches;

/* Whether any is of the glossary. */
bool sl_matches_replace_words(sl_matches matches);

/* The terms outside what is `carried`, or over a whole address, in order and apart. False when memory runs
 * out. */
bool sl_glossary_match(const sl_glossary *glossary, sl_text sentence, sl_carried_list carried,
                       sl_arena *arena, sl_matches *matches);

/* Where a target term next stands from `at` on, or SL_NO_SPAN. It may have an ending, a first capital, or a
 * place in a compound. */
sl_span sl_term_find(sl_text term, sl_text text, int32_t at);

#endif
