/* Preloaded into texmigrate. Each look at a clock finds it an hour later. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <time.h>

int clock_gettime(clockid_t clock, struct timespec *now) {
  static _Atomic long looks;
  const int status = ((int (*)(clockid_t, struct timespec *))dlsym(RTLD_NEXT, "clock_gettime"))(clock, now);
  now->tv_sec += 3600 * ++looks;
  return status;
}
