/* Checks XML with Expat, and lists its markup. What lies between two tokens is text. */
#ifndef SL_TRANSLATE_FORMAT_XML_PARSE_H
#define SL_TRANSLATE_FORMAT_XML_PARSE_H

#include "translate/format/builder.h"
#include "translate/format/html/scan.h"

enum {
    SL_XML_DEEPEST = 256
};

typedef enum {
    SL_XML_START,
    SL_XML_END,
    SL_XML_EMPTY,
    SL_XML_CDATA_START,
    SL_XML_CDATA_END,
    SL_XML_OTHER, /* a comment or a processing instruction */
} sl_xml_kind;

typedef struct {
    sl_xml_kind kind;
    sl_span raw, name;
    sl_html_translate translate;
    uint32_t key;     /* a hash of what ties one of XLIFF's codes to its partner; 0: it has none */
    bool keeps_lines; /* xml:space="preserve" */
    bool has_text;    /* of its own, beside any elements */
} sl_xml_token;

typedef struct {
    sl_xml_token *tokens; /* they last as long as the builder */
    int count;
    int32_t start; /* of the content, past any prolog */
    bool has_text; /* outside all elements */
} sl_xml_content;

sl_status sl_xml_parse(sl_builder *builder, sl_xml_content *content, sl_error *error);

#endif
