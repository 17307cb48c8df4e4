/* Fits the two risk networks, or measures them on pairs that they did not see. It links words with the
 * networks that it was built with, so build it again after fit_links. */
#include "recording.h"

#include "base/numbers.h"
#include "translate/align/candidates.h"
#include "translate/review/risks.h"
#include "translate/review/signs.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    FOLDS = 3,
    SOURCE_WORD = SL_SENTENCE_NODES, /* the kinds of node */
    TARGET_WORD,
    KINDS
};
static const double HEAVY_EDIT = 0.3;   /* edits for each word, from which a sentence needs a person */
static const float SENTENCE_WEIGHT = 4; /* beside a word's */

static const char *const RECORDINGS[] = {"t5-edited",
                                         "t5-damaged-news",
                                         "t5-damaged-machine",
                                         "t5-damaged-debates",
                                         "t5-damaged-everyday",
                                         "t5-wrong-language",
                                         "lstm-damaged-everyday",
                                         "firefox-damaged-into",
                                         "firefox-damaged-out-of",
                                         "firefox-damaged-everyday",
                                         "firefox-damaged-back"};

typedef struct {
    sl_lesson faults, edits;
    int source_words;
    float *fault_chances, *edit_chances; /* by a network that did not see it */
} pair;

static struct {
    pair *pairs;
    int count;
} sets[SL_COUNT(RECORDINGS)];
static sl_arena arena;

static sl_lesson blank_lesson(sl_graph graph) {
    sl_lesson lesson = {graph, SL_NEW(&arena, float, graph.count), SL_NEW(&arena, float, graph.count)};
    require(lesson.answers && lesson.weights, "memory");
    return lesson;
}

/* `marks` has one for each run between spaces, which is missing or null where nothing is known. */
static void mark_words(sl_lesson *lesson, int first_node, const sl_axis *axis, const json_t *marks) {
    for (int word = 0; word < axis->words.count; word++) {
        const json_t *mark = json_array_get(marks, (size_t)axis->chunks[word]);
        lesson->answers[first_node + word] = (float)json_integer_value(mark);
        /* The stop after a lost word is not lost with it. */
        bool is_unsure = json_integer_value(mark) && sl_is_attached_mark(axis, word);
        lesson->weights[first_node + word] = json_is_integer(mark) && !is_unsure;
    }
}

static void mark_sentence(sl_lesson *lesson, sl_sentence_node node, const json_t *mark) {
    lesson->answers[node] = json_is_true(mark);
    lesson->weights[node] = mark ? SENTENCE_WEIGHT : 0;
}

static pair make_pair(sl_example *example, const recording *from, const json_t *line,
                      const sl_profile *profile) {
    sl_arena scratch = {0};
    sl_observed observed = example->observed;
    observed.matrix = mix_tokens(example, from, &profile->method, &scratch);
    sl_linking linking;
    sl_graph graph;
    sl_error error;
    require(sl_linking_create(profile, observed, example->grid.source.spelled, example->grid.target.spelled,
                              &scratch, &linking, &error) == SL_OK,
            error.detail);
    require(sl_signs_create(&linking, &arena, &graph), "memory");
    pair made = {.faults = blank_lesson(graph),
                 .edits = blank_lesson(graph),
                 .source_words = linking.grid.source.words.count};
    mark_words(&made.faults, SL_SENTENCE_NODES, &linking.grid.source, json_object_get(line, "lost"));
    mark_words(&made.faults, SL_SENTENCE_NODES + made.source_words, &linking.grid.target,
               json_object_get(line, "made_up"));
    mark_words(&made.edits, SL_SENTENCE_NODES + made.source_words, &linking.grid.target,
               json_object_get(line, "bad"));
    const json_t *edits = json_object_get(line, "hter");
    mark_sentence(&made.faults, SL_OMITTED_NODE, json_object_get(line, "omitted"));
    mark_sentence(&made.faults, SL_INVENTED_NODE, json_object_get(line, "invented"));
    mark_sentence(&made.faults, SL_RISK_NODE,
                  edits ? json_boolean(json_number_value(edits) > HEAVY_EDIT)
                        : json_object_get(line, "faulty"));
    sl_arena_free(&scratch);
    return made;
}

/* A quarter of t5-small's pairs are read without its profile, as those of most models are. */
static void load(int set, const char *folder, const char *root) {
    recording from = read_recording(folder, RECORDINGS[set], &arena);
    bool is_t5 = strncmp(RECORDINGS[set], "t5", 2) == 0;
    sl_profile plain = {.method = is_t5 ? layer_heads(1, from.heads, true, &arena)
                                        : layer_heads(from.layers - 1, 1, false, &arena),
                        .network = sl_default_link_network()};
    sl_profile fitted = is_t5 ? shipped_profile(root, "t5-small", &from, &arena, NULL) : plain;
    sets[set].count = from.count;
    sets[set].pairs = SL_NEW(&arena, pair, from.count);
    require(sets[set].pairs, "memory");
    for (int i = 0; i < from.count; i++)
        sets[set].pairs[i] = make_pair(&from.examples[i], &from, json_array_get(from.lines, (size_t)i),
                                       set && i % 4 == 0 ? &plain : &fitted);
}

