/* Threads that run one step together. The thread that created the team leads it and works too.
 * Tasks are claimed one by one, so the leader never waits for a member that has not been scheduled. */
#ifndef SL_NEURAL_NN_TEAM_H
#define SL_NEURAL_NN_TEAM_H

#include <stdbool.h>

typedef struct sl_team sl_team;

/* `member` is below the team's size, and no two tasks run with the same one at once. */
typedef void sl_team_task(void *context, int task, int member);

sl_team *sl_team_create(int size);
void sl_team_free(sl_team *team);
int sl_team_size(const sl_team *team);
/* While its members are excused, a team's size is 1. */
void sl_team_excuse(sl_team *team, bool excused);
/* Returns when tasks 0 to count - 1 are done. */
void sl_team_run(sl_team *team, sl_team_task *task, void *context, int count);

typedef void sl_team_range(void *context, int first, int end, int member);
/* Shares out items 0 to count - 1 in runs; a run of fewer than `least` is not worth handing over. */
void sl_team_split(sl_team *team, sl_team_range *range, void *context, int count, int least);

#endif
