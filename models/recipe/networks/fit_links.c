/* Fits the default link network and the shipped profiles' networks, or measures them on pairs that they did
 * not see. A measurement leaves its pairs out of both stages, whichever model or mix they were read with. */
#include "recording.h"

#include "base/numbers.h"
#include "calibrate/lesson.h"
#include "translate/align/candidates.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    FOLDS = 3,
    PROFILE = -1, /* in place of a layer: the heads of the shipped profile */
    GUIDED = -2,  /* the first head of the last layer */
};

typedef struct {
    const char *recording, *language;
    int layer;
    bool disguised;    /* as a script without spaces */
    int share;         /* the default network reads one pair in so many; 0: none */
    int repeats;       /* in the fit of a profile; 0: it is not in one */
    double error_rate; /* see sl_link_lesson_create */
} plan;

/* Poor layers and many kinds of model teach the default network to do without a good mix. The model-labelled
 * sets have fewer links than published gold of their kind, so they are given its error rate. */
static const plan PLANS[] = {
    {"t5-hansards", "fr", PROFILE, false, 0, 2, 0.04}, {"t5-stories", "fr", PROFILE, false, 4, 1, 0.04},
    {"t5-romanian", "ro", PROFILE, false, 1, 3, 0.15}, {"t5-german-news", "de", PROFILE, false, 1, 3, 0.15},
    {"t5-german", "de", PROFILE, false, 0, 1, 0.15},   {"t5-hansards", "fr", 1, false, 1, 0, 0.1},
    {"t5-stories", "fr", 1, false, 4, 0, 0.1},         {"t5-romanian", "ro", 1, false, 1, 0, 0.2},
    {"t5-german-news", "de", 1, false, 1, 0, 0.2},     {"t5-romanian", "ro", 2, false, 1, 0, 0.2},
    {"t5-german-news", "de", 2, false, 1, 0, 0.2},     {"t5-romanian", "ro", 1, true, 1, 0, 0.2},
    {"t5-german-news", "de", 1, true, 1, 0, 0.2},      {"lstm-hansards", "fr", GUIDED, false, 1, 1, 0.12},
    {"firefox-into", "pt", GUIDED, false, 1, 0, 0.2},  {"firefox-out-of", "pt", GUIDED, false, 1, 0, 0.2},
    {"firefox-into", "pt", GUIDED, true, 1, 0, 0.2},   {"firefox-out-of", "pt", GUIDED, true, 1, 0, 0.2},
};
static const struct {
    const char *prefix, *file;
} PROFILES[] = {{"t5-", "t5-small"}, {"lstm-", "lstm-en-fr"}};

typedef struct {
    plan plan;
    recording pairs;
    sl_link_lesson *general, *own; /* for the default network, and for a profile's */
    sl_link_tally by_default, by_profile;
} set;

static sl_arena arena;
static set sets[SL_COUNT(PLANS)];
static const char *root;

static bool is_of(const set *given, int profile) {
    const char *prefix = PROFILES[profile].prefix;
    return given->plan.repeats && strncmp(given->plan.recording, prefix, strlen(prefix)) == 0;
}

/* No word is spelled like its translation, and some tokens cover two words, as in Chinese. */
static void disguise(sl_example *example, int seed) {
    sl_spelled sides[] = {example->grid.source.spelled, example->grid.target.spelled};
    sl_spelled *side = &sides[seed % 2];
    char *text = sl_arena_copy(&arena, side->text.bytes, side->text.length);
    require(text, "memory");
    for (char *letter = text; *letter; letter++)
        if ((*letter | ' ') >= 'a' && (*letter | ' ') <= 'z')
            *letter = (char)('a' + ((*letter | ' ') - 'a' + 13) % 26);
    side->text.bytes = text;
    sl_span *spans = (sl_span *)side->spans;
    for (int token = seed % 7; token + 1 < side->count; token += 7)
        if (spans[token].start >= 0 && spans[token + 1].start >= 0)
            spans[token] = spans[token + 1] = (sl_span){spans[token].start, spans[token + 1].end};
    sl_error error;
    require(sl_example_create(sides[0], sides[1], example->observed, example->gold, &arena, example,
                              &error) == SL_OK,
            error.detail);
}

static sl_link_lesson *make_lessons(const set *given, int heads) {
    const recording *pairs = &given->pairs;
    int layer = given->plan.layer;
    sl_alignment_method method = layer == PROFILE
                                     ? shipped_profile(root, PROFILES[0].file, pairs, &arena, NULL).method
                                 : layer == GUIDED ? layer_heads(pairs->layers - 1, 1, false, &arena)
                                                   : layer_heads(layer, pairs->heads, true, &arena);
    sl_link_lesson *lessons = SL_NEW(&arena, sl_link_lesson, pairs->count);
    require(lessons, "memory");
    for (int i = 0; i < pairs->count; i++) {
        sl_example *example = &pairs->examples[i];
        sl_grid_pool(&example->grid, mix_tokens(example, pairs, &method, &arena),
                     example->evidence.attention);
        sl_evidence_update(&example->evidence);
        require(
            sl_link_lesson_create(sl_link_shape(heads), example, given->plan.error_rate, &arena, &lessons[i]),
            "memory");
    }
    return lessons;
}

