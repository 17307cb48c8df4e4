#include "recording.h"

#include "text/spans.h"

#include <stdio.h>
#include <stdlib.h>

void require(bool holds, const char *failure) {
    if (holds)
        return;
    fprintf(stderr, "failed: %s\n", failure);
    exit(EXIT_FAILURE);
}

static int integer_at(const json_t *list, size_t index) {
    return (int)json_integer_value(json_array_get(list, index));
}

static sl_spelled read_side(const json_t *text, const json_t *list, sl_arena *arena) {
    int count = (int)json_array_size(list);
    sl_span *spans = SL_NEW(arena, sl_span, count);
    require(spans, "memory");
    for (int i = 0; i < count; i++) {
        const json_t *span = json_array_get(list, (size_t)i);
        spans[i] = json_is_array(span) ? (sl_span){integer_at(span, 0), integer_at(span, 1)} : SL_NO_SPAN;
    }
    return (sl_spelled){
        .text = {json_string_value(text), json_string_length(text)}, .spans = spans, .count = count};
}

static sl_gold read_gold(const json_t *list, sl_arena *arena) {
    sl_gold gold = {list ? SL_NEW(arena, sl_gold_link, json_array_size(list)) : NULL,
                    (int)json_array_size(list)};
    require(gold.links || !list, "memory");
    for (int i = 0; gold.links && i < gold.count; i++) {
        const json_t *link = json_array_get(list, (size_t)i);
        gold.links[i] = (sl_gold_link){integer_at(link, 0), integer_at(link, 1), integer_at(link, 2)};
    }
    return gold;
}

static void read_example(const json_t *line, int heads, FILE *attention, sl_arena *arena,
                         sl_example *example) {
    sl_spelled source =
        read_side(json_object_get(line, "text"), json_object_get(line, "source_spans"), arena);
    sl_spelled target =
        read_side(json_object_get(line, "target"), json_object_get(line, "target_spans"), arena);
    size_t bytes = sl_all_heads_bytes(heads, target.count, source.count);
    float *logprobs = SL_NEW(arena, float, target.count);
    sl_observed observed = {.heads = {SL_NEW(arena, uint8_t, bytes), heads},
                            .logprobs = logprobs,
                            .language = json_string_value(json_object_get(line, "target_lang"))};
    require(logprobs && observed.heads.roots, "memory");
    require(fread(observed.heads.roots, 1, bytes, attention) == bytes, "a recording is cut short");
    for (int i = 0; i < target.count; i++)
        logprobs[i] = (float)json_number_value(json_array_get(json_object_get(line, "logprobs"), (size_t)i));
    sl_error error;
    sl_gold gold = read_gold(json_object_get(line, "gold"), arena);
    require(sl_example_create(source, target, observed, gold, arena, example, &error) == SL_OK, error.detail);
}

static FILE *open_part(const char *folder, const char *name, const char *extension, sl_arena *arena) {
    const char *path = sl_arena_printf(arena, "%s/%s.%s", folder, name, extension);
    require(path, "memory");
    FILE *file = fopen(path, "rbe");
    require(file, path);
    return file;
}

recording read_recording(const char *folder, const char *name, sl_arena *arena) {
    FILE *index = open_part(folder, name, "jsonl", arena), *attention = open_part(folder, name, "bin", arena);
    recording read = {.lines = json_array()};
    for (json_t *line; (line = json_loadf(index, JSON_DISABLE_EOF_CHECK, NULL)); read.count++)
        json_array_append_new(read.lines, line);
    require(json_unpack(read.lines, "[{s:i,s:i}]", "layers", &read.layers, "heads", &read.heads) == 0, name);
    read.examples = SL_NEW(arena, sl_example, read.count);
    require(read.examples, "memory");
    for (int i = 0; i < read.count; i++)
        read_example(json_array_get(read.lines, (size_t)i), read.layers * read.heads, attention, arena,
                     &read.examples[i]);
    fclose(index);
    fclose(attention);
    return read;
}

