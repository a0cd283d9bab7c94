/* Preloaded into texmigrate. The Nth call to fsync or rename runs a shell command first, and fails if that does. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int fails(const char *function, int *calls) {
  if (strcmp(function, getenv("FAULT_IN")) != 0 || ++*calls != atoi(getenv("FAULT_AT"))) return 0;
  unsetenv("LD_PRELOAD");
  if (pclose(popen(getenv("FAULT_DO"), "w")) == 0) return 0;
  errno = ENOSPC;
  return 1;
}

int fsync(int file) {
  static int calls;
  return fails("fsync", &calls) ? -1 : ((int (*)(int))dlsym(RTLD_NEXT, "fsync"))(file);
}

int rename(const char *from, const char *to) {
  static int calls;
  return fails("rename", &calls) ? -1 : ((int (*)(const char *, const char *))dlsym(RTLD_NEXT, "rename"))(from, to);
}
