#include "calibrate/lesson.h"

#include "base/numbers.h"
#include "translate/align/candidates.h"

#include <math.h>
#include <string.h>

/* What giving a link adds to the sum that the error rate e divides: 1 + e if it is sure, e if it is possible,
 * and e - 1 if it is wrong. With those as weights, the best threshold is 0.5. */
static float weight_of(sl_label label, double error_rate) {
    double e = fmin(error_rate, 0.25);
    return label == SL_LINKED     ? (float)((1 + e) / (1 - e))
           : label == SL_POSSIBLE ? (float)(e / (1 - e))
                                  : (float)(label == SL_UNLINKED);
}

bool sl_link_lesson_create(sl_network_shape shape, sl_example *example, double error_rate, sl_arena *arena,
                           sl_link_lesson *lesson) {
    sl_arena scratch = {0};
    sl_vote vote;
    sl_link_candidates candidates;
    bool ok =
        sl_vote_take(&example->grid, example->observed.heads, &example->evidence, &scratch, &vote) &&
        sl_link_candidates_create(shape, &example->evidence, &vote, &example->observed, arena, &candidates);
    sl_arena_free(&scratch);
    if (!ok)
        return false;
    int count = candidates.graph.count;
    float *answers = SL_NEW(arena, float, count), *weights = SL_NEW(arena, float, count);
    if (!answers || !weights)
        return false;
    for (int node = 0; node < count; node++) {
        sl_link pair = candidates.pairs[node];
        sl_label label = example->labels[pair.target * example->evidence.columns + pair.source];
        answers[node] = label == SL_LINKED || label == SL_POSSIBLE;
        weights[node] = weight_of(label, error_rate);
    }
    *lesson = (sl_link_lesson){{candidates.graph, answers, weights}, example, candidates.pairs};
    return true;
}

bool sl_link_network_fit(sl_network general, sl_network_shape shape, const sl_lesson *const *lessons,
                         int count, sl_arena *arena, sl_network *fitted) {
    const int wanted = 6000; /* lessons seen in all */
    float *weights = SL_NEW(arena, float, sl_network_layout(shape).size);
    if (!weights)
        return false;
    memcpy(weights, general.weights, sizeof(float) * (size_t)sl_network_layout(general.shape).size);
    *fitted = (sl_network){shape, weights};
    sl_schedule schedule = {.passes = SL_MIN(SL_MAX(wanted / count, 4), 16),
                            .rate = 0.015f,
                            .decay = 0.25f,
                            .dropout = 0.4f,
                            .direct_dropout = 0.15f,
                            .seed = 1};
    return sl_train(shape, lessons, count, schedule, weights);
}

bool sl_link_lesson_answer(const sl_link_lesson *lesson, const sl_network *network) {
    sl_example *example = lesson->example;
    sl_arena scratch = {0};
    const float *chances = sl_network_chances(network, &lesson->lesson.graph, &scratch);
    memset(example->chances, 0, sizeof(float) * (size_t)example->cells);
    for (int node = 0; chances && node < lesson->lesson.graph.count; node++)
        example
            ->chances[lesson->pairs[node].target * example->evidence.columns + lesson->pairs[node].source] =
            chances[node];
    sl_arena_free(&scratch);
    return chances != NULL;
}
