/* What both fitting tools share. A recording is NAME.jsonl, a sentence pair on each line, and NAME.bin, their
 * attention, as record.py writes them. */
#ifndef RECORDING_H
#define RECORDING_H

#include "calibrate/example.h"
#include "calibrate/train.h"

#include <jansson.h>

typedef struct {
    int count, layers, heads;
    sl_example *examples; /* not pooled or mixed */
    json_t *lines;
} recording;

/* These are a tool's functions: they end the program when they fail. */
recording read_recording(const char *folder, const char *name, sl_arena *arena);
/* As sl_profile_mix gives it. */
float *mix_tokens(const sl_example *example, const recording *from, const sl_alignment_method *method,
                  sl_arena *arena);
const char *profile_path(const char *root, const char *name, sl_arena *arena);
/* `owner`, unless NULL, gets as much of the profile's model as saving it needs. */
sl_profile shipped_profile(const char *root, const char *name, const recording *from, sl_arena *arena,
                           const sl_model **owner);
/* All heads of one layer, or only its first. */
sl_alignment_method layer_heads(int layer, int heads, bool shift, sl_arena *arena);
void require(bool holds, const char *failure);

typedef struct {
    const sl_lesson **items;
    int count;
} lesson_list;

void list_lesson(lesson_list *list, const sl_lesson *lesson, sl_arena *arena);
sl_network train_afresh(sl_network_shape shape, const lesson_list *lessons, sl_schedule schedule,
                        sl_arena *arena);
/* `file` is under src/translate. */
void write_weights(const char *root, const char *file, sl_network network);

#endif
