/* Atomic writes, with and without nameless files, and the checksum. */
#include "base/checksum.h"
#include "base/files.h"
#include "base/status.h"
#include "tests/support/scratch.h"
#include "tests/support/testing.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static bool like_nfs;

/* Takes libc's place in this program, to play a file system without O_TMPFILE. */
int open_or_refuse(const char *path, int flags, int mode) __asm__("open");
int open_or_refuse(const char *path, int flags, int mode) {
    if (like_nfs && (flags & O_TMPFILE) == O_TMPFILE) {
        errno = EOPNOTSUPP;
        return -1;
    }
    return openat(AT_FDCWD, path, flags, mode);
}

static gb_status put_text(FILE *out, const void *text) {
    fputs(text, out);
    return GB_OK;
}

static gb_status put_and_fail(FILE *out, const void *text) {
    fputs(text, out);
    return gb_fail(GB_FAILED, "the writer gave up");
}

static gb_status put_and_die(FILE *out, const void *text) {
    fputs(text, out);
    fflush(out);
    raise(SIGKILL);
    return GB_OK;
}

/* A second writer in the same folder must leave this one's draft alone. */
static gb_status put_around_another(FILE *out, const void *path) {
    fputs("outer", out);
    fflush(out);
    return io_write_atomically(path, put_text, "inner");
}

static void assert_holds(const char *path, const char *wanted) {
    char *text;
    assert_ok(io_read_file(path, 100, &text, NULL));
    assert_string_equal(text, wanted);
    free(text);
}

static void the_old_file_survives_every_failure(void **state) {
    (void)state;
    for (int form = 0; form < 2; form++) {
        like_nfs = form;
        const char *folder = scratch_path("a/b"), *path = scratch_path("a/b/out");
        assert_ok(io_make_folders(folder));
        assert_ok(io_write_atomically(path, put_text, "old"));
        assert_refused(io_write_atomically(path, put_and_fail, "new"), GB_FAILED, "gave up");
        assert_int_equal(scratch_count(folder), 1);
        pid_t child = fork();
        if (child == 0)
            _exit((int)io_write_atomically(path, put_and_die, "new"));
        int status;
        assert_true(waitpid(child, &status, 0) == child && WIFSIGNALED(status));
        assert_holds(path, "old");
        assert_ok(io_write_atomically(path, put_around_another, path));
        assert_holds(path, "outer");
        assert_int_equal(scratch_count(folder), 1);
    }
    like_nfs = false;
}

static void links_and_modes_are_kept(void **state) {
    (void)state;
    const char *target = scratch_text("target", "old"), *link = scratch_path("link");
    assert_true(chmod(target, 0640) == 0 && symlink(target, link) == 0);
    assert_ok(io_write_atomically(link, put_text, "new"));
    assert_holds(target, "new");
    struct stat facts;
    assert_true(stat(target, &facts) == 0 && (facts.st_mode & 0777) == 0640);
}

static void devices_and_descriptors_are_written_in_place(void **state) {
    (void)state;
    assert_refused(io_write_atomically("/dev/full", put_text, "x"), GB_FAILED, "No space left");
    FILE *log = fopen(scratch_text("log", "first "), "a");
    require(log, "cannot open the log");
    char name[32];
    snprintf(name, sizeof name, "/dev/fd/%d", fileno(log));
    assert_ok(io_write_atomically(name, put_text, "second"));
    fclose(log);
    assert_holds(scratch_path("log"), "first second");
}

static void bad_destinations_are_found_beforehand(void **state) {
    (void)state;
    assert_ok(io_make_folders(scratch_path("empty")));
    assert_ok(io_check_writable(scratch_path("empty/new")));
    assert_int_equal(scratch_count(scratch_path("empty")), 0);
    scratch_text("file", "");
    assert_refused(io_check_writable(scratch_path("no/new")), GB_INVALID, "does not exist");
    assert_refused(io_check_writable(scratch_path("empty")), GB_INVALID, "Is a directory");
    assert_refused(io_check_writable(scratch_path("file/new")), GB_INVALID, "Not a directory");
    assert_refused(io_check_writable(""), GB_INVALID, "cannot write");
    assert_refused(io_make_folders(scratch_path("file/new")), GB_INVALID, "Not a directory");
}

static void reading_stops_at_the_limit(void **state) {
    (void)state;
    char *text;
    size_t length;
    assert_ok(io_read_file(scratch_text("four", "1234"), 4, &text, &length));
    assert_int_equal(length, 4);
    free(text);
    assert_refused(io_read_file(scratch_path("four"), 3, &text, NULL), GB_INVALID, "limit of 3");
    assert_refused(io_read_file("/dev/zero", 1 << 20, &text, NULL), GB_INVALID, "limit");
}

static void the_checksum_notices_every_bit_and_the_length(void **state) {
    (void)state;
    unsigned char bytes[70] = {0};
    uint64_t plain = io_checksum(0, bytes, sizeof bytes);
    for (size_t bit = 0; bit < 8 * sizeof bytes; bit++) {
        bytes[bit / 8] = (unsigned char)(1 << bit % 8);
        assert_true(io_checksum(0, bytes, sizeof bytes) != plain);
        bytes[bit / 8] = 0;
    }
    assert_true(io_checksum(0, bytes, sizeof bytes - 1) != plain);
    assert_true(io_checksum(1, bytes, sizeof bytes) != plain);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_old_file_survives_every_failure),
        cmocka_unit_test(links_and_modes_are_kept),
        cmocka_unit_test(devices_and_descriptors_are_written_in_place),
        cmocka_unit_test(bad_destinations_are_found_beforehand),
        cmocka_unit_test(reading_stops_at_the_limit),
        cmocka_unit_test(the_checksum_notices_every_bit_and_the_length),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
