#include "translate/format/format.h"

#include "base/numbers.h"
#include "translate/format/html/html.h"
#include "translate/format/markdown/markdown.h"
#include "translate/format/message/message.h"
#include "translate/format/typed/typed.h"
#include "translate/format/xml/xml.h"

static const struct {
    const char *name;
    bool has_blocks;
    /* Adds the pieces of the raw text, or none if it holds no markup. */
    sl_status (*strip)(sl_builder *builder, sl_error *error);
} formats[] = {
    [SL_FORMAT_TEXT] = {"text", false, sl_typed_strip},
    [SL_FORMAT_HTML] = {"HTML", true, sl_html_strip},
    [SL_FORMAT_MARKDOWN] = {"Markdown", true, sl_markdown_strip},
    [SL_FORMAT_XML] = {"XML", true, sl_xml_strip},
    [SL_FORMAT_MESSAGE] = {"a message", false, sl_message_strip},
};

bool sl_format_is_known(sl_format format) {
    return (unsigned)format < SL_COUNT(formats);
}

sl_status sl_format_strip(sl_strip_options options, sl_text raw, sl_arena *arena, sl_markup *markup,
                          sl_error *error) {
    *markup = (sl_markup){
        .name = formats[options.format].name, .raw = raw, .has_blocks = formats[options.format].has_blocks};
    sl_builder builder = sl_builder_start(options, arena, markup);
    sl_status status = formats[options.format].strip(&builder, error);
    if (status == SL_OK)
        status = sl_builder_finish(&builder, error);
    sl_builder_free(&builder);
    return status;
}
