#include "report/markup/escape.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <strings.h>

typedef struct {
    uint32_t code;
    const char *bytes;
    int length;
} character;

typedef struct {
    uint32_t code;
    const char *text;
} replacement;

static bool is_control(uint32_t code) {
    return code < ' ' || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069) || code == 0xfffe || code == 0xffff;
}

/* By hand, because mbrtowc() follows the locale. results_text() has made the text valid. */
static bool next_character(const char **text, character *found) {
    const unsigned char *bytes = (const unsigned char *)*text;
    if (!bytes || !*bytes)
        return false;
    int length = 1;
    while (*bytes >= 0xc0 && length < 4 && (bytes[length] & 0xc0) == 0x80)
        length++;
    uint32_t code = length == 1 ? *bytes : *bytes & (0x7fU >> length);
    for (int i = 1; i < length; i++)
        code = code << 6 | (bytes[i] & 0x3fU);
    *found = is_control(code) ? (character){' ', " ", 1} : (character){code, *text, length};
    *text += length;
    return true;
}

static const char *look_up(const replacement *list, uint32_t code) {
    while (list->text && list->code != code)
        list++;
    return list->text;
}

static void put_character(FILE *out, character each, const replacement *list) {
    const char *instead = look_up(list, each.code);
    if (instead)
        fputs(instead, out);
    else
        fwrite(each.bytes, 1, (size_t)each.length, out);
}

static void put_replacing(FILE *out, const char *text, const replacement *list) {
    for (character each; next_character(&text, &each);)
        put_character(out, each, list);
}

size_t text_width(const char *text) {
    size_t width = 0;
    for (character each; next_character(&text, &each);)
        width++;
    return width;
}

void put_plain(FILE *out, const char *text) {
    put_replacing(out, text, (const replacement[]){{0}});
}

void put_html(FILE *out, const char *text) {
    static const replacement entities[] = {{'&', "&amp;"},  {'<', "&lt;"},   {'>', "&gt;"},
                                           {'"', "&quot;"}, {'\'', "&#39;"}, {0}};
    put_replacing(out, text, entities);
}

/* The length of the "-", "+" or "12." that would begin a list, or 0. */
static size_t list_marker(const char *text) {
    size_t digits = strspn(text, "0123456789");
    bool marks = text[digits] && strchr(digits ? ".)" : "-+", text[digits]);
    return marks && !isalnum((unsigned char)text[digits + 1]) ? digits + 1 : 0;
}

void put_markdown(FILE *out, const char *text) {
    static const replacement escapes[] = {
        {'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}, {'\\', "\\\\"}, {'`', "\\`"},
        {'*', "\\*"},   {'_', "\\_"},  {'[', "\\["},  {']', "\\]"},   {'|', "\\|"},
        {'#', "\\#"},   {'~', "\\~"},  {'$', "\\$"},  {'@', "\\@"},   {0}};
    if (!text)
        return;
    text += strspn(text, " \t\r\n");
    size_t marker = list_marker(text);
    if (marker)
        fprintf(out, "%.*s\\%c", (int)marker - 1, text, text[marker - 1]);
    const char *start = text;
    text += marker;
    for (character each; next_character(&text, &each);) {
        if ((each.code == ':' && *text == '/') ||
            (each.code == '.' && text - start > 3 && !strncasecmp(text - 4, "www", 3)))
            fputc('\\', out); /* or it would become a link */
        put_character(out, each, escapes);
    }
}

/* Brackets and stars are braced because \\ and \item would read them as their options. */
static const replacement latex_commands[] = {
    {'\\', "\\textbackslash{}"},
    {'{', "\\{"},
    {'}', "\\}"},
    {'$', "\\$"},
    {'&', "\\&"},
    {'#', "\\#"},
    {'%', "\\%"},
    {'_', "\\_"},
    {'^', "\\textasciicircum{}"},
    {'~', "\\textasciitilde{}"},
    {'<', "\\textless{}"},
    {'>', "\\textgreater{}"},
    {'|', "\\textbar{}"},
    {'"', "\\texttt{\\char34}"},
    {'`', "\\`{}"},
    {'[', "{[}"},
    {']', "{]}"},
    {'*', "{*}"},
    {u'×', "$\\times$"},
    {u'÷', "$\\div$"},
    {u'±', "$\\pm$"},
    {u'µ', "$\\mu$"},
    {u'γ', "$\\gamma$"},
    {u'–', "--"},
    {u'“', "``"},
    {u'”', "''"},
    {0},
};

/* ASCII, and the letters of Latin-1 that the default font encoding has: all but eth and thorn. */
static bool latex_has_glyph(uint32_t code) {
    uint32_t lower = code | 0x20;
    return code < 0x7f || (code >= 0xc0 && code <= 0xff && lower != u'ð' && lower != u'þ');
}

void put_latex(FILE *out, const char *text) {
    for (character each; next_character(&text, &each);) {
        const char *command = look_up(latex_commands, each.code);
        if (command)
            fputs(command, out);
        else if (each.code == '-' && *text == '-')
            fputs("-{}", out);
        else if (latex_has_glyph(each.code))
            fprintf(out, "%.*s", each.length, each.bytes);
        else
            fprintf(out, "{[}U+%04X{]}", each.code);
    }
}

static bool starts_formula(const char *text) {
    for (character each; next_character(&text, &each);)
        if (each.code != ' ')
            return each.code < 0x7f && strchr("=+-@", (int)each.code);
    return false;
}

void put_csv(FILE *out, const char *text) {
    if (!text)
        return;
    const char *quote = strpbrk(text, ",;\"") ? "\"" : "";
    fprintf(out, "%s%s", quote, starts_formula(text) ? "'" : "");
    put_replacing(out, text, (const replacement[]){{'"', "\"\""}, {0}});
    fputs(quote, out);
}

/* Octal escapes are decoded after gnuplot has looked for commands and macros in the line. */
static const replacement gnuplot_escapes[] = {
    {'%', "%%"}, {'`', "\\140"}, {'"', "\\042"}, {'\'', "\\047"}, {'\\', "\\134"}, {'@', "\\100"},
    {0}};

/* The svg terminal copies "&#x" and "]]>" as they are, which would be markup; a space parts them.
 */
static void put_quoted(FILE *out, const char *text, const replacement *list) {
    fputc('"', out);
    for (character each; next_character(&text, &each);) {
        put_character(out, each, list);
        if ((each.code == '&' && *text == '#') || (each.code == ']' && !strncmp(text, "]>", 2)))
            fputc(' ', out);
    }
    fputc('"', out);
}

void put_gnuplot(FILE *out, const char *text) {
    put_quoted(out, text, gnuplot_escapes + 1);
}

void put_gnuplot_format(FILE *out, const char *text) {
    put_quoted(out, text, gnuplot_escapes);
}
