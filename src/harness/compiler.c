#include "harness/compiler.h"

#include "base/checksum.h"
#include "base/files.h"
#include "base/folders.h"
#include "base/host.h"
#include "base/process.h"
#include "base/status.h"

#include <errno.h>
#include <glob.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>
#include <wordexp.h>

/* The CPU's side must be at its best, so it gets this machine's instructions. -Bsymbolic keeps a
 * function that shares a name with one of libc's the user's own. */
#define HOST_FLAGS "-O3 -march=native -fopenmp -fPIC -shared -Werror=return-type -Wl,-Bsymbolic"
#define CUDA_FLAGS                                                                                 \
    "-O3 -arch=native -lineinfo -shared "                                                          \
    "-Xcompiler=-march=native,-fopenmp,-fPIC,-Werror=return-type -Xlinker=-Bsymbolic"

typedef struct {
    const char *extension, *variable, *program, *flags, *remedy;
} language;

static const language languages[] = {
    {".c", "CC", "cc", HOST_FLAGS, "a C compiler"},
    {".cpp", "CXX", "c++", HOST_FLAGS, "a C++ compiler"},
    {".cc", "CXX", "c++", HOST_FLAGS, "a C++ compiler"},
    {".cu", "NVCC", "nvcc", CUDA_FLAGS, "the CUDA toolkit (a .c file needs none)"},
};

static const char *const scratch_files[] = {"include", "source", "workload.cu", "workload.so"};
enum { HEADERS_LINK, SOURCE_LINK, WRAPPER, OBJECT };

static const language *language_of(const char *path) {
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < GB_COUNT_OF(languages); i++)
        if (strcmp(extension, languages[i].extension) == 0)
            return &languages[i];
    return NULL;
}

bool is_source_file(const char *path) {
    return language_of(path) != NULL;
}

static gb_status add_word(compiler *self, pointer_list *words, const char *word) {
    char *kept = arena_print(&self->owned, "%s", word);
    return kept ? pointer_list_add(words, &self->owned, kept) : GB_NO_MEMORY;
}

static gb_status add_words(compiler *self, pointer_list *words, const char *text) {
    wordexp_t split;
    if (wordexp(text, &split, WRDE_NOCMD) != 0)
        return gb_fail(
            GB_INVALID,
            "'%s' is not a list of words: close each quote, and put | & ; < > ( ) { } $( "
            "and ` in single quotes",
            text);
    gb_status status = GB_OK;
    for (size_t i = 0; i < split.we_wordc && status == GB_OK; i++)
        status = add_word(self, words, split.we_wordv[i]);
    wordfree(&split);
    return status;
}

static bool find_program(const char *name, char path[PATH_MAX]) {
    if (strchr(name, '/'))
        return path_join(path, "", name) == GB_OK && access(path, X_OK) == 0;
    const char *search = getenv("PATH"), *toolkit = getenv("CUDA_HOME");
    for (const char *at = search; at; at = strchr(at, ':') ? strchr(at, ':') + 1 : NULL)
        if (snprintf(path, PATH_MAX, "%.*s/%s", (int)strcspn(at, ":"), at, name) < PATH_MAX &&
            access(path, X_OK) == 0)
            return true;
    return snprintf(path, PATH_MAX, "%s/bin/%s", toolkit ? toolkit : "/usr/local/cuda", name) <
               PATH_MAX &&
           access(path, X_OK) == 0;
}

/* In the build folder, or as seen from the installed program. */
static gb_status find_headers(char folder[PATH_MAX]) {
    static const char *const places[] = {"include", "../include"};
    char program[PATH_MAX], path[PATH_MAX];
    const char *ours = realpath(PROCESS_SELF, program) ? dirname(program) : ".";
    for (size_t i = 0; i < GB_COUNT_OF(places); i++)
        if (path_join(folder, ours, places[i]) == GB_OK &&
            path_join(path, folder, "gpubench_workload.h") == GB_OK && access(path, R_OK) == 0)
            return GB_OK;
    return gb_fail(GB_FAILED, "gpubench_workload.h is not in %s; install gpubench again", folder);
}

static gb_status add_run_path(compiler *self, const char *folder) {
    char relative[PATH_MAX], absolute[PATH_MAX];
    GB_TRY(path_join(relative, self->folder && *folder != '/' ? self->folder : "", folder));
    if (!realpath(relative, absolute))
        return GB_OK;
    GB_TRY(add_words(self, &self->flags, "-Xlinker -rpath -Xlinker"));
    return add_word(self, &self->flags, absolute);
}

/* A library that the linker finds must be found when the object is loaded, too. */
static gb_status add_libraries(compiler *self) {
    for (size_t i = 0, count = self->flags.count; i < count; i++) {
        const char *word = self->flags.items[i];
        if (strncmp(word, "-L", 2) == 0 && (word[2] || i + 1 < count))
            GB_TRY(add_run_path(self, word[2] ? word + 2 : self->flags.items[i + 1]));
    }
    char program[PATH_MAX], libraries[PATH_MAX];
    if (self->is_cuda && realpath(self->program.items[0], program)) {
        GB_TRY(path_join(libraries, dirname(program), "../lib64"));
        GB_TRY(add_run_path(self, libraries));
    }
    return add_words(self, &self->flags, self->is_cuda ? "-lgomp" : "-lm");
}

