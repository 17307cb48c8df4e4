/* Chooses the kernels at run time, once. */
#include "neural/kernels/tables.h"

#include "base/status.h"

#include <pthread.h>
#include <stdlib.h>
#include <strings.h>
#if defined(__aarch64__)
#include <sys/auxv.h>
#endif

static sl_kernels tables[4];
static int table_count;
static const sl_kernels *_Atomic chosen;
static pthread_once_t once = PTHREAD_ONCE_INIT;

static void add_table(const char *name, void (*override)(sl_kernels *)) {
    sl_kernels *table = &tables[table_count];
    if (table_count++)
        *table = table[-1];
    table->name = name;
    override(table);
}

static void add_vector_tables(void) {
#if defined(__x86_64__)
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
        return;
    add_table("avx2", sl_kernels_avx2);
    if (!__builtin_cpu_supports("avx512bw") || !__builtin_cpu_supports("avx512dq") ||
        !__builtin_cpu_supports("avx512vl"))
        return;
    add_table("avx512", sl_kernels_avx512);
    if (__builtin_cpu_supports("avx512vnni"))
        add_table("avx512vnni", sl_kernels_avx512vnni);
#elif defined(__aarch64__)
    add_table("neon", sl_kernels_neon);
    if (getauxval(AT_HWCAP) & HWCAP_ASIMDDP)
        add_table("neondot", sl_kernels_neondot);
#endif
}

static const char *asked_name(void) {
    const char *name = getenv("SEARCHLIGHT_KERNELS");
    return name && *name ? name : NULL;
}

static void choose(void) {
    add_table("scalar", sl_kernels_scalar);
    add_vector_tables();
    const sl_kernels *best = &tables[table_count - 1];
    const char *name = asked_name();
    for (int i = 0; name && i < table_count; i++)
        if (strcasecmp(name, tables[i].name) == 0)
            best = &tables[i];
    chosen = best;
}

const sl_kernels *sl_kernels_get(void) {
    if (!chosen) /* every head of every step asks */
        pthread_once(&once, choose);
    return chosen;
}

const sl_kernels *sl_kernels_all(int *count) {
    pthread_once(&once, choose);
    *count = table_count;
    return tables;
}

sl_status sl_kernels_check(sl_error *error) {
    const char *name = asked_name();
    if (!name || strcasecmp(name, sl_kernels_get()->name) == 0)
        return SL_OK;
    sl_error_set(error, SL_INVALID, "SEARCHLIGHT_KERNELS is \"%.40s\", but this processor runs only scalar",
                 name);
    for (int i = 1; i < table_count; i++)
        sl_error_set(error, SL_INVALID, "%s, %s", error->detail, tables[i].name);
    return SL_INVALID;
}
