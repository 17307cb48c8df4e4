#include "neural/checkpoint/remote.h"

#include "base/numbers.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum {
    MAX_REDIRECTS = 8,
    CONNECT_SECONDS = 10,
    STALL_SECONDS = 30,
    HEADER_SIZE = 128,
};

/* The headers of one reply. */
typedef struct {
    char commit[HEADER_SIZE], etag[HEADER_SIZE], linked_etag[HEADER_SIZE], linked_size[HEADER_SIZE];
    char length[HEADER_SIZE], error_code[HEADER_SIZE];
} headers;

typedef struct {
    sl_remote *remote;
    const sl_remote_file *file;
    int descriptor; /* -1: ask for the headers only */
    int64_t held;   /* bytes in the open file */
    bool started, overflowed;
    int disk_fault;
    long code;
    headers headers;
} exchange;

bool sl_is_hex(const char *text, size_t length) {
    return strlen(text) == length && strspn(text, "0123456789abcdef") == length;
}

bool sl_remote_tell(const sl_remote *remote, const char *file, int64_t done, int64_t total) {
    return !remote->progress || remote->progress(remote->user, file, done, total);
}

static const char *host_of(const sl_remote *remote) {
    return remote->repository ? "the hub" : "its server";
}

static size_t on_header(char *line, size_t size, size_t count, void *user) {
    headers *seen = &((exchange *)user)->headers;
    const struct {
        const char *name;
        char *value;
    } wanted[] = {{"x-repo-commit:", seen->commit},      {"etag:", seen->etag},
                  {"x-linked-etag:", seen->linked_etag}, {"x-linked-size:", seen->linked_size},
                  {"content-length:", seen->length},     {"x-error-code:", seen->error_code}};
    char text[HEADER_SIZE];
    snprintf(text, sizeof text, "%.*s", (int)(size * count), line);
    for (int i = 0; i < SL_COUNT(wanted); i++) {
        if (strncasecmp(text, wanted[i].name, strlen(wanted[i].name)) != 0)
            continue;
        const char *value = text + strlen(wanted[i].name);
        value += strspn(value, " \t");
        value += strncmp(value, "W/", 2) == 0 ? 2 : 0;
        value += *value == '"';
        snprintf(wanted[i].value, HEADER_SIZE, "%.*s", (int)strcspn(value, "\"\r\n"), value);
    }
    return size * count;
}

static bool append(exchange *now, const char *bytes, size_t length) {
    while (length > 0) {
        ssize_t written = pwrite(now->descriptor, bytes, length, now->held);
        if (written < 0 && errno == EINTR)
            continue;
        if (written <= 0) {
            now->disk_fault = written < 0 ? errno : ENOSPC;
            return false;
        }
        bytes += written;
        length -= (size_t)written;
        now->held += written;
    }
    return true;
}

static size_t on_body(char *bytes, size_t size, size_t count, void *user) {
    exchange *now = user;
    size_t length = size * count;
    curl_easy_getinfo(now->remote->curl, CURLINFO_RESPONSE_CODE, &now->code);
    if (now->code != 200 && now->code != 206)
        return length;
    if (!now->started && now->code == 200) { /* the server sends the whole file, whatever was asked */
        now->held = 0;
        now->disk_fault = ftruncate(now->descriptor, 0) == 0 ? 0 : errno;
    }
    now->started = true;
    int64_t most = now->file->url ? now->file->most : now->file->size;
    now->overflowed = most >= 0 && now->held + (int64_t)length > most;
    return !now->disk_fault && !now->overflowed && append(now, bytes, length) ? length : 0;
}

static int on_tick(void *user, curl_off_t to_get, curl_off_t got, curl_off_t to_send, curl_off_t sent) {
    (void)to_send, (void)sent;
    const exchange *now = user;
    int64_t size = now->file->size < 0 && to_get > 0 ? now->held + to_get - got : now->file->size;
    int64_t total = now->started ? SL_MAX(size, 0) : 0;
    return !sl_remote_tell(now->remote, now->file->name, total ? now->held : 0, total);
}

static bool same_part(CURLU *a, CURLU *b, CURLUPart part) {
    char *left = NULL, *right = NULL;
    bool same = curl_url_get(a, part, &left, CURLU_DEFAULT_PORT) == CURLUE_OK &&
                curl_url_get(b, part, &right, CURLU_DEFAULT_PORT) == CURLUE_OK && !strcasecmp(left, right);
    curl_free(left);
    curl_free(right);
    return same;
}

