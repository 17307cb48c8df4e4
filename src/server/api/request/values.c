#include "server/api/request/values.h"

#include "base/status.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

enum {
    MESSAGE_SIZE = 512
};

static sl_place inside(const sl_place *parent, const char *key, size_t index, json_t *value) {
    return (sl_place){parent, key, index, json_is_null(value) ? NULL : value, parent->arena, parent->error};
}

sl_place sl_member(const sl_place *object, const char *key) {
    return inside(object, key, 0, json_object_get(object->value, key));
}

sl_place sl_element_at(const sl_place *array, size_t index) {
    return inside(array, NULL, index, json_array_get(array->value, index));
}

static void spell(const sl_place *place, char name[static MESSAGE_SIZE]) {
    if (!place->parent)
        return;
    spell(place->parent, name);
    size_t used = strlen(name);
    if (place->key)
        snprintf(name + used, MESSAGE_SIZE - used, "%s%.80s", used ? "." : "", place->key);
    else
        snprintf(name + used, MESSAGE_SIZE - used, "[%zu]", place->index);
}

void sl_complain(const sl_place *place, const char *format, ...) {
    char name[MESSAGE_SIZE] = "", message[MESSAGE_SIZE];
    spell(place, name);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (place->parent)
        sl_error_set(place->error, SL_INVALID, "`%s` %s", name, message);
    else
        sl_error_set(place->error, SL_INVALID, "the body %s", message);
}

sl_status sl_wrong_type(const sl_place *place, const char *wanted) {
    static const char *const types[] = {
        [JSON_OBJECT] = "an object", [JSON_ARRAY] = "an array", [JSON_STRING] = "a string",
        [JSON_INTEGER] = "a number", [JSON_REAL] = "a number",  [JSON_TRUE] = "true",
        [JSON_FALSE] = "false",      [JSON_NULL] = "null"};
    return sl_refuse(place, "must be %s, not %s", wanted,
                     place->value ? types[json_typeof(place->value)] : "null");
}

static const char *join(const char *const *names, char list[static MESSAGE_SIZE]) {
    list[0] = '\0';
    for (size_t used = 0; *names; names++, used = strlen(list))
        snprintf(list + used, MESSAGE_SIZE - used, "%s%s", used ? ", " : "", *names);
    return list;
}

sl_status sl_check_object(const sl_place *place, const char *const *names) {
    if (!json_is_object(place->value))
        return sl_wrong_type(place, "a JSON object");
    const char *key;
    json_t *value;
    json_object_foreach(place->value, key, value) {
        const char *const *name = names;
        while (*name && strcmp(*name, key) != 0)
            name++;
        char list[MESSAGE_SIZE];
        sl_place stray = inside(place, key, 0, value);
        if (!*name)
            return sl_refuse(&stray, "is an unknown field; the fields here are: %s", join(names, list));
    }
    return SL_OK;
}

sl_status sl_read_text(const sl_place *place, sl_text *text) {
    if (!place->value)
        return SL_OK;
    if (!json_is_string(place->value))
        return sl_wrong_type(place, "a string");
    *text = (sl_text){json_string_value(place->value), json_string_length(place->value)};
    return SL_OK;
}

/* Without the spaces and invisible characters that come along when a name is pasted. */
static sl_text trimmed(sl_text text) {
    size_t start = 0, end = 0;
    for (size_t at = 0; at < text.length;) {
        size_t from = at;
        UChar32 character;
        U8_NEXT(text.bytes, at, text.length, character);
        if (u_isUWhiteSpace(character) || u_hasBinaryProperty(character, UCHAR_DEFAULT_IGNORABLE_CODE_POINT))
            continue;
        start = end ? start : from;
        end = at;
    }
    return (sl_text){text.bytes + start, end - start};
}

sl_status sl_read_name(const sl_place *place, const char **name) {
    sl_text text = {0};
    SL_TRY(sl_read_text(place, &text));
    if (!text.bytes)
        return SL_OK;
    if (strlen(text.bytes) != text.length)
        return sl_refuse(place, "holds a NUL character, which no name does");
    text = trimmed(text);
    if (!text.length)
        return sl_refuse(place, "is empty; give a name, or leave it out");
    *name = sl_arena_copy(place->arena, text.bytes, text.length);
    return *name ? SL_OK : sl_no_memory(place->error);
}

sl_status sl_read_bool(const sl_place *place, bool *value) {
    if (!place->value)
        return SL_OK;
    if (!json_is_boolean(place->value))
        return sl_wrong_type(place, "true or false");
    *value = json_is_true(place->value);
    return SL_OK;
}

sl_status sl_read_switch(const sl_place *place, sl_switch *value) {
    bool on = false;
    SL_TRY(sl_read_bool(place, &on));
    if (place->value)
        *value = on ? SL_ON : SL_OFF;
    return SL_OK;
}