gb_status compiler_choose(compiler *self, const char *source, const build_settings *settings) {
    const language *spoken = language_of(source);
    const char *chosen = getenv(spoken->variable);
    char program[PATH_MAX];
    self->source = source;
    self->folder = settings->folder;
    self->is_cuda = strcmp(spoken->extension, ".cu") == 0;
    if (!realpath(source, self->absolute))
        return gb_fail(GB_INVALID, "cannot read %s: %s", source, strerror(errno));
    GB_TRY(add_words(self, &self->program, chosen && *chosen ? chosen : spoken->program));
    if (self->program.count == 0 || !find_program(self->program.items[0], program))
        return gb_fail(GB_INVALID, "%s needs %s, which was not found; install %s, or set %s",
                       source, chosen && *chosen ? chosen : spoken->program, spoken->remedy,
                       spoken->variable);
    if (!(self->program.items[0] = arena_print(&self->owned, "%s", program)))
        return GB_NO_MEMORY;
    GB_TRY(add_words(self, &self->program, spoken->flags));
    for (size_t i = 0; i < settings->flags.count; i++)
        GB_TRY(add_words(self, &self->flags, settings->flags.items[i]));
    GB_TRY(add_libraries(self));
    return find_headers(self->headers);
}

void compiler_free(compiler *self) {
    char path[PATH_MAX];
    for (size_t i = 0; *self->scratch && i < GB_COUNT_OF(scratch_files); i++)
        if (path_join(path, self->scratch, scratch_files[i]) == GB_OK)
            (void)unlink(path); /* not all of them exist */
    if (*self->scratch)
        (void)rmdir(self->scratch);
    arena_free(&self->owned);
}

static uint64_t add_text(uint64_t sum, const char *text) {
    return io_checksum(sum, text ? text : "", text ? strlen(text) : 0);
}

/* A home folder may be shared by machines, and "native" means another CPU and card on each. */
static uint64_t add_machine(uint64_t sum) {
    struct utsname system;
    gb_vector_level level = gb_host_vector_level();
    sum = io_checksum(add_text(sum, uname(&system) == 0 ? system.nodename : NULL), &level,
                      sizeof level);
    glob_t cards;
    if (glob("/dev/nvidia[0-9]*", 0, NULL, &cards) == 0) {
        for (size_t i = 0; i < cards.gl_pathc; i++)
            sum = add_text(sum, cards.gl_pathv[i]);
        globfree(&cards);
    }
    return sum;
}

uint64_t compiler_identity(const compiler *self) {
    static const char *const variables[] = {
        "CPATH",      "C_INCLUDE_PATH",    "CPLUS_INCLUDE_PATH", "LIBRARY_PATH",
        "NVCC_CCBIN", "NVCC_APPEND_FLAGS", "NVCC_PREPEND_FLAGS", "CUDA_VISIBLE_DEVICES"};
    char folder[PATH_MAX];
    uint64_t sum = add_text(add_text(add_machine(0), self->absolute), self->headers);
    sum = add_text(sum, realpath(self->folder ? self->folder : ".", folder));
    for (size_t i = 0; i < self->program.count; i++)
        sum = add_text(sum, self->program.items[i]);
    for (size_t i = 0; i < self->flags.count; i++)
        sum = add_text(sum, self->flags.items[i]);
    for (size_t i = 0; i < GB_COUNT_OF(variables); i++)
        sum = add_text(sum, getenv(variables[i]));
    struct stat program;
    return stat(self->program.items[0], &program) == 0
               ? io_checksum(sum, &program.st_mtim, sizeof program.st_mtim)
               : sum;
}

static gb_status scratch_path(compiler *self, int which, char path[PATH_MAX]) {
    if (!*self->scratch) {
        const char *folder = getenv("TMPDIR");
        GB_TRY(path_join(path, folder && *folder == '/' ? folder : P_tmpdir, "gpubench-XXXXXX"));
        if (!mkdtemp(path))
            return gb_fail(GB_FAILED, "cannot create %s: %s", path, strerror(errno));
        memcpy(self->scratch, path, strlen(path) + 1);
    }
    return path_join(path, self->scratch, scratch_files[which]);
}

/* nvcc pastes paths into shell commands, so it is shown none that a shell would read as more. */
static bool is_plain_for(const compiler *self, const char *path) {
    return !self->is_cuda || !path[strcspn(path, "\"'`$\\,;&|<>(){}*?#!\n")];
}

static gb_status link_to(compiler *self, int which, const char *folder, char path[PATH_MAX]) {
    GB_TRY(scratch_path(self, which, path));
    if (symlink(folder, path) != 0 && errno != EEXIST)
        return gb_fail(GB_FAILED, "cannot create %s: %s", path, strerror(errno));
    return GB_OK;
}

