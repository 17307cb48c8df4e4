#include "text/languages/codes.h"

#include "base/numbers.h"
#include "text/unicode.h"

/* Codes that OPUS-MT and M2M100 made up, and NLLB's member of a macrolanguage where CLDR names another. */
static const sl_custom_code customs[] = {{"pob", "pt", "BR"}, {"jap", "ja", ""}, {"zhs", "zh", "CN"},
                                         {"zht", "zh", "TW"}, {"ns", "nso", ""}, {"pbt", "ps", ""},
                                         {"quy", "qu", ""},   {"fuv", "ff", ""}};

/* Norwegian and Filipino. */
static const char *const twins[][2] = {{"no", "nb"}, {"tl", "fil"}};

/* The ISO 639-5 codes that OPUS-MT uses, Serbo-Croatian, and those for "several" and "unknown". */
static const char groups[] =
    " aav afa alv art bat bnt cau ccs cel cpe cpf cpp cus dra euq fiu gem gme gmq gmw grk hbs iir inc ine"
    " ira itc map mkh mul nic phi poz pqe pqw qwe roa sal sem sh sit sla smi tai taw trk tut und urj zhx"
    " zle zls zlw ";

const sl_custom_code *sl_custom_code_find(const char *code) {
    for (int i = 0; i < SL_COUNT(customs); i++)
        if (strcmp(code, customs[i].code) == 0)
            return &customs[i];
    return NULL;
}

bool sl_code_keeps_apart(const char *iso) {
    return strcmp(iso, "tw") == 0 || strcmp(iso, "tl") == 0; /* Twi and Tagalog */
}

bool sl_codes_are_twins(const char *a, const char *b) {
    for (int i = 0; i < SL_COUNT(twins); i++)
        for (int side = 0; side < 2; side++)
            if (strcmp(a, twins[i][side]) == 0 && strcmp(b, twins[i][!side]) == 0)
                return true;
    return false;
}

bool sl_code_names_group(const char *code) {
    return sl_is_listed((sl_text){code, strlen(code)}, groups);
}