float *mix_tokens(const sl_example *example, const recording *from, const sl_alignment_method *method,
                  sl_arena *arena) {
    int steps = example->grid.target.spelled.count, length = example->grid.source.spelled.count;
    sl_all_heads heads = example->observed.heads;
    float *matrix = SL_NEW(arena, float, (size_t)steps *(size_t)length);
    require(matrix, "memory");
    for (const sl_alignment_head *head = method->heads; head < method->heads + method->head_count; head++)
        for (int row = 0; row < steps; row++) {
            int step = head->shift && row + 1 < steps ? row + 1 : row;
            const uint8_t *roots = heads.roots + sl_all_heads_bytes(heads.count, step, length) +
                                   head->layer * from->heads + head->head;
            float scale = head->weight / (SL_HEAD_ROOT_SCALE * SL_HEAD_ROOT_SCALE);
            for (int token = 0; token < length; token++, roots += heads.count)
                matrix[row * length + token] += scale * (float)(*roots * *roots);
        }
    return matrix;
}

const char *profile_path(const char *root, const char *name, sl_arena *arena) {
    const char *path = sl_arena_printf(arena, "%s/models/profiles/%s.json", root, name);
    require(path, "memory");
    return path;
}

sl_profile shipped_profile(const char *root, const char *name, const recording *from, sl_arena *arena,
                           const sl_model **owner) {
    const char *path = profile_path(root, name, arena), *fingerprint = "";
    const char *folder = sl_arena_printf(arena, "%s/models/profiles", root);
    sl_model *model = SL_NEW(arena, sl_model, 1);
    require(folder && model, "memory");
    model->info = (sl_model_info){.layers = from->layers, .heads = from->heads, .has_attention = true};
    require(json_unpack(json_load_file(path, 0, NULL), "{s:s,s:s}", "model", &model->info.id, "fingerprint",
                        &fingerprint) == 0,
            path);
    snprintf(model->fingerprint, sizeof model->fingerprint, "%s", fingerprint);
    sl_profile profile;
    sl_error error;
    require(sl_profile_find(model, &folder, 1, arena, &profile, &error) == SL_OK, error.detail);
    if (owner)
        *owner = model;
    return profile;
}

sl_alignment_method layer_heads(int layer, int heads, bool shift, sl_arena *arena) {
    sl_alignment_head *list = SL_NEW(arena, sl_alignment_head, heads);
    require(list, "memory");
    for (int head = 0; head < heads; head++)
        list[head] = (sl_alignment_head){layer, head, shift, 1.0f / (float)heads};
    return (sl_alignment_method){"default", list, heads};
}

void write_weights(const char *root, const char *file, sl_network network) {
    const int in_line = 12;
    char path[4096];
    snprintf(path, sizeof path, "%s/src/translate/%s", root, file);
    FILE *out = fopen(path, "we");
    require(out, path);
    fputs("/* Written by models/recipe/networks, whose README gives the data and its credits. */", out);
    for (int i = 0; i < sl_network_layout(network.shape).size; i++)
        fprintf(out, "%s%.4ff,", i % in_line ? "" : "\n", (double)network.weights[i]);
    require(fputc('\n', out) != EOF && fclose(out) == 0, path);
}

sl_network train_afresh(sl_network_shape shape, const lesson_list *lessons, sl_schedule schedule,
                        sl_arena *arena) {
    float *weights = SL_NEW(arena, float, sl_network_layout(shape).size);
    require(weights, "memory");
    sl_train_start(shape, schedule.seed, weights);
    require(sl_train(shape, lessons->items, lessons->count, schedule, weights), "memory");
    return (sl_network){shape, weights};
}

void list_lesson(lesson_list *list, const sl_lesson *lesson, sl_arena *arena) {
    list->items = (const sl_lesson **)sl_grow(arena, (void *)list->items, list->count, sizeof *list->items);
    require(list->items, "memory");
    list->items[list->count++] = lesson;
}
