#include "neural/checkpoint/hub.h"

#include "neural/checkpoint/blob.h"
#include "neural/checkpoint/weights.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-/"

struct sl_hub {
    sl_remote remote;
    const char *revision;
    sl_path root, locks, snapshot;
    char commit[41];
    bool has_weights; /* the snapshot did, before anything was fetched */
    sl_error outage;  /* once set, no more calls are made */
};

/* Empty when there is no such file. */
static void read_word(const char *path, char *word, size_t size) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = descriptor < 0 ? 0 : read(descriptor, word, size - 1);
    word[length > 0 ? length : 0] = '\0';
    word[strcspn(word, " \t\r\n")] = '\0';
    if (descriptor >= 0)
        close(descriptor);
}

static void read_token(sl_remote *remote) {
    const char *token = sl_variable("HF_TOKEN");
    if (!token) {
        read_word(sl_setting_path("HF_TOKEN_PATH", "/token").text, remote->token, sizeof remote->token);
        return;
    }
    token += strspn(token, " \t\r\n");
    snprintf(remote->token, sizeof remote->token, "%.*s", (int)strcspn(token, " \t\r\n"), token);
}

/* A name becomes part of a path and of a URL. */
static bool is_plain(const char *name, const char *characters) {
    size_t length = strlen(name);
    return length > 0 && length <= 200 && strspn(name, characters) == length && !strchr("./", name[0]) &&
           name[length - 1] != '/' && !strstr(name, "..") && !strstr(name, "//") && !strstr(name, "/.");
}

static sl_status place_in_cache(sl_hub *hub, const char *repository, sl_error *error) {
    const char *slash = strchrnul(repository, '/');
    sl_path cache;
    SL_TRY(sl_cache_folder(&cache, error));
    sl_path name = sl_path_of("models--%.*s%s%s", (int)(slash - repository), repository, *slash ? "--" : "",
                              slash + (*slash != '\0'));
    hub->root = sl_path_of("%s/%s", cache.text, name.text);
    hub->locks = sl_path_of("%s/.locks/%s", cache.text, name.text);
    return SL_OK;
}

sl_status sl_hub_open(const char *repository, const char *revision, const sl_load_options *options,
                      sl_hub **hub, sl_error *error) {
    if (!is_plain(repository, NAME_CHARACTERS) || strstr(repository, "--") ||
        strchr(repository, '/') != strrchr(repository, '/') || !is_plain(revision, NAME_CHARACTERS "+"))
        return sl_fail(error, SL_NOT_FOUND,
                       "there is no such folder, and a hub name looks like google-t5/t5-small "
                       "or google-t5/t5-small@REVISION");
    sl_hub *made = calloc(1, sizeof *made);
    if (!made)
        return sl_no_memory(error);
    made->revision = revision;
    made->remote =
        (sl_remote){.repository = repository, .progress = options->progress, .user = options->user};
    made->remote.endpoint =
        sl_path_of("%s", sl_variable("HF_ENDPOINT") ? sl_variable("HF_ENDPOINT") : "https://huggingface.co");
    for (char *end = strchr(made->remote.endpoint.text, '\0');
         end > made->remote.endpoint.text && end[-1] == '/';)
        *--end = '\0';
    if (options->offline)
        sl_error_set(&made->outage, SL_UNAVAILABLE, SL_OFFLINE_CAUSE);
    sl_heed_offline_variable(&made->outage);
    read_token(&made->remote);
    sl_status status = place_in_cache(made, repository, error);
    if (status == SL_OK)
        *hub = made;
    else
        free(made);
    return status;
}

void sl_hub_close(sl_hub *hub) {
    if (hub)
        sl_remote_close(&hub->remote);
    free(hub);
}

const char *sl_hub_commit(const sl_hub *hub) {
    return hub->commit;
}

const char *sl_hub_folder(const sl_hub *hub) {
    return hub->snapshot.text;
}

static sl_status ask(sl_hub *hub, const char *revision, const char *name, sl_remote_file *file,
                     sl_error *error) {
    if (hub->outage.status == SL_OK) {
        sl_status status = sl_remote_ask(&hub->remote, revision, name, file, error);
        if (status != SL_UNAVAILABLE)
            return status;
        hub->outage = *error;
    }
    return sl_fail(error, SL_UNAVAILABLE, "%s is not in the cache; %s", name, hub->outage.detail);
}

static sl_path reference_path(const sl_hub *hub) {
    return sl_path_of("%s/refs/%s", hub->root.text, hub->revision);
}

sl_status sl_hub_resolve(sl_hub *hub, bool update, sl_error *error) {
    bool pinned = sl_is_hex(hub->revision, 40);
    if (pinned)
        memcpy(hub->commit, hub->revision, 40);
    else
        read_word(reference_path(hub).text, hub->commit, sizeof hub->commit);
    bool known = sl_is_hex(hub->commit, 40);
    if (!known || (update && !pinned)) {
        sl_remote_file file = {0};
        sl_status status = ask(hub, hub->revision, "config.json", &file, error);
        if (status != SL_OK && !(status == SL_UNAVAILABLE && known))
            return status;
        if (status == SL_OK && !file.exists)
            return sl_fail(error, SL_NOT_FOUND,
                           "there is no such folder or bundled model, and the hub has no "
                           "config.json under this name");
        if (status == SL_OK)
            memcpy(hub->commit, file.commit, sizeof hub->commit);
    }
    hub->snapshot = sl_path_of("%s/snapshots/%s", hub->root.text, hub->commit);
    hub->has_weights = sl_weights_file_in(hub->snapshot.text) != NULL;
    return SL_OK;
}