static gb_status write_wrapper(FILE *out, const void *name) {
    fprintf(out, strchr(name, '"') ? "#include <source/%s>\n" : "#include \"source/%s\"\n",
            (const char *)name);
    return GB_OK;
}

static gb_status add_source(compiler *self, pointer_list *words) {
    char path[PATH_MAX], folder[PATH_MAX];
    if (!is_plain_for(self, self->headers))
        GB_TRY(link_to(self, HEADERS_LINK, self->headers, path));
    GB_TRY(add_word(self, words, "-I"));
    GB_TRY(add_word(self, words, is_plain_for(self, self->headers) ? self->headers : path));
    if (is_plain_for(self, self->absolute))
        return add_word(self, words, self->absolute);
    GB_TRY(link_to(self, SOURCE_LINK, dirname(memcpy(folder, self->absolute, PATH_MAX)), path));
    GB_TRY(add_word(self, words, "-I"));
    GB_TRY(add_word(self, words, self->scratch));
    GB_TRY(scratch_path(self, WRAPPER, path));
    GB_TRY(io_write_disposable(path, write_wrapper, strrchr(self->absolute, '/') + 1));
    return add_word(self, words, path);
}

/* `output` is NULL for the list of files, which comes back in `ran`. */
static gb_status run_compiler(compiler *self, const char *output, process_outcome *ran) {
    pointer_list words = {0};
    for (size_t i = 0; i < self->program.count; i++)
        GB_TRY(pointer_list_add(&words, &self->owned, self->program.items[i]));
    GB_TRY(add_words(self, &words, output ? "-o" : "-M -w"));
    if (output)
        GB_TRY(add_word(self, &words, output));
    GB_TRY(add_source(self, &words));
    for (size_t i = 0; i < self->flags.count; i++)
        GB_TRY(pointer_list_add(&words, &self->owned, self->flags.items[i]));
    GB_TRY(pointer_list_add(&words, &self->owned, NULL));
    GB_TRY(process_run(
        &(process_request){.words = (const char *const *)words.items, .folder = self->folder},
        ran));
    return ran->exit_code == 0 ? GB_OK : gb_fail(GB_INVALID, "%s does not compile", self->source);
}

static void list_if_file(const compiler *self, const char *name, FILE *list) {
    char path[PATH_MAX], real[PATH_MAX];
    struct stat facts;
    if (path_join(path, self->folder && *name != '/' ? self->folder : "", name) == GB_OK &&
        realpath(path, real) && stat(real, &facts) == 0 && S_ISREG(facts.st_mode) &&
        strncmp(real, self->scratch, *self->scratch ? strlen(self->scratch) : 1) != 0)
        fwrite(real, strlen(real) + 1, 1, list);
}

/* Unescapes the next word of a make rule in place, and gives what follows it. */
static char *take_rule_word(char *word) {
    char *to = word, *from = word;
    for (; *from && *from != ' ' && *from != '\n'; *to++ = *from++)
        from += (from[0] == '\\' && (from[1] == ' ' || from[1] == '#')) ||
                (from[0] == '$' && from[1] == '$');
    from += *from != '\0';
    *to = '\0';
    return from;
}

/* -lNAME may be a static library in one of the user's folders, whose code is then copied in. */
static void list_static_library(const compiler *self, const char *name, FILE *list) {
    char path[PATH_MAX];
    for (size_t i = 0; i + 1 < self->flags.count; i++) {
        const char *word = self->flags.items[i];
        if (strncmp(word, "-L", 2) == 0 &&
            snprintf(path, sizeof path, "%s/lib%s.a",
                     word[2] ? word + 2 : (const char *)self->flags.items[i + 1], name) < PATH_MAX)
            list_if_file(self, path, list);
    }
}

gb_status compiler_list_files(compiler *self, char **paths, size_t *length) {
    process_outcome ran = {0};
    FILE *list = open_memstream(paths, length);
    if (!list)
        return gb_fail(GB_NO_MEMORY, "out of host memory");
    gb_status status = run_compiler(self, NULL, &ran);
    list_if_file(self, self->absolute, list);
    for (char *word = ran.output, *next; status == GB_OK && *word; word = next) {
        next = take_rule_word(word);
        list_if_file(self, word, list);
    }
    for (size_t i = 0; i < self->flags.count; i++) {
        const char *word = self->flags.items[i];
        if (strncmp(word, "-l", 2) == 0)
            list_static_library(self, word + 2, list);
        else
            list_if_file(self, word, list);
    }
    free(ran.output);
    return fclose(list) == 0 ? status : gb_fail(GB_NO_MEMORY, "out of host memory");
}

gb_status compiler_build(compiler *self, char object[PATH_MAX]) {
    process_outcome ran = {0};
    GB_TRY(scratch_path(self, OBJECT, object));
    gb_status status = run_compiler(self, object, &ran);
    if (ran.output)
        fputs(ran.output, stderr);
    free(ran.output);
    return status;
}