static bool is_on_hub(const sl_remote *remote, const char *url) {
    CURLU *hub = curl_url(), *other = curl_url();
    bool same = hub && other && curl_url_set(hub, CURLUPART_URL, remote->endpoint.text, 0) == CURLUE_OK &&
                curl_url_set(other, CURLUPART_URL, url, 0) == CURLUE_OK &&
                same_part(hub, other, CURLUPART_SCHEME) && same_part(hub, other, CURLUPART_HOST) &&
                same_part(hub, other, CURLUPART_PORT);
    curl_url_cleanup(hub);
    curl_url_cleanup(other);
    return same;
}

static long stall_seconds(void) {
    const char *set = getenv("HF_HUB_DOWNLOAD_TIMEOUT");
    long seconds = set ? strtol(set, NULL, 10) : 0;
    return seconds > 0 ? SL_MIN(seconds, 86400) : STALL_SECONDS;
}

static void prepare(CURL *curl, exchange *now) {
    const char *authorities = getenv("SSL_CERT_FILE");
    curl_easy_reset(curl);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "searchlight/" SL_VERSION);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, stall_seconds());
    curl_easy_setopt(curl, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    curl_easy_setopt(curl, CURLOPT_NOBODY, (long)(now->descriptor < 0));
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, now);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, now);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_tick);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, now);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    if (now->held > 0)
        curl_easy_setopt(curl, CURLOPT_RANGE, sl_path_of("%lld-", (long long)now->held).text);
    if (authorities && *authorities)
        curl_easy_setopt(curl, CURLOPT_CAINFO, authorities);
}

static sl_status send_once(exchange *now, const char *url, sl_error *error) {
    const sl_remote *remote = now->remote;
    const char *name = now->file->name;
    if (strncasecmp(url, "https://", 8) != 0 && strncasecmp(url, "http://", 7) != 0)
        return sl_fail(error, SL_IO, "%s, and any address it leads to, must start with http:// or https://",
                       remote->repository ? "HF_ENDPOINT" : "the catalogue's address");
    prepare(remote->curl, now);
    curl_easy_setopt(remote->curl, CURLOPT_URL, url);
    if (*remote->token && is_on_hub(remote, url)) {
        curl_easy_setopt(remote->curl, CURLOPT_HTTPAUTH, (long)CURLAUTH_BEARER);
        curl_easy_setopt(remote->curl, CURLOPT_XOAUTH2_BEARER, remote->token);
    }
    now->headers = (headers){0};
    CURLcode result = curl_easy_perform(remote->curl);
    curl_easy_getinfo(remote->curl, CURLINFO_RESPONSE_CODE, &now->code);
    if (result == CURLE_ABORTED_BY_CALLBACK)
        return sl_fail(error, SL_CANCELLED, "the download was cancelled");
    if (now->disk_fault)
        return sl_fail(error, SL_IO,
                       "cannot write %s to the cache: %s; make room or set HF_HUB_CACHE, and the "
                       "download will resume",
                       name, strerror(now->disk_fault));
    if (result != CURLE_OK && !now->overflowed) /* too many bytes are for the checksum to find */
        return sl_fail(error, SL_UNAVAILABLE, "cannot get %s from %s: %s", name, host_of(remote),
                       curl_easy_strerror(result));
    return SL_OK;
}

static sl_status escape_into(CURLU *address, const char *path, sl_path *url, sl_error *error) {
    char *folder = NULL, *name = curl_easy_escape(NULL, path, 0);
    curl_url_get(address, CURLUPART_URL, &folder, 0);
    for (char *slash = name; slash && (slash = strstr(slash, "%2F"));) {
        *slash = '/';
        memmove(slash + 1, slash + 3, strlen(slash + 3) + 1);
    }
    bool made = folder && name;
    if (made)
        *url = sl_path_of("%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", name);
    curl_free(folder);
    curl_free(name);
    return made ? SL_OK : sl_no_memory(error);
}

sl_status sl_remote_join(const char *origin, const char *base, const char *path, sl_path *url,
                         sl_error *error) {
    CURLU *address = curl_url();
    if (!address)
        return sl_no_memory(error);
    bool valid = curl_url_set(address, CURLUPART_URL, origin, 0) == CURLUE_OK &&
                 curl_url_set(address, CURLUPART_URL, base, 0) == CURLUE_OK;
    sl_status status = valid ? escape_into(address, path, url, error)
                             : sl_fail(error, SL_IO, "\"%.100s\" is not an address to download from", base);
    curl_url_cleanup(address);
    return status;
}

/* The caller frees it. */
static char *url_of(const sl_remote *remote, const sl_remote_file *file, const char *revision) {
    if (file->url)
        return strdup(file->url);
    char *at = curl_easy_escape(remote->curl, revision, 0),
         *name = curl_easy_escape(remote->curl, file->name, 0);
    char *url = NULL;
    if (at && name)
        url = strdup(
            sl_path_of("%s/%s/resolve/%s/%s", remote->endpoint.text, remote->repository, at, name).text);
    curl_free(at);
    curl_free(name);
    return url;
}

