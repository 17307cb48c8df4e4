/* Fails each allocation in turn: while a toy model loads, and while a server starts, answers one request
 * over loopback and stops. The outcome must be "out of memory" or the right one, with nothing leaked.
 * It does without libcheck, whose own allocations would be wrapped too. */
#include "allocator.h"
#include "base/numbers.h"
#include "server/api/request/tree.h"
#include "server/http/server.h"
#include "text/languages/lexicon/cache.h"

#include <curl/curl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

typedef struct {
    const char *model, *path, *body, *accept;
} call;

#define CAR "\"text\": \"The red car is here.\", \"target_lang\": \"fr\""
#define TENSORS                                                                                              \
    "\"include\": [\"scores\", \"weights\", \"entropy\", \"query\", \"context\", \"contributions\", "        \
    "\"decoder_weights\", \"candidates\", \"keys\", \"values\", \"encoder_weights\", \"encoder_states\"]"

static const char *const models[] = {"toy-t5", "toy-marian", "recurrent-additive", "smallest-firefox"};

static const call calls[] = {
    {"toy-t5", "/v1/translate", "{" CAR "}", NULL},
    {"toy-marian", "/v1/translate", "{\"text\": [\"Hello. Thank you!\", \"\"], \"n_best\": 2}", NULL},
    {"toy-marian", "/v1/translate", "{\"text\": \"Hello. Thank you!\", \"stream\": true}", NULL},
    {"toy-t5", "/v1/translate",
     "{\"text\": \"The cow sees \\u201cAcme\\u201d \\u732b {n} https://a.example/b.\", \"keep\": [\"Acme\"], "
     "\"target_lang\": \"fr\", \"offsets\": \"utf16\"}",
     NULL},
    {"toy-marian", "/v1/translate",
     "{\"text\": \"<p>The <b>red</b> car &amp; a cow.</p>\", \"format\": \"html\"}", NULL},
    {"toy-marian", "/v1/translate",
     "{\"text\": \"---\\ntitle: A cow\\n---\\nA|B\\n-|-\\n\\nThe [red](/u) `car`[^1] <b>a</b>\", \"format\": "
     "\"markdown\"}",
     NULL},
    {"toy-marian", "/v1/translate",
     "{\"text\": \"<!DOCTYPE r []><r>A <g>co</g><g>ws</g> &e;</r>\", \"format\": \"xml\"}", NULL},
    {"toy-marian", "/v1/translate",
     "{\"text\": \"A ca_r {n, plural, other {# '{'}}\", \"format\": \"message\"}", NULL},
    {"toy-marian", "/v1/translate", "{\"text\": \"A **hou-\\nse**\\\\Nis $x$\", \"split\": \"paragraphs\"}",
     NULL},
    {"toy-t5", "/v1/translate", "{" CAR "}", "image/svg+xml"},
    {"recurrent-additive", "/v1/translate", "{" CAR ", \"max_tokens\": 6}", NULL},
    {"toy-t5", "/v1/align", "{" CAR ", \"target\": \"La voiture rouge est ici.\"}", NULL},
    {"toy-marian", "/v1/align",
     "{" CAR ", \"target\": \"La voiture.\", \"spans\": [[4, 7]], \"review\": true}", NULL},
    {"toy-marian", "/v1/translate", "{\"text\": \"A cow. \u732b\", \"spans\": [[2, 8]], \"review\": true}",
     NULL},
    {"toy-t5", "/v1/attention", "{" CAR ", " TENSORS ", \"edits\": [{\"mask\": [1]}, {\"temperature\": 2}]}",
     NULL},
    {"toy-marian", "/v1/attention", "{" CAR ", \"prefix\": \"La\", \"stream\": true}", NULL},
    {"toy-marian", "/v1/context", "{" CAR ", " TENSORS "}", "application/x-safetensors"},
    {"recurrent-additive", "/v1/context", "{" CAR ", \"max_tokens\": 6}", NULL},
    {"toy-firefox-fr-en", "/v1/context", "{\"text\": \"La souris dort.\", \"beam_size\": 2}", NULL},
    {"toy-t5", "/v1/align",
     "{\"text\": \"{n} at 8 pm, $5, 9 ft, 72\", \"target\": \"8 h, 5 euros, 9 m, trente\", "
     "\"target_lang\": \"fr\", \"review\": true}",
     NULL},
    {"toy-marian", "/v1/translate",
     "{\"text\": \"The cow sees 12 cars.\", \"keep\": [\"sees\"], \"glossary\": {\"cow\": \"souris\"}}",
     NULL},
    {"toy-t5", "/v1/attention",
     "{" CAR
     ", \"max_tokens\": 3, \"include\": [\"encoder_hidden\", \"lens\"], \"edits\": [{\"occlude\": [1]}, "
     "{\"state\": \"decoder\", \"from\": {\"text\": \"A cow.\"}}, {\"steps\": [9], \"ablate\": true}]}",
     NULL},
    {"toy-t5", "/v1/translate", "{" CAR ", \"max_tokens\": 3, \"n_best\": 2, \"sample\": {\"seed\": 1}}",
     NULL},
    {"toy-firefox-fr-en", "/v1/explain", "{\"text\": \"La souris.\"}", "image/svg+xml"},
    {"toy-marian", "/v1/explain",
     "{\"source_ids\": [[5, 0]], \"target_ids\": [[6]], \"method\": \"rollout\"}",
     "application/x-safetensors"},
    {"toy-marian", "/v1/explain",
     "{\"text\": \"cow\", \"target\": \"La\", \"contrast\": \"vache\", \"method\": \"occlusion\"}", NULL},
    {"recurrent-additive", "/v1/heads", "{\"text\": [\"cow\", \"7\"], \"max_tokens\": 2}", NULL},
    {"toy-firefox-fr-en toy-t5", "/v1/translate",
     "{\"text\": [\"La souris dort.\", \"Die Maus\"], \"target_lang\": \"de\", \"review\": true, "
     "\"n_best\": 2, \"spans\": [[[3, 9]], [[0, 3]]], \"glossary\": {\"souris\": \"mouse\"}}",
     NULL},
    {"toy-marian toy-firefox-fr-en", "/v1/align", "{" CAR ", \"target\": \"La voiture.\"}", NULL},
    {"toy-t5", "/v1/tokenize", "{" CAR "}", NULL},
    {"toy-t5", "/v1/attend", "{\"query\": [1], \"keys\": [[2], [3]], \"key_projection\": [[2]]}", NULL},
    {"toy-marian", "/translate?source=auto", "q=The+red+car+is+here.%0D%0A&target=fr&alternatives=1", NULL},
    {"toy-marian", "/detect", "{\"q\": \"Voil\\u00e0 le caf\\u00e9\"}", NULL},
    {"toy-t5", "/languages", NULL, NULL},
    {"toy-t5", "/v1/models", NULL, NULL},
    {"toy-t5", "/metrics", NULL, NULL},
};