sl_status sl_hub_remember(const sl_hub *hub, sl_error *error) {
    sl_path path = reference_path(hub);
    char held[sizeof hub->commit];
    read_word(path.text, held, sizeof held);
    if (!strcmp(held, hub->commit) || !strcmp(hub->revision, hub->commit))
        return SL_OK;
    return sl_cache_write(path.text, hub->root.text, hub->commit, error);
}

static sl_status drop_if_damaged(sl_hub *hub, const char *name, bool *dropped, sl_error *error) {
    sl_path link = sl_path_of("%s/%s", hub->snapshot.text, name);
    char target[128] = "";
    const char *checksum = target + strlen("../../blobs/");
    if (readlink(link.text, target, sizeof target - 1) < 0 ||
        !(sl_is_hex(checksum, 40) || sl_is_hex(checksum, 64)))
        return SL_OK;
    sl_path path = sl_path_of("%s/blobs/%s", hub->root.text, checksum);
    sl_model_file blob = {name, open(path.text, O_RDONLY | O_CLOEXEC), 0};
    if (blob.descriptor < 0)
        return SL_OK;
    blob.size = lseek(blob.descriptor, 0, SEEK_END);
    sl_status status = sl_blob_verify(&hub->remote, &blob, checksum, error);
    close(blob.descriptor);
    if (status != SL_BAD_MODEL)
        return status;
    /* The file is removed only when it can be had again. */
    sl_remote_file file;
    status = ask(hub, hub->commit, name, &file, error);
    if (status == SL_UNAVAILABLE)
        return sl_fail(error, SL_BAD_MODEL, "the cached %s is damaged; %s", name, hub->outage.detail);
    SL_TRY(status);
    *dropped = true;
    return unlink(path.text) == 0 || errno == ENOENT ? SL_OK : sl_cannot_write(path.text, error);
}

sl_status sl_hub_drop_damaged(sl_hub *hub, bool *dropped, sl_error *error) {
    DIR *folder = opendir(hub->snapshot.text);
    if (!folder)
        return SL_OK;
    sl_status status = SL_OK;
    for (const struct dirent *entry; status == SL_OK && (entry = readdir(folder));)
        status = drop_if_damaged(hub, entry->d_name, dropped, error);
    closedir(folder);
    hub->has_weights &= !*dropped;
    return status;
}

static sl_status install(const void *checksum, const sl_remote *remote, const sl_model_file *arrived,
                         const char *arrived_path, const char *path, sl_error *error) {
    SL_TRY(sl_blob_verify(remote, arrived, checksum, error));
    return sl_blob_keep(arrived->descriptor, arrived_path, path, error);
}

static sl_status store(sl_hub *hub, const sl_remote_file *file, sl_error *error) {
    sl_path link = sl_path_of("%s/%s", hub->snapshot.text, file->name);
    sl_blob blob = {sl_path_of("%s/blobs/%s", hub->root.text, file->checksum),
                    sl_path_of("%s/%s.lock", hub->locks.text, file->checksum), install, file->checksum};
    SL_TRY(sl_blob_download(&hub->remote, file, &blob, error));
    SL_TRY(sl_make_parents(link.text, error));
    if (access(link.text, F_OK) != 0)
        unlink(link.text); /* one that leads nowhere */
    if (symlink(sl_path_of("../../blobs/%s", file->checksum).text, link.text) != 0 && errno != EEXIST)
        return sl_cannot_write(link.text, error);
    return SL_OK;
}

/* The mark only saves a call, so a cache that cannot be written to is no failure. */
static void mark_absent(const char *path) {
    sl_error ignored;
    int descriptor =
        sl_make_parents(path, &ignored) == SL_OK ? open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666) : -1;
    if (descriptor >= 0)
        close(descriptor);
}

/* Its link is there, so the repository has it, but its blob is gone. */
static bool is_lost(const sl_hub *hub, const char *file) {
    struct stat facts;
    return lstat(sl_path_of("%s/%s", hub->snapshot.text, file).text, &facts) == 0;
}

sl_status sl_hub_fetch(sl_hub *hub, const char *file, sl_need need, sl_error *error) {
    sl_path mark = sl_path_of("%s/.no_exist/%s/%s", hub->root.text, hub->commit, file);
    if (sl_folder_has(hub->snapshot.text, file) ||
        (need == SL_IF_DOWNLOADING && hub->has_weights && !is_lost(hub, file)) ||
        (need != SL_NEEDED && access(mark.text, F_OK) == 0))
        return SL_OK;
    sl_remote_file remote = {0};
    sl_status status = ask(hub, hub->commit, file, &remote, error);
    if (status == SL_UNAVAILABLE && need != SL_NEEDED && hub->has_weights && !is_lost(hub, file))
        return SL_OK; /* a whole snapshot that another tool made has no marks */
    SL_TRY(status);
    if (remote.exists)
        return store(hub, &remote, error);
    if (need == SL_NEEDED)
        return sl_fail(error, SL_BAD_MODEL, "%s is missing from its repository on the hub", file);
    mark_absent(mark.text);
    return SL_OK;
}
