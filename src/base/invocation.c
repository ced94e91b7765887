#include "base/invocation.h"

#include <string.h>

static char *no_words[] = {"gpubench", NULL};
static char **remembered = no_words;

void invocation_remember(char **words) {
    remembered = words;
}

char *const *invocation_words(void) {
    return remembered;
}

static char *append_word(char *end, const char *word) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
                                "%+,-./:=@_";
    *end++ = ' ';
    if (*word && !word[strspn(word, plain)])
        return stpcpy(end, word);
    *end++ = '\'';
    for (; *word; word++)
        end = *word == '\'' ? stpcpy(end, "'\\''") : mempcpy(end, word, 1);
    return stpcpy(end, "'");
}

const char *invocation_text(arena *owner) {
    size_t size = sizeof "gpubench";
    for (char **word = remembered + 1; *word; word++)
        size += 4 * strlen(*word) + 3;
    char *text = arena_allocate(owner, size, 1);
    char *end = text ? stpcpy(text, "gpubench") : NULL;
    for (char **word = remembered + 1; end && *word; word++)
        end = append_word(end, *word);
    return text;
}