/* A fold, the recordings whose names start so, or nothing. */
typedef struct {
    int fold;
    const char *prefix;
} held_out;

static bool is_held_out(held_out held, int set, int at) {
    return held.prefix ? strncmp(RECORDINGS[set], held.prefix, strlen(held.prefix)) == 0
                       : at % FOLDS == held.fold;
}

static sl_network fit(held_out held, bool of_edits) {
    lesson_list lessons = {0};
    for (int set = 0; set < (of_edits ? 1 : SL_COUNT(sets)); set++)
        for (int i = 0; i < sets[set].count; i++)
            if (!is_held_out(held, set, i))
                list_lesson(&lessons, of_edits ? &sets[set].pairs[i].edits : &sets[set].pairs[i].faults,
                            &arena);
    sl_schedule schedule = {.passes = 8, .rate = 0.01f, .decay = 0.4f, .direct_dropout = 0.08f, .seed = 1};
    return lessons.count ? train_afresh(sl_signs_shape(), &lessons, schedule, &arena) : (sl_network){0};
}

static void predict(held_out held) {
    sl_network faults = fit(held, false), edits = fit(held, true);
    for (int set = 0; set < SL_COUNT(sets); set++)
        for (pair *one = sets[set].pairs; one < sets[set].pairs + sets[set].count; one++)
            if (is_held_out(held, set, (int)(one - sets[set].pairs))) {
                one->fault_chances = sl_network_chances(&faults, &one->faults.graph, &arena);
                one->edit_chances =
                    edits.weights ? sl_network_chances(&edits, &one->edits.graph, &arena) : NULL;
            }
}

typedef struct {
    float chance, answer;
} outcome;

static int by_chance(const void *left, const void *right) {
    float a = ((const outcome *)left)->chance, b = ((const outcome *)right)->chance;
    return (a > b) - (a < b);
}

/* The area under the ROC curve, and the mean gap between risk and frequency over ten groups of equal size. */
static void print_scores(const char *name, outcome *outcomes, int count) {
    const int groups = 10;
    double negatives = 0, ordered = 0, gap = 0, miss = 0;
    qsort(outcomes, (size_t)count, sizeof *outcomes, by_chance);
    for (int i = 0; i < count; i++) {
        negatives += 1 - outcomes[i].answer;
        ordered += outcomes[i].answer * negatives;
        miss += outcomes[i].chance - outcomes[i].answer;
        if ((i + 1) * groups / count > i * groups / count)
            gap += fabs(miss) / count, miss = 0;
    }
    if (negatives > 0 && negatives < count)
        printf("  %s %.3f (%.3f)", name, ordered / (negatives * (count - negatives)), gap);
}

static int kind_of(const pair *one, int node) {
    return node < SL_SENTENCE_NODES                       ? node
           : node < SL_SENTENCE_NODES + one->source_words ? SOURCE_WORD
                                                          : TARGET_WORD;
}

static void report(int set) {
    static const char *const NAMES[KINDS] = {"omitted", "invented", "risk", "source words", "target words"};
    const pair *pairs = sets[set].pairs;
    size_t nodes = 0;
    for (int i = 0; i < sets[set].count; i++)
        nodes += (size_t)pairs[i].faults.graph.count;
    outcome *outcomes = SL_NEW(&arena, outcome, nodes);
    require(outcomes, "memory");
    printf("%-25s", RECORDINGS[set]);
    for (int kind = 0; kind < KINDS; kind++) {
        int count = 0;
        for (const pair *one = pairs; one < pairs + sets[set].count; one++) {
            const sl_lesson *lesson = set == 0 && kind == TARGET_WORD ? &one->edits : &one->faults;
            for (int node = 0; node < lesson->graph.count; node++)
                if (kind_of(one, node) == kind && lesson->weights[node] > 0 &&
                    (kind != TARGET_WORD || one->edit_chances))
                    outcomes[count++] =
                        (outcome){kind == TARGET_WORD
                                      ? sl_word_risk_of(one->edit_chances[node], one->fault_chances[node])
                                      : one->fault_chances[node],
                                  lesson->answers[node]};
        }
        print_scores(NAMES[kind], outcomes, count);
    }
    putchar('\n');
}

int main(int count, char **arguments) {
    require(count == 4, "usage: fit_risks RECORDINGS REPOSITORY save|folds|models");
    for (int set = 0; set < SL_COUNT(sets); set++)
        load(set, arguments[1], arguments[2]);
    if (strcmp(arguments[3], "save") == 0) {
        write_weights(arguments[2], "review/fault_network.inc", fit((held_out){.fold = -1}, false));
        write_weights(arguments[2], "review/edit_network.inc", fit((held_out){.fold = -1}, true));
        return EXIT_SUCCESS;
    }
    static const char *const MODELS[] = {"t5", "firefox", "lstm"};
    bool by_folds = strcmp(arguments[3], "folds") == 0;
    for (int i = 0; i < (by_folds ? FOLDS : SL_COUNT(MODELS)); i++)
        predict((held_out){i, by_folds ? NULL : MODELS[i]});
    for (int set = 0; set < SL_COUNT(sets); set++)
        report(set);
    return EXIT_SUCCESS;
}
