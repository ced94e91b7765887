/* With OMP_PROC_BIND, OMP_PLACES or GOMP_CPU_AFFINITY set, OpenMP pins the main thread to one core
 * before main(). Every other thread and process would inherit that core, and some settings put a
 * whole team on it. So a program that links this keeps those variables from OpenMP. The commands
 * that it starts still get them. */
#ifndef MACHINE_UNBOUND_H
#define MACHINE_UNBOUND_H

/* The first such setting, as NAME=VALUE, or NULL. */
const char *ignored_thread_binding(void);

#endif
