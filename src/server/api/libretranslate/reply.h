/* LibreTranslate's replies and errors. */
#ifndef SL_SERVER_API_LIBRETRANSLATE_REPLY_H
#define SL_SERVER_API_LIBRETRANSLATE_REPLY_H

#include "server/api/reply/writer.h"

extern const sl_error_form sl_libre_error_form;

sl_part_writer sl_write_libre_translations;
sl_part_writer sl_write_libre_detection;

void sl_draft_libre_languages(sl_draft *draft, const sl_service *service);
void sl_draft_libre_settings(sl_draft *draft, const sl_service *service);

#endif
