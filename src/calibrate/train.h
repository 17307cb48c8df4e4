/* Fitting a network's weights by logistic loss. The same lessons always give the same weights. */
#ifndef SL_CALIBRATE_TRAIN_H
#define SL_CALIBRATE_TRAIN_H

#include "translate/align/network.h"

/* A graph, and what its nodes should say. */
typedef struct {
    sl_graph graph;
    float *answers; /* [count]: 0 or 1 */
    float *weights; /* [count]: how much each answer counts */
} sl_lesson;

typedef struct {
    int passes;
    float rate;    /* Adam's, at first; it falls to 0 */
    float decay;   /* draws the weights back to where they started */
    float dropout; /* of the inputs past the direct ones, and of symbols */
    float direct_dropout;
    uint32_t seed;
} sl_schedule;

/* Small random weights. */
void sl_train_start(sl_network_shape shape, uint32_t seed, float *weights);

/* Moves `weights`, [sl_network_layout().size]. A lesson may be listed more than once. False when memory runs
 * out. */
bool sl_train(sl_network_shape shape, const sl_lesson *const *lessons, int count, sl_schedule schedule,
              float *weights);

/* Adds the gradient of a lesson's loss, by each weight, to `gradient`. `pass` and `errors`, which is two
 * states for each node, are scratch. */
void sl_train_add_gradient(const sl_network *network, const sl_lesson *lesson, const sl_network_pass *pass,
                           sl_state *errors, float *gradient);

#endif