typedef struct {
    long status; /* 0: the connection closed before the reply had ended */
    size_t length;
    char body[1 << 20];
} reply;

static const char *subject;
static long nth, failures;
static bool tries_all; /* or only those from a new call stack, of which a later call may have none */

static void require(bool holds, const char *message) {
    if (holds)
        return;
    printf("FAILED: %s, allocation %ld: %.600s\n", subject, nth, message);
    fflush(stdout);
    _exit(EXIT_FAILURE);
}

static sl_status load(const char *name, sl_model **model, sl_error *error) {
    char folder[4096];
    snprintf(folder, sizeof folder, SL_FIXTURES "/%s", name);
    return sl_model_load(folder, NULL, model, error);
}

static void fail_loading(const char *name) {
    subject = name;
    for (nth = 1;; nth++) {
        sl_model *model = NULL;
        sl_engine *engine = NULL;
        sl_error error = {0};
        sl_engine_options options = {.threads = 2,
                                     .profile_folders = (const char *[]){SL_MODELS "/profiles"},
                                     .profile_folder_count = 1};
        sl_allocator_arm(nth);
        sl_status status = load(name, &model, &error);
        if (status == SL_OK)
            status = sl_engine_create(&model, 1, &options, &engine, &error);
        bool failed = sl_allocator_disarm();
        require(status == (failed ? SL_NO_MEMORY : SL_OK), status ? error.detail : "it went unnoticed");
        if (engine)
            sl_engine_free(engine);
        sl_model_free(model);
        require(sl_allocator_live() == 0, "memory leaked");
        if (!failed)
            break;
    }
    require(nth > 20 || !tries_all, "the allocator is not wrapped");
    failures += nth - 1;
    printf("%s: %ld allocations\n", name, nth - 1);
}

static void fail_gathering(const char *language) {
    subject = language;
    for (nth = 1;; nth++) {
        sl_allocator_arm(nth);
        const sl_lexicon *lexicon = sl_lexicon_of(language);
        bool failed = sl_allocator_disarm();
        require(failed == !lexicon, "it went unnoticed");
        sl_lexicons_forget();
        require(sl_allocator_live() == 0, "memory leaked");
        if (!failed)
            break;
    }
    require(nth > 10, "the allocator is not wrapped");
    printf("the lexicon of %s: %ld allocations\n", language, nth - 1);
}

static size_t receive(const char *bytes, size_t size, size_t count, void *user) {
    reply *got = user;
    require(got->length + size * count < sizeof got->body, "the reply is too long for this test");
    memcpy(got->body + got->length, bytes, size * count);
    got->length += size * count;
    got->body[got->length] = '\0';
    return size * count;
}

static void fetch(const char *origin, const call *ask, reply *got) {
    char url[256], accept[64];
    snprintf(url, sizeof url, "%s%s", origin, ask->path);
    snprintf(accept, sizeof accept, "Accept: %s", ask->accept ? ask->accept : "*/*");
    struct curl_slist *headers = curl_slist_append(NULL, accept);
    CURL *curl = curl_easy_init();
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, 120L);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, got);
    if (ask->body)
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, ask->body);
    CURLcode code = curl_easy_perform(curl);
    require(code != CURLE_OPERATION_TIMEDOUT, "the request hung");
    if (code == CURLE_OK)
        curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &got->status);
    curl_easy_cleanup(curl);
    curl_slist_free_all(headers);
}

