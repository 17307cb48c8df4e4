/* Marian's settings, which are YAML: one mapping of scalars and lists of scalars. */
#include "neural/model/config.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

typedef struct {
    sl_config *config;
    char key[128];
    bool in_mapping, has_key;
    json_t *list; /* the value being read, if it is one; borrowed */
} reader;

static json_t *value_of(const yaml_event_t *event) {
    const char *text = (const char *)event->data.scalar.value;
    if (event->data.scalar.style != YAML_PLAIN_SCALAR_STYLE)
        return json_string_nocheck(text);
    if (!strcmp(text, "true") || !strcmp(text, "false"))
        return json_boolean(*text == 't');
    if (!strcmp(text, "~") || !strcmp(text, "null") || !*text)
        return json_null();
    char *end;
    double number = strtod(text, &end);
    return *end || !isfinite(number) ? json_string_nocheck(text) : json_real(number);
}

/* Consumes `value`. */
static sl_status put(reader *in, json_t *value) {
    in->has_key = false;
    int failed = in->list ? json_array_append_new(in->list, value)
                          : json_object_set_new_nocheck(in->config->root, in->key, value);
    return failed ? sl_no_memory(in->config->error) : SL_OK;
}

static sl_status take_event(reader *in, const yaml_event_t *event) {
    yaml_event_type_t type = event->type;
    if (type == YAML_SCALAR_EVENT && in->in_mapping) {
        if (in->has_key || in->list)
            return put(in, value_of(event));
        snprintf(in->key, sizeof in->key, "%s", event->data.scalar.value);
        in->has_key = true;
    } else if (type == YAML_SEQUENCE_START_EVENT && in->has_key) {
        json_t *list = json_array();
        SL_TRY(put(in, list));
        in->list = list;
    } else if (type == YAML_SEQUENCE_END_EVENT) {
        in->list = NULL;
    } else if (type == YAML_MAPPING_START_EVENT && !in->in_mapping) {
        in->in_mapping = true;
    } else if (type == YAML_SCALAR_EVENT || type == YAML_SEQUENCE_START_EVENT ||
               type == YAML_MAPPING_START_EVENT || type == YAML_ALIAS_EVENT) {
        return sl_fail(in->config->error, SL_BAD_MODEL, "%s must map names to plain values or lists of them",
                       in->config->file);
    }
    return SL_OK;
}

static sl_status read_events(yaml_parser_t *parser, sl_config *config) {
    reader in = {.config = config};
    for (bool ended = false; !ended;) {
        yaml_event_t event;
        if (!yaml_parser_parse(parser, &event))
            return parser->problem ? sl_fail(config->error, SL_BAD_MODEL, "%s is not valid YAML: %s",
                                             config->file, parser->problem)
                                   : sl_no_memory(config->error);
        ended = event.type == YAML_DOCUMENT_END_EVENT || event.type == YAML_STREAM_END_EVENT;
        sl_status status = take_event(&in, &event);
        yaml_event_delete(&event);
        SL_TRY(status);
    }
    return SL_OK;
}

sl_status sl_config_parse_yaml(const char *file, const char *text, sl_config *config, sl_error *error) {
    *config = (sl_config){.file = file, .root = json_object(), .error = error};
    yaml_parser_t parser;
    if (!config->root || !yaml_parser_initialize(&parser))
        return sl_no_memory(error);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, strlen(text));
    config->status = read_events(&parser, config);
    yaml_parser_delete(&parser);
    return config->status;
}
