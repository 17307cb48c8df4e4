/* Which languages the models read and write, from their descriptions alone. */
#ifndef SL_ENGINE_ROUTE_REACH_H
#define SL_ENGINE_ROUTE_REACH_H

#include "neural/model/model.h"

/* How far a model is from what was asked. The two sides' doubts add up, and the least wins. */
enum {
    SL_NO_DOUBT = 0,
    SL_AKIN = 1,     /* the language in another script, or its twin */
    SL_GUESS = 3,    /* the model takes any language there */
    SL_UNSERVED = 7, /* more than two guesses */
};

int sl_language_doubt(const sl_language *wanted, const sl_language *offered);
/* A NULL language was not asked for, and leaves no doubt. */
int sl_model_doubt(const sl_model *model, const sl_language *source, const sl_language *target);
/* Whether a direction of it is made for each region that is named, as for pt-BR. True when none is. */
bool sl_model_names_regions(const sl_model *model, const sl_language *source, const sl_language *target);

/* Distinct codes, which belong to the models. A zeroed list is empty. */
typedef struct {
    const char **codes;
    int count;
    bool has_others; /* some model takes languages that it does not name */
} sl_codes;

/* Adds the languages on one side of the model's directions whose other side serves `other`, which may be
 * NULL. False when memory runs out. */
bool sl_codes_add(sl_codes *codes, const sl_model *model, sl_side_name side, const sl_language *other,
                  sl_arena *arena);

#endif