static void load(set *made, plan given, const char *folder) {
    *made = (set){given, read_recording(folder, given.recording, &arena), NULL, NULL, {0}, {0}};
    for (int i = 0; given.disguised && i < made->pairs.count; i++)
        disguise(&made->pairs.examples[i], i);
    made->general = make_lessons(made, 0);
    if (given.repeats)
        made->own = make_lessons(made, made->pairs.layers * made->pairs.heads);
}

/* A fold, a language, or nothing. */
typedef struct {
    int fold;
    const char *language;
} held_out;

static bool is_held_out(held_out held, const set *given, int pair) {
    return held.language ? strcmp(held.language, given->plan.language) == 0 : pair % FOLDS == held.fold;
}

static sl_network fit_default(held_out held) {
    lesson_list lessons = {0};
    for (const set *given = sets; given < sets + SL_COUNT(sets); given++)
        for (int i = 0; given->plan.share && i < given->pairs.count; i++)
            if (!is_held_out(held, given, i) && (i + (given - sets)) % given->plan.share == 0)
                list_lesson(&lessons, &given->general[i].lesson, &arena);
    sl_schedule schedule = {.passes = 8, .rate = 0.02f, .decay = 0.1f, .direct_dropout = 0.15f, .seed = 1};
    return train_afresh(sl_link_shape(0), &lessons, schedule, &arena);
}

static sl_network fit_profile(sl_network general, int profile, held_out held) {
    lesson_list lessons = {0};
    sl_network fitted = {0};
    for (const set *given = sets; given < sets + SL_COUNT(sets); given++)
        for (int i = 0; is_of(given, profile) && i < given->pairs.count * given->plan.repeats; i++) {
            fitted.shape = sl_link_shape(given->pairs.layers * given->pairs.heads);
            if (!is_held_out(held, given, i / given->plan.repeats))
                list_lesson(&lessons, &given->own[i / given->plan.repeats].lesson, &arena);
        }
    require(!lessons.count ||
                sl_link_network_fit(general, fitted.shape, lessons.items, lessons.count, &arena, &fitted),
            "memory");
    return fitted;
}

static void tally(const set *given, const sl_link_lesson *lessons, sl_network network, held_out held,
                  sl_link_tally *sum) {
    for (int i = 0; network.weights && i < given->pairs.count; i++)
        if (is_held_out(held, given, i)) {
            require(sl_link_lesson_answer(&lessons[i], &network), "memory");
            sl_example_tally(lessons[i].example, sum);
        }
}

static void measure(held_out held) {
    sl_network general = fit_default(held);
    for (set *given = sets; given < sets + SL_COUNT(sets); given++)
        tally(given, given->general, general, held, &given->by_default);
    for (int profile = 0; profile < SL_COUNT(PROFILES); profile++) {
        sl_network fitted = fit_profile(general, profile, held);
        for (set *given = sets; given < sets + SL_COUNT(sets); given++)
            if (is_of(given, profile))
                tally(given, given->own, fitted, held, &given->by_profile);
    }
}

static void report(void) {
    for (const set *given = sets; given < sets + SL_COUNT(sets); given++) {
        int layer = given->plan.layer;
        printf("%-15s %-9s ", given->plan.recording, given->plan.disguised ? "disguised" : "");
        printf(layer == PROFILE  ? "profile's heads"
               : layer == GUIDED ? "guided head    "
                                 : "layer %d        ",
               layer);
        printf("  default network %4.1f", 100 * sl_error_rate(given->by_default));
        printf(given->by_profile.total ? "  fitted %4.1f\n" : "\n", 100 * sl_error_rate(given->by_profile));
    }
}

/* A profile keeps its heads, which `searchlight calibrate` chose. */
static void save(void) {
    held_out nothing = {.fold = -1};
    sl_network general = fit_default(nothing);
    write_weights(root, "align/default_network.inc", general);
    for (int i = 0; i < SL_COUNT(PROFILES); i++) {
        const set *first = sets;
        while (!is_of(first, i))
            first++;
        const sl_model *model;
        sl_profile profile = shipped_profile(root, PROFILES[i].file, &first->pairs, &arena, &model);
        profile.network = fit_profile(general, i, nothing);
        sl_error error;
        require(sl_profile_save(model, &profile, profile_path(root, PROFILES[i].file, &arena), &error) ==
                    SL_OK,
                error.detail);
    }
}

int main(int count, char **arguments) {
    require(count == 4, "usage: fit_links RECORDINGS REPOSITORY save|folds|languages");
    root = arguments[2];
    for (int i = 0; i < SL_COUNT(sets); i++)
        load(&sets[i], PLANS[i], arguments[1]);
    if (strcmp(arguments[3], "save") == 0) {
        save();
        return EXIT_SUCCESS;
    }
    static const char *const LANGUAGES[] = {"fr", "ro", "de", "pt"};
    bool by_folds = strcmp(arguments[3], "folds") == 0;
    for (int i = 0; i < (by_folds ? FOLDS : SL_COUNT(LANGUAGES)); i++)
        measure((held_out){i, by_folds ? NULL : LANGUAGES[i]});
    report();
    return EXIT_SUCCESS;
}
