/* An engine over the two toy models, for tests that drive it through the public interface. */
#ifndef SL_TESTS_TOYS_H
#define SL_TESTS_TOYS_H

#include "searchlight/engine.h"

#include <check.h>
#include <string.h>

typedef struct {
    sl_model *models[2]; /* toy-t5, then toy-marian */
    sl_engine *engine;
} sl_toys;

/* Loads the models once for all the tests. */
void sl_toys_add_to(TCase *tests);
sl_toys sl_toys_start(int threads, sl_limits limits);
/* Also checks that the engine's budget and counters are back at zero. */
void sl_toys_stop(sl_toys *toys);

static inline sl_item sl_toys_item(const char *text) {
    return (sl_item){.text = {text, strlen(text)}};
}

/* Into French, by model 0 or 1. */
sl_request sl_toys_request(const sl_toys *toys, int model, sl_task task, const sl_item *item);
/* SL_INCLUDE bits of all that the model offers. */
unsigned sl_toys_captures(const sl_toys *toys, int model);
/* The finished job, whose first item has succeeded. */
sl_job *sl_toys_run(const sl_toys *toys, const sl_request *request);
/* Checks that the request, or its first item, fails with `status` and a detail that holds `words`. */
void sl_toys_refused(const sl_toys *toys, const sl_request *request, sl_status status, const char *words);
/* Checks that the first items of two jobs have the same tokens and numbers, bit for bit. */
void sl_toys_assert_same(const sl_job *first, const sl_job *second);

#endif
