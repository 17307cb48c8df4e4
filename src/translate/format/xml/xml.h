/* XML's row in the table of formats: a document, or a fragment such as the content of an XLIFF source. */
#ifndef SL_TRANSLATE_FORMAT_XML_XML_H
#define SL_TRANSLATE_FORMAT_XML_XML_H

#include "translate/format/builder.h"

sl_status sl_xml_strip(sl_builder *builder, sl_error *error);

#endif
