/* CLD2, which is C++, for C. */
#ifndef SL_TEXT_DETECT_CLD2_H
#define SL_TEXT_DETECT_CLD2_H

#include "searchlight/types.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    SL_CLD2_LANGUAGES = 3
};

typedef struct {
    struct {
        const char *code; /* CLD2's own; NULL for none */
        int percent;      /* of the text */
        double score;     /* about 1000 for typical text of the language */
    } languages[SL_CLD2_LANGUAGES];
    bool reliable;
} sl_cld2_verdict;

/* The code of each language that it has a name for, and then NULL. */
const char *sl_cld2_language(int index);

/* Whether it has the tables to tell that language from others of its script. */
bool sl_cld2_can_tell(const char *code);

/* `text` is valid UTF-8 with no control character or noncharacter. `hint` is NULL, or the code of a language
 * to favour; one that CLD2 does not know finds nothing. False when memory runs out. */
bool sl_cld2_detect(sl_text text, const char *hint, sl_cld2_verdict *verdict);

/* A second opinion, from its full tables. They are no better, but they err on other sentences. It is never
 * marked as reliable. */
bool sl_cld2_detect_again(sl_text text, sl_cld2_verdict *verdict);

#ifdef __cplusplus
}
#endif

#endif
