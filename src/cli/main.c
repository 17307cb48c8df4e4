#include "base/numbers.h"
#include "base/status.h"
#include "cli/calibrate.h"
#include "cli/commands.h"
#include "cli/flags.h"
#include "cli/read_settings.h"
#include "server/api/reply/terms.h"
#include "server/api/request/tree.h"

#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>

enum {
    EXIT_USAGE = 2
};

static const struct {
    const char *name;
    sl_status (*run)(sl_settings *settings, sl_error *error);
} commands[] = {{"serve", sl_command_serve}, {"pull", sl_command_pull}, {"health", sl_command_health}};

static void print_help(FILE *out) {
    fputs("Searchlight serves translation models, and their attention, over HTTP.\n\n"
          "  searchlight serve [MODEL...] [flags]   serve these models, or the bundled ones\n"
          "  searchlight pull [MODEL...] [flags]    download them, and print their folders\n"
          "  searchlight calibrate MODEL ...        choose the heads that align best (has its own --help)\n"
          "  searchlight health [flags]             exit with 0 if the local daemon is ready\n"
          "  searchlight --version\n\n"
          "A MODEL is a folder, a bundled name, a hub name such as google-t5/t5-small or NAME@REVISION,\n"
          "or one of Firefox's, such as firefox:en-pt.\n"
          "The flag --some-name beats the variable SEARCHLIGHT_SOME_NAME, which beats \"some_name\" in the "
          "file.\n\n",
          out);
    sl_settings_print_help(out);
}

static bool has_argument(int count, char **arguments, const char *name) {
    for (int i = 1; i < count; i++)
        if (!strcmp(arguments[i], name))
            return true;
    return false;
}

static int fail(int exit_status, const sl_error *error) {
    fprintf(stderr, "searchlight: %s\n", sl_in_daemon_terms(error->detail).text);
    return exit_status;
}

static int run_command(int count, char **arguments) {
    sl_error error = {0};
    for (int i = 0; i < SL_COUNT(commands); i++) {
        if (strcmp(arguments[0], commands[i].name) != 0)
            continue;
        sl_settings settings;
        int exit_status = EXIT_SUCCESS;
        if (sl_settings_read(count - 1, arguments + 1, &settings, &error) != SL_OK)
            exit_status = fail(EXIT_USAGE, &error);
        else if (commands[i].run(&settings, &error) != SL_OK)
            exit_status = fail(EXIT_FAILURE, &error);
        sl_arena_free(&settings.arena);
        return exit_status;
    }
    sl_error_set(&error, SL_INVALID, "%s is not a command; use serve, pull, calibrate or health",
                 arguments[0]);
    return fail(EXIT_USAGE, &error);
}

static int run(int count, char **arguments) {
    if (count < 2) {
        print_help(stderr);
        return EXIT_USAGE;
    }
    if (!strcmp(arguments[1], "calibrate"))
        return sl_calibrate_main(count - 1, arguments + 1);
    if (has_argument(count, arguments, "--help") || has_argument(count, arguments, "-h") ||
        !strcmp(arguments[1], "help"))
        print_help(stdout);
    else if (has_argument(count, arguments, "--version"))
        puts("searchlight " SL_VERSION);
    else
        return run_command(count - 1, arguments + 1);
    return EXIT_SUCCESS;
}

int main(int count, char **arguments) {
    sl_tree_setup();
    if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
        return fail(EXIT_FAILURE, &(sl_error){SL_IO, "cannot set up libcurl"});
    int exit_status = run(count, arguments);
    curl_global_cleanup();
    return exit_status;
}
