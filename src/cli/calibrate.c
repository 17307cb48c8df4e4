#include "cli/calibrate.h"

#include "base/numbers.h"
#include "base/status.h"
#include "calibrate/sample.h"
#include "cli/progress.h"
#include "cli/read_settings.h"
#include "cli/settings.h"
#include "server/api/reply/terms.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    EXIT_USAGE = 2,
    FOLDS = 3,
    FEWEST_FOR_FOLDS = 4 * FOLDS
};

static const char HELP[] =
    "Chooses the attention heads that align a model's words best and, given gold links, fits a network that\n"
    "links the words. It saves them where the daemon looks.\n\n"
    "  searchlight calibrate MODEL --text FILE [--gold FILE] [flags] [--text FILE ...]...\n\n"
    "  --text FILE          one `source ||| target` or `source<TAB>target` on each line; without gold,\n"
    "                       a line may be a sentence alone, which the model translates\n"
    "  --gold FILE          each pair's links, such as `1-1 2-3 3p2` (p: possible), over words split on "
    "spaces\n"
    "  --gold-base 0|1      what the links count from (default: as they show)\n"
    "  --source-lang CODE   the direction, where the model has several\n"
    "  --target-lang CODE\n"
    "  --output FILE        where to save the profile (default: in the profile folder)\n\n"
    "Give --text once for each language; the four flags after it apply to the --text before them, or to the\n"
    "first. --profile-dir, --data-dir, --config, --threads and --precision are as for `searchlight serve`.\n";

typedef struct {
    sl_settings settings;
    sl_corpus *corpora;
    int corpus_count;
    const char *output;
    sl_model *model;
    sl_arena arena;
    sl_error error;
} calibration;

static bool is_flag(const char *argument, const char *name) {
    return strcspn(argument, "=") == strlen(name) && strncmp(argument, name, strlen(name)) == 0;
}

/* Where a flag's value goes; NULL for one that the settings read. */
static const char **destination(calibration *c, const char *flag) {
    c->corpus_count += is_flag(flag, "--text") && c->corpora[c->corpus_count - 1].text_path;
    sl_corpus *corpus = &c->corpora[c->corpus_count - 1];
    const struct {
        const char *name, **value;
    } flags[] = {{"--text", &corpus->text_path},          {"--gold", &corpus->gold_path},
                 {"--gold-base", &corpus->gold_base},     {"--source-lang", &corpus->source_lang},
                 {"--target-lang", &corpus->target_lang}, {"--output", &c->output}};
    for (int i = 0; i < SL_COUNT(flags); i++)
        if (is_flag(flag, flags[i].name))
            return flags[i].value;
    return NULL;
}

static sl_status check_arguments(calibration *c) {
    if (c->settings.models.count != 1 || !c->corpora->text_path)
        return sl_fail(
            &c->error, SL_INVALID,
            "name one model and a file of sentences, as in: searchlight calibrate MODEL --text FILE");
    for (const sl_corpus *corpus = c->corpora; corpus < c->corpora + c->corpus_count; corpus++) {
        if (!corpus->gold_path != !c->corpora->gold_path)
            return sl_fail(&c->error, SL_INVALID, "give --gold after every --text, or after none");
        if (corpus->gold_base && strcmp(corpus->gold_base, "0") != 0 && strcmp(corpus->gold_base, "1") != 0)
            return sl_fail(&c->error, SL_INVALID, "--gold-base must be 0 or 1");
    }
    if (!c->output && !c->settings.profile_dir)
        return sl_fail(&c->error, SL_INVALID,
                       "there is no home folder to save in; give --profile-dir or --output");
    return SL_OK;
}

static sl_status read_arguments(calibration *c, int count, char **arguments) {
    char **others = SL_NEW(&c->arena, char *, count);
    if (!others || !(c->corpora = SL_NEW(&c->arena, sl_corpus, count)))
        return sl_no_memory(&c->error);
    c->corpus_count = 1;
    int other_count = 0;
    for (int i = 1; i < count; i++) {
        const char *flag = arguments[i], *equals = strchr(flag, '='), **value = destination(c, flag);
        if (!value)
            others[other_count++] = arguments[i];
        else if (*value)
            return sl_fail(&c->error, SL_INVALID, "%s is given twice%s", flag,
                           value == &c->output ? "; give it once"
                                               : " for one --text; put each after its own");
        else if (!equals && (i + 1 == count || strncmp(arguments[i + 1], "--", 2) == 0))
            return sl_fail(&c->error, SL_INVALID, "%s needs a value", flag);
        else
            *value = equals ? equals + 1 : arguments[++i];
    }
    SL_TRY(sl_settings_read(other_count, others, &c->settings, &c->error));
    return check_arguments(c);
}

static bool show_progress(void *bar, const char *file, int64_t done, int64_t total) {
    sl_progress_show(bar, file, done, total);
    return true;
}

