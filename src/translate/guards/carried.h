/* Stretches of a text that must reach the translation unchanged. */
#ifndef SL_TRANSLATE_GUARDS_CARRIED_H
#define SL_TRANSLATE_GUARDS_CARRIED_H

#include "base/arena.h"

typedef enum {
    SL_CARRY_NAME,        /* a string to keep, an address, a path, code */
    SL_CARRY_TAG,         /* a typed tag or entity */
    SL_CARRY_ESCAPE,      /* a typed \n, \r or \t */
    SL_CARRY_PLACEHOLDER, /* filled in by a program */
    SL_CARRY_SYMBOL,      /* this and the rest depend on the model's vocabulary */
    SL_CARRY_WORD,        /* of the Latin script, with a letter that it lacks */
    SL_CARRY_SCRIPT,      /* of a script that it lacks */
    SL_CARRY_PICTURE,     /* an emoji, or a row of one mark */
    SL_CARRY_TERM,        /* of the glossary, which is replaced on the way */
} sl_carry_kind;

typedef struct {
    sl_span span;
    sl_carry_kind kind;
    bool counts;     /* it stands for a number */
    bool ordered;    /* it is filled by its position, as %s is */
    bool nested;     /* braces within braces */
    bool is_words;   /* a few plain ones to keep, which the model can read as they are */
    bool is_address; /* or only looks like one, so a term that is all of it wins: "Node.js" */
} sl_carried;

/* It is no part of the sentence's grammar. */
static inline bool sl_carried_is_aside(const sl_carried *item) {
    return item->kind == SL_CARRY_PICTURE || item->kind == SL_CARRY_ESCAPE;
}

/* A zeroed list is empty. */
typedef struct {
    sl_carried *items;
    int count;
} sl_carried_list;

/* These return false when memory runs out. */
bool sl_carried_add(sl_carried_list *list, sl_arena *arena, sl_carried item);
/* Adds placeholders, tags, links, addresses and paths. */
bool sl_carried_add_patterns(sl_carried_list *list, sl_arena *arena, sl_text text);

/* Puts the items in order and joins those that overlap. What follows needs that. */
void sl_carried_sort(sl_carried_list *list);
void sl_carried_join(sl_carried *item, const sl_carried *next);
/* The items that overlap `span`; they are borrowed. */
sl_carried_list sl_carried_within(sl_carried_list list, sl_span span);

#endif
