#include "io/names.h"

#include "base/host.h"
#include "base/status.h"

#include <locale.h>
#include <pthread.h>
#include <stdlib.h>
#include <wchar.h>
#include <wctype.h>

static locale_t utf8;

static void open_utf8(void) {
    utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

/* Takes a character off `text`, in upper case. A byte that is not UTF-8 equals only itself. */
static long take_folded(io_span *text) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    unsigned char byte = (unsigned char)*text->begin++;
    while (byte <= ' ' && !io_is_empty(*text) && (unsigned char)*text->begin <= ' ')
        text->begin++;
    while (byte == '"' && io_starts_with(*text, "\"")) /* a cell has them doubled */
        text->begin++;
    if (byte < 0x80)
        return byte <= ' ' ? ' ' : byte >= 'a' && byte <= 'z' ? byte - 'a' + 'A' : byte;
    pthread_once(&once, open_utf8);
    wchar_t wide = 0;
    locale_t before = uselocale(utf8);
    size_t length = mbrtowc(&wide, text->begin - 1, io_length(*text) + 1, &(mbstate_t){0});
    bool valid = length <= io_length(*text) + 1;
    long folded = valid ? (long)towupper((wint_t)wide) : -(long)byte;
    uselocale(before);
    text->begin += valid ? length - 1 : 0;
    return folded;
}

/* Capitals, each beside what a combining accent makes of it. macOS keeps the two apart. */
static const struct {
    long accent;
    const wchar_t *pairs;
} composed[] = {
    {0x300, L"AÀEÈIÌOÒUÙ"},
    {0x301, L"AÁCĆEÉIÍLĹNŃOÓRŔSŚUÚYÝZŹΑΆΕΈΗΉΙΊΟΌΥΎΩΏ"},
    {0x302, L"AÂEÊIÎOÔUÛ"},
    {0x303, L"AÃNÑOÕ"},
    {0x304, L"AĀEĒIĪOŌUŪ"},
    {0x306, L"AĂGĞИЙУЎ"},
    {0x307, L"EĖIİZŻ"},
    {0x308, L"AÄEËIÏOÖUÜYŸЕЁІЇΙΪΥΫ"},
    {0x30a, L"AÅUŮ"},
    {0x30b, L"OŐUŰ"},
    {0x30c, L"CČDĎEĚLĽNŇRŘSŠTŤZŽ"},
    {0x326, L"SȘTȚ"},
    {0x327, L"CÇGĢKĶLĻNŅSŞTŢ"},
    {0x328, L"AĄEĘIĮUŲ"},
};

static long take_composed(io_span *text) {
    long letter = take_folded(text);
    if (!io_starts_with(*text, "\xcc")) /* in UTF-8, each of those accents does */
        return letter;
    io_span rest = *text;
    long accent = take_folded(&rest);
    for (size_t i = 0; i < GB_COUNT_OF(composed); i++)
        for (const wchar_t *pair = composed[i].pairs; *pair; pair += 2)
            if (composed[i].accent == accent && pair[0] == letter) {
                *text = rest;
                return pair[1];
            }
    return letter;
}

/* A stored model may have them in its names. */
static io_span without_quotes(io_span name) {
    bool quoted = io_length(name) > 2 && *name.begin == '\'' && name.end[-1] == '\'';
    return (io_span){name.begin + quoted, name.end - quoted};
}

bool io_same_name(io_span a, io_span b) {
    a = without_quotes(a);
    b = without_quotes(b);
    while (!io_is_empty(a) && !io_is_empty(b))
        if (take_composed(&a) != take_composed(&b))
            return false;
    return io_is_empty(a) && io_is_empty(b);
}

gb_status io_copy_name(io_span cell, char **copy) {
    char *next = *copy = malloc(io_length(cell) + 1);
    if (!next)
        return gb_fail(GB_NO_MEMORY, "out of memory for a name");
    for (const char *c = cell.begin; c < cell.end; c++) {
        *next++ = (char)(*c == '\r' || *c == '\n' ? ' ' : *c);
        c += io_starts_with((io_span){c, cell.end}, "\"\"");
    }
    *next = '\0';
    return GB_OK;
}

size_t io_find_name(char *const *names, size_t count, io_span name) {
    size_t i = 0;
    while (i < count && !io_same_name(io_span_of(names[i]), name))
        i++;
    return i;
}

void io_free_names(char **names, size_t count) {
    for (size_t i = 0; names && i < count; i++)
        free(names[i]);
    free(names);
}
