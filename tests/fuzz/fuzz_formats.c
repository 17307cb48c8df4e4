/* Takes any text through a format's scanners and back. The first byte chooses the format, and the second how
 * it is translated. */
#include "support/round_trip.h"
#include "text/unicode.h"

#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < 2 || size > 1024 || !sl_is_utf8((sl_text){(const char *)data + 2, size - 2}))
        return 0;
    sl_strip_options options = {.format = (sl_format)(data[0] % (SL_FORMAT_MESSAGE + 1)),
                                .whole = true,
                                .typed = true,
                                .wrapped = data[1] & 64,
                                .target_lang = data[1] & 128 ? "ru" : "fr"};
    sl_stand_in_translator translator = {.seed = data[1]};
    sl_text translation;
    const char *fault = sl_check_round_trip(&translator, options, (sl_text){(const char *)data + 2, size - 2},
                                            (sl_manner)(data[1] % SL_MANNERS), &translation);
    if (fault) {
        fprintf(stderr, "%s: %.*s\n", fault, (int)translation.length, translation.bytes);
        abort();
    }
    sl_arena_free(&translator.arena);
    return 0;
}