static void *run_server(void *server) {
    sl_server_run(server);
    return NULL;
}

typedef struct {
    sl_model *models[2];
    int count;
} served;

static served load_all(const char *names) {
    served lineup = {0};
    sl_error error = {0};
    char list[128], *rest = list;
    snprintf(list, sizeof list, "%s", names);
    while (rest && lineup.count < SL_COUNT(lineup.models))
        require(load(strsep(&rest, " "), &lineup.models[lineup.count++], &error) == SL_OK, error.detail);
    return lineup;
}

/* Each time anew, since a worker keeps its scratch memory. False once there is no allocation left to fail. */
static bool serve_once(const served *lineup, const sl_server_options *options, const call *ask, reply *got) {
    sl_engine *engine;
    sl_server *server = NULL;
    sl_error error = {0};
    pthread_t thread;
    require(sl_engine_create(lineup->models, lineup->count,
                             &(sl_engine_options){.threads = 1, .limits.memory = 1 << 28}, &engine,
                             &error) == SL_OK,
            error.detail);
    got->status = 0, got->length = 0, got->body[0] = '\0';
    sl_allocator_arm(nth);
    if (sl_server_create(options, &server, &error) == SL_OK &&
        sl_server_attach(server, engine, lineup->count, &error) == SL_OK) {
        require(pthread_create(&thread, NULL, run_server, server) == 0, "cannot start a thread");
        fetch(sl_server_url(server), ask, got);
        sl_server_stop(server);
        pthread_join(thread, NULL);
    } else {
        require(error.status == SL_NO_MEMORY, error.detail);
    }
    sl_server_free(server);
    bool failed = sl_allocator_disarm();
    require(sl_engine_count(engine).memory_used == 0, "memory is still counted in the budget");
    sl_engine_free(engine);
    return failed;
}

static bool is_refusal(const reply *got) {
    const char *problem = got->status == 200 ? strstr(got->body, "event: error\n") : got->body;
    return !got->status || (problem && (got->status == 503 || strstr(problem, "\"status\":503")) &&
                            strstr(problem, "memory"));
}

static bool is_right(const call *ask, const reply *got, const reply *right) {
    if (!strcmp(ask->path, "/metrics")) /* its figures vary */
        return got->status == 200 && strstr(got->body, "\nprocess_cpu_seconds_total ");
    return got->status == 200 && got->length == right->length && !memcmp(got->body, right->body, got->length);
}

static void fail_serving(const call *ask) {
    static reply right, got;
    sl_error error = {0};
    sl_server_options options = {.host = "127.0.0.1",
                                 .threads = 1,
                                 .max_connections = 8,
                                 .idle_seconds = 60,
                                 .limits = SL_DEFAULT_LIMITS,
                                 .log_requests = true,
                                 .signals = eventfd(0, 0)};
    subject = ask->body ? ask->body : ask->path;
    nth = 0;
    served lineup = load_all(ask->model);
    require(sl_log_create(SL_LOG_JSON, &options.log, &error) == SL_OK, error.detail);
    serve_once(&lineup, &options, ask, &right);
    require(right.status == 200 && !is_refusal(&right), right.body);
    long refusals = 0;
    for (nth = 1; serve_once(&lineup, &options, ask, &got); nth++) {
        require(is_refusal(&got) || is_right(ask, &got, &right), got.body);
        refusals += is_refusal(&got);
    }
    require(is_right(ask, &got, &right), got.body);
    require(refusals > 0 || !tries_all, "the allocator is not wrapped");
    sl_log_free(options.log);
    for (int i = 0; i < lineup.count; i++)
        sl_model_free(lineup.models[i]);
    close(options.signals);
    sl_lexicons_forget();
    require(sl_allocator_live() == 0, "memory leaked, after this allocation or an earlier one");
    failures += refusals;
    printf("%s %s: %ld allocations, %ld refusals\n", ask->model, ask->path, nth - 1, refusals);
}

int main(int count, char **arguments) {
    signal(SIGPIPE, SIG_IGN);
    tries_all = count < 3 || strcmp(arguments[2], "--by-stack") != 0;
    if (!tries_all)
        sl_allocator_fail_each_stack_once();
    sl_tree_setup();
    curl_global_init(CURL_GLOBAL_DEFAULT);
    if (count > 1 && !strcmp(arguments[1], "loading")) {
        for (int i = 0; i < SL_COUNT(models); i++)
            fail_loading(models[i]);
        fail_gathering("ja");
    } else {
        for (int i = 0; i < SL_COUNT(calls); i++)
            fail_serving(&calls[i]);
    }
    require(failures > 100, "the allocator is not wrapped");
    curl_global_cleanup();
    return EXIT_SUCCESS;
}
