#ifndef GB_CPU_NAME_H
#define GB_CPU_NAME_H

enum { GB_CPU_NAME_SIZE = 256 };

/* A name that tells one model of CPU from another. `root` is put before /proc: "" but in tests. */
void gb_cpu_name(const char *root, char name[GB_CPU_NAME_SIZE]);

#endif
