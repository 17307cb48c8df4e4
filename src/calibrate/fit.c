#include "calibrate/fit.h"

#include "base/numbers.h"
#include "base/status.h"
#include "calibrate/heads.h"
#include "calibrate/lesson.h"
#include "translate/align/candidates.h"

enum {
    MOST_REPEATS = 3 /* of a small set's examples, beside a large set's */
};

static float *mixture_of(const sl_model *model, const sl_profile *profile, sl_arena *arena) {
    float *mixture = SL_NEW(arena, float, 2 * model->info.layers * model->info.heads);
    if (mixture)
        sl_spread_heads(&profile->method, model->info.layers, model->info.heads, mixture);
    return mixture;
}

static bool fit_network(const sl_model *model, sl_sample sample, const sl_link_tally *tallies,
                        sl_arena *arena, sl_arena *scratch, sl_profile *profile) {
    sl_network_shape shape = sl_link_shape(model->info.layers * model->info.heads);
    const float *mixture = mixture_of(model, profile, scratch);
    sl_link_lesson *lessons = SL_NEW(scratch, sl_link_lesson, sample.count);
    const sl_lesson **listed = SL_NEW(scratch, const sl_lesson *, MOST_REPEATS *sample.count);
    int *sizes = SL_NEW(scratch, int, sample.sets), largest = 0, count = 0;
    if (!mixture || !lessons || !listed || !sizes)
        return false;
    for (int i = 0; i < sample.count; i++) {
        int size = ++sizes[sample.examples[i]->set];
        largest = SL_MAX(largest, size);
    }
    for (int i = 0; i < sample.count; i++) {
        sl_example *example = sample.examples[i];
        sl_example_mix(example, mixture);
        if (!sl_link_lesson_create(shape, example, sl_error_rate(tallies[example->set]), scratch,
                                   &lessons[i]))
            return false;
        for (int repeat = 0; repeat < SL_MIN(largest / sizes[example->set], MOST_REPEATS); repeat++)
            listed[count++] = &lessons[i].lesson;
    }
    return sl_link_network_fit(sl_default_link_network(), shape, listed, count, arena, &profile->network);
}

sl_status sl_fit_profile(const sl_model *model, sl_sample sample, sl_arena *arena, sl_profile *profile,
                         sl_error *error) {
    sl_link_tally *tallies = SL_NEW(arena, sl_link_tally, sample.sets);
    if (!tallies)
        return sl_no_memory(error);
    SL_TRY(sl_fit_heads(model, sample, arena, profile, tallies, error));
    sl_arena scratch = {0};
    bool ok =
        !sample.examples[0]->gold.links || fit_network(model, sample, tallies, arena, &scratch, profile);
    sl_arena_free(&scratch);
    return ok ? SL_OK : sl_no_memory(error);
}

static bool measure(sl_example *example, const float *mixture, const sl_network *network,
                    sl_link_tally *tally) {
    sl_arena scratch = {0};
    sl_link_lesson lesson;
    sl_example_mix(example, mixture);
    bool ok = sl_link_lesson_create(network->shape, example, 0, &scratch, &lesson) &&
              sl_link_lesson_answer(&lesson, network);
    sl_example_tally(example, tally);
    sl_arena_free(&scratch);
    return ok;
}

sl_status sl_fit_measure(const sl_model *model, sl_sample sample, const sl_profile *profile,
                         sl_link_tally *tallies, sl_error *error) {
    sl_arena scratch = {0};
    const float *mixture = mixture_of(model, profile, &scratch);
    bool ok = mixture;
    for (int i = 0; ok && i < sample.count; i++)
        ok = measure(sample.examples[i], mixture, &profile->network, &tallies[sample.examples[i]->set]);
    sl_arena_free(&scratch);
    return ok ? SL_OK : sl_no_memory(error);
}
