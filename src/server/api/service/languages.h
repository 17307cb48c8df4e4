/* The languages that the models translate between, under one code each, whatever each model calls them. */
#ifndef SL_SERVER_API_SERVICE_LANGUAGES_H
#define SL_SERVER_API_SERVICE_LANGUAGES_H

#include "base/arena.h"
#include "searchlight/engine.h"

typedef struct {
    char text[24]; /* such as "pt"; with a script that is not the usual one, "zh-Hant"; and "pt-BR" */
} sl_plain_code;

/* Empty for what is no language, or is a group of them. */
sl_plain_code sl_plain_code_of(const char *code);

typedef struct {
    int count;
    const char **codes;  /* [count], sorted */
    const char **names;  /* [count], in English */
    const bool *reaches; /* [source][target], directly or through English; never itself */
} sl_served_languages;

/* All that it makes is in `arena`. False when memory runs out. */
bool sl_served_languages_find(sl_engine *engine, int model_count, sl_arena *arena,
                              sl_served_languages *served);

#endif
