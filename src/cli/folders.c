#include "cli/folders.h"

#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char *joined(const char *folder, const char *rest) {
    char path[PATH_MAX];
    return snprintf(path, sizeof path, "%s/%s", folder, rest) < (int)sizeof path ? strdup(path) : NULL;
}

char *sl_default_data_dir(void) {
    char program[PATH_MAX], link[PATH_MAX];
    if (!realpath("/proc/self/exe", program))
        return NULL;
    char *folder = dirname(program);
    /* The build puts this link to the source tree's models/ beside the program. */
    snprintf(link, sizeof link, "%s/bundled-models", folder);
    return access(link, F_OK) == 0 ? strdup(link) : joined(dirname(folder), "share/searchlight/models");
}

char *sl_default_profile_dir(void) {
    const char *data = getenv("XDG_DATA_HOME"), *home = getenv("HOME");
    if (data && *data == '/')
        return joined(data, "searchlight/profiles");
    return home && *home ? joined(home, ".local/share/searchlight/profiles") : NULL;
}