sl_status sl_read_int(const sl_place *place, int32_t minimum, int32_t *value) {
    if (!place->value)
        return SL_OK;
    if (!json_is_number(place->value))
        return sl_wrong_type(place, "a whole number");
    double number = json_number_value(place->value);
    if (number != floor(number))
        return sl_refuse(place, "must be a whole number, not %.15g", number);
    if (number < minimum)
        return sl_refuse(place, "must be at least %d, not %.15g", minimum, number);
    if (number > INT32_MAX)
        return sl_refuse(place, "is %.15g, far too large; it must fit in 32 bits", number);
    *value = (int32_t)number;
    return SL_OK;
}

sl_status sl_read_float(const sl_place *place, float *value) {
    if (!place->value)
        return SL_OK;
    if (!json_is_number(place->value))
        return sl_wrong_type(place, "a number");
    double number = json_number_value(place->value);
    if (fabs(number) >= 0x1.ffffffp127) /* from here on it would round to infinity */
        return sl_refuse(place, "is %g, which is not finite in float32; stay within 3.4e38", number);
    *value = (float)number;
    return SL_OK;
}

sl_status sl_read_choice(const sl_place *place, const char *const *names, int *index) {
    const char *name = NULL;
    SL_TRY(sl_read_name(place, &name));
    if (!name)
        return SL_OK;
    for (int i = 0; names[i]; i++)
        if (!strcasecmp(names[i], name)) {
            *index = i;
            return SL_OK;
        }
    char list[MESSAGE_SIZE];
    return sl_refuse(place, "cannot be \"%.60s\"; choose from: %s", name, join(names, list));
}

static sl_status read_elements(const sl_place *place, size_t size, sl_element_reader *read, char *elements) {
    for (size_t i = 0; i < json_array_size(place->value); i++) {
        sl_place element = sl_element_at(place, i);
        if (!element.value)
            return sl_refuse(&element, "is null; give a value there");
        SL_TRY(read(&element, elements + i * size));
    }
    return SL_OK;
}

sl_status sl_read_list(const sl_place *place, const char *wanted, size_t element_size,
                       sl_element_reader *read, void *elements, int *count) {
    if (!place->value)
        return SL_OK;
    if (!json_is_array(place->value))
        return sl_wrong_type(place, wanted);
    *count = (int)json_array_size(place->value);
    void *list = sl_arena_alloc(place->arena, (size_t)*count, element_size);
    memcpy(elements, (const void *)&list, sizeof list);
    return list ? read_elements(place, element_size, read, list) : sl_no_memory(place->error);
}

static sl_status int_element(const sl_place *place, void *element) {
    return sl_read_int(place, INT32_MIN, element);
}

static sl_status float_element(const sl_place *place, void *element) {
    return sl_read_float(place, element);
}

sl_status sl_read_ints(const sl_place *place, sl_ints *list) {
    void *values = NULL;
    SL_TRY(sl_read_list(place, "an array of whole numbers", sizeof(int32_t), int_element, &values,
                        &list->count));
    if (values)
        list->values = values;
    return SL_OK;
}

static sl_status read_matrix(const sl_place *place, sl_tensor *tensor) {
    if (!json_is_array(place->value))
        return sl_wrong_type(place, "an array of arrays of numbers");
    size_t rows = json_array_size(place->value), columns = json_array_size(json_array_get(place->value, 0));
    /* Every row is measured first, so that one long row cannot claim room for many. */
    for (size_t i = 0; i < rows; i++) {
        sl_place row = sl_element_at(place, i);
        if (!json_is_array(row.value))
            return sl_wrong_type(&row, "an array of numbers");
        if (json_array_size(row.value) != columns)
            return sl_refuse(&row, "has %zu numbers, but the first row has %zu; all rows must be as long",
                             json_array_size(row.value), columns);
    }
    *tensor = (sl_tensor){SL_NEW(place->arena, float, rows *columns), 2, {(int)rows, (int)columns}};
    if (!tensor->values)
        return sl_no_memory(place->error);
    for (size_t i = 0; i < rows; i++) {
        sl_place row = sl_element_at(place, i);
        SL_TRY(read_elements(&row, sizeof(float), float_element, (char *)(tensor->values + i * columns)));
    }
    return SL_OK;
}

sl_status sl_read_tensor(const sl_place *place, int rank, sl_tensor *tensor) {
    if (!place->value)
        return SL_OK;
    if (rank == 2)
        return read_matrix(place, tensor);
    void *values = NULL;
    int count = 0;
    SL_TRY(sl_read_list(place, "an array of numbers", sizeof(float), float_element, &values, &count));
    *tensor = (sl_tensor){values, 1, {count}};
    return SL_OK;
}
