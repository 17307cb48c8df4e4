/* HTML's tokens, each with its bytes. Gumbo names the elements and decodes the references. Its tree
 * builder is not used: it drops and clones tags, takes quadratic time in the depth, and aborts the process
 * on input such as <table><svg><td><title><select><th></table>. */
#ifndef SL_TRANSLATE_FORMAT_HTML_SCAN_H
#define SL_TRANSLATE_FORMAT_HTML_SCAN_H

#include "translate/format/notation.h"

#include <gumbo.h>

typedef enum {
    SL_HTML_TEXT,
    SL_HTML_START,
    SL_HTML_END,
    SL_HTML_OPAQUE, /* a comment, a doctype, or a whole script, style or text area */
} sl_html_kind;

typedef enum {
    SL_TRANSLATE_INHERIT,
    SL_TRANSLATE_YES,
    SL_TRANSLATE_NO, /* translate="no" or class="notranslate" */
} sl_html_translate;

enum {
    SL_HTML_MOST_PROSE = 4
};

typedef struct {
    sl_html_kind kind;
    sl_span raw, name;
    GumboTag tag;
    sl_html_translate translate;
    bool self_closing;
    sl_span prose[SL_HTML_MOST_PROSE]; /* the values of alt, title and the like, in order, without quotes */
    int prose_count;
} sl_html_token;

/* Set `html` and zero the rest. */
typedef struct {
    sl_text html;
    int32_t at;
    int32_t text_until; /* no tag starts before this: we are in a title, or in a tag that never ends */
} sl_html_scanner;

/* False at the end. */
bool sl_html_next(sl_html_scanner *scanner, sl_html_token *token);

/* The character reference with which `text` starts. */
sl_reference sl_html_decode(sl_text text);

#endif