/* The hub describes a file in the reply that sends us elsewhere for it, so asking stops there. */
static sl_status send_request(exchange *now, const char *revision, sl_error *error) {
    sl_remote *remote = now->remote;
    if (!remote->curl && !(remote->curl = curl_easy_init()))
        return sl_no_memory(error);
    char *url = url_of(remote, now->file, revision);
    for (int hop = 0; url; hop++) {
        const char *next = NULL;
        sl_status status = send_once(now, url, error);
        free(url);
        curl_easy_getinfo(remote->curl, CURLINFO_REDIRECT_URL, &next);
        if (status != SL_OK || !next || (now->descriptor < 0 && *now->headers.linked_etag))
            return status;
        if (hop == MAX_REDIRECTS)
            return sl_fail(error, SL_IO, "%s redirects %s more than %d times", host_of(remote),
                           now->file->name, MAX_REDIRECTS);
        url = strdup(next);
    }
    return sl_no_memory(error);
}

static sl_status refusal(const exchange *now, const char *revision, sl_error *error) {
    bool on_hub = now->remote->repository;
    const char *code = on_hub ? now->headers.error_code : "";
    if (!strcmp(code, "RevisionNotFound"))
        return sl_fail(error, SL_NOT_FOUND, "the hub has no revision %s of it", revision);
    if (!strcmp(code, "GatedRepo"))
        return sl_fail(error, SL_IO, "it is gated: accept its terms on the hub, and set HF_TOKEN");
    if (!strcmp(code, "RepoNotFound") || (on_hub && now->code == 401))
        return sl_fail(error, SL_NOT_FOUND,
                       "there is no such folder, bundled model or hub model; a private one "
                       "needs a valid HF_TOKEN");
    if (now->code == 429 || now->code >= 500)
        return sl_fail(error, SL_UNAVAILABLE, "cannot get %s: %s answers %ld; try again later",
                       now->file->name, host_of(now->remote), now->code);
    return sl_fail(error, SL_IO, "cannot get %s: %s refuses with status %ld", now->file->name,
                   host_of(now->remote), now->code);
}

sl_status sl_remote_ask(sl_remote *remote, const char *revision, const char *name, sl_remote_file *file,
                        sl_error *error) {
    *file = (sl_remote_file){.name = name};
    exchange now = {.remote = remote, .file = file, .descriptor = -1};
    const headers *seen = &now.headers;
    SL_TRY(send_request(&now, revision, error));
    if (sl_is_hex(seen->commit, 40))
        memcpy(file->commit, seen->commit, 40);
    if (now.code == 404 && (!*seen->error_code || !strcmp(seen->error_code, "EntryNotFound")))
        return SL_OK;
    if (now.code >= 400)
        return refusal(&now, revision, error);
    const char *checksum = *seen->linked_etag ? seen->linked_etag : seen->etag;
    const char *size = *seen->linked_size || now.code != 200 ? seen->linked_size : seen->length;
    if (!*file->commit || !(sl_is_hex(checksum, 40) || sl_is_hex(checksum, 64)))
        return sl_fail(error, SL_IO, "the reply for %s has no valid commit and checksum; check HF_ENDPOINT",
                       name);
    memcpy(file->checksum, checksum, strlen(checksum));
    file->size = *size ? strtoll(size, NULL, 10) : -1;
    file->exists = true;
    return SL_OK;
}

sl_status sl_remote_get(sl_remote *remote, const sl_remote_file *file, int descriptor, sl_error *error) {
    exchange now = {
        .remote = remote, .file = file, .descriptor = descriptor, .held = lseek(descriptor, 0, SEEK_END)};
    if (file->size >= 0 && now.held >= file->size)
        return SL_OK;
    SL_TRY(send_request(&now, file->commit, error));
    if (now.code == 416) /* nothing lies past what is held: the checksum decides */
        return SL_OK;
    if (now.code != 200 && now.code != 206)
        return refusal(&now, file->commit, error);
    if (now.overflowed && file->url)
        return sl_fail(error, SL_BAD_MODEL, "%s is larger than the %lld bytes allowed for it", file->name,
                       (long long)file->most);
    if (now.held < file->size && !now.overflowed)
        return sl_fail(error, SL_UNAVAILABLE, "cannot get %s from the hub: the transfer was cut", file->name);
    sl_remote_tell(remote, file->name, now.held, now.held);
    return SL_OK;
}

void sl_remote_close(sl_remote *remote) {
    curl_easy_cleanup(remote->curl);
    remote->curl = NULL;
}
