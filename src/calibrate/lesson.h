/* An example with gold links, as a lesson for the link network. */
#ifndef SL_CALIBRATE_LESSON_H
#define SL_CALIBRATE_LESSON_H

#include "calibrate/example.h"
#include "calibrate/train.h"

typedef struct {
    sl_lesson lesson;
    sl_example *example;
    const sl_link *pairs; /* of its nodes */
} sl_link_lesson;

/* The example has just been mixed, and its set has about that error rate. Each of these functions is false
 * when memory runs out. */
bool sl_link_lesson_create(sl_network_shape shape, sl_example *example, double error_rate, sl_arena *arena,
                           sl_link_lesson *lesson);

/* Fits a network for one model's heads, starting from `general`. The weights are in `arena`. */
bool sl_link_network_fit(sl_network general, sl_network_shape shape, const sl_lesson *const *lessons,
                         int count, sl_arena *arena, sl_network *fitted);

/* Writes the network's answers into the example's `chances`. */
bool sl_link_lesson_answer(const sl_link_lesson *lesson, const sl_network *network);

#endif