static sl_status load_model(calibration *c) {
    sl_progress_bar bar = {0};
    sl_load_options options = sl_settings_load_options(&c->settings);
    options.progress = show_progress;
    options.user = &bar;
    sl_status status = sl_model_load(c->settings.models.items[0], &options, &c->model, &c->error);
    sl_progress_close(&bar);
    if (status == SL_OK && !c->model->info.has_attention)
        return sl_fail(&c->error, SL_INVALID, "%s has no attention, so there is nothing to calibrate",
                       c->model->info.id);
    return status;
}

static sl_status settle_output(calibration *c) {
    if (c->output)
        return SL_OK;
    char *path = sl_arena_printf(&c->arena, "%s/%.16s.json", c->settings.profile_dir, c->model->fingerprint);
    if (!path)
        return sl_no_memory(&c->error);
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (mkdir(path, 0777) != 0 && errno != EEXIST)
            return sl_fail(&c->error, SL_IO, "cannot make the folder %s: %s; choose another --profile-dir",
                           path, strerror(errno));
    }
    c->output = path;
    return SL_OK;
}

/* Each pair is measured with a profile that was fitted without it. */
static sl_status cross_validate(calibration *c, sl_sample all, sl_link_tally *tallies) {
    sl_sample parts[2] = {{SL_NEW(&c->arena, sl_example *, all.count), 0, all.sets},
                          {SL_NEW(&c->arena, sl_example *, all.count), 0, all.sets}};
    if (!parts[0].examples || !parts[1].examples)
        return sl_no_memory(&c->error);
    for (int fold = 0; fold < FOLDS; fold++) {
        parts[0].count = parts[1].count = 0;
        for (int i = 0; i < all.count; i++) {
            sl_sample *part = &parts[i % FOLDS == fold];
            part->examples[part->count++] = all.examples[i];
        }
        sl_profile profile;
        SL_TRY(sl_fit_profile(c->model, parts[0], &c->arena, &profile, &c->error));
        SL_TRY(sl_fit_measure(c->model, parts[1], &profile, tallies, &c->error));
    }
    return SL_OK;
}

static sl_status print_error_rates(calibration *c, sl_sample sample, const sl_profile *profile) {
    sl_link_tally *before = SL_NEW(&c->arena, sl_link_tally, 3 * sample.sets);
    if (!before)
        return sl_no_memory(&c->error);
    sl_link_tally *fitted = before + sample.sets, *held_out = fitted + sample.sets;
    sl_profile fallback;
    SL_TRY(sl_profile_default(c->model, &c->arena, &fallback, &c->error));
    SL_TRY(sl_fit_measure(c->model, sample, &fallback, before, &c->error));
    SL_TRY(sl_fit_measure(c->model, sample, profile, fitted, &c->error));
    if (sample.count >= FEWEST_FOR_FOLDS)
        SL_TRY(cross_validate(c, sample, held_out));
    for (int set = 0; set < sample.sets; set++) {
        printf("%s: alignment error rate %.1f%% with the default heads, %.1f%% fitted",
               c->corpora[set].text_path, 100 * sl_error_rate(before[set]), 100 * sl_error_rate(fitted[set]));
        if (sample.count >= FEWEST_FOR_FOLDS)
            printf(", %.1f%% cross-validated\n", 100 * sl_error_rate(held_out[set]));
        else
            puts("; too few pairs to cross-validate");
    }
    return SL_OK;
}

static sl_status calibrate(calibration *c) {
    for (int i = 0; i < c->corpus_count; i++)
        SL_TRY(sl_corpus_read(&c->corpora[i], &c->arena, &c->error));
    SL_TRY(load_model(c));
    SL_TRY(settle_output(c));
    sl_sample sample;
    sl_profile profile;
    SL_TRY(sl_sample_collect(c->model, (int)c->settings.server.threads, c->corpora, c->corpus_count,
                             &c->arena, &sample, &c->error));
    SL_TRY(sl_fit_profile(c->model, sample, &c->arena, &profile, &c->error));
    if (c->corpora->gold_path)
        SL_TRY(print_error_rates(c, sample, &profile));
    SL_TRY(sl_profile_save(c->model, &profile, c->output, &c->error));
    printf("Saved %d heads%s, fitted to %d sentence%s, in %s\n", profile.method.head_count,
           c->corpora->gold_path ? " and a link network" : "", sample.count, sample.count == 1 ? "" : "s",
           c->output);
    return SL_OK;
}

int sl_calibrate_main(int argc, char **argv) {
    for (int i = 1; i < argc; i++)
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0)
            return fputs(HELP, stdout) < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
    calibration c = {0};
    int exit_status = read_arguments(&c, argc, argv) != SL_OK ? EXIT_USAGE
                      : calibrate(&c) != SL_OK                ? EXIT_FAILURE
                                                              : EXIT_SUCCESS;
    if (exit_status != EXIT_SUCCESS)
        fprintf(stderr, "searchlight: %s\n", sl_in_daemon_terms(c.error.detail).text);
    sl_model_free(c.model);
    sl_arena_free(&c.settings.arena);
    sl_arena_free(&c.arena);
    return exit_status;
}
