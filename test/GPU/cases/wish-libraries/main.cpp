// Two shared libraries, each with a copy of the shim and a thread_local texture. One is unloaded and loaded again.
#include <cstdio>
#include <dlfcn.h>
#include <thread>

struct Plugin {
  void *library;
  explicit Plugin(const char *path) : library(dlopen(path, RTLD_NOW | RTLD_GLOBAL)) {}
  void bind(float first) const { ((void (*)(float))dlsym(library, "bindTable"))(first); }
  void read(const char *label, float first) const {
    std::thread((void (*)(const char *, float))dlsym(library, "readBoth"), label, first).join();
  }
};

int main() {
  const Plugin first("./first.so"), second("./second.so");
  first.bind(10);
  second.bind(20);
  first.read("first", 100);
  second.read("second", 200);
  dlclose(second.library);
  printf("unloaded: %d\n", !dlopen("./second.so", RTLD_NOW | RTLD_NOLOAD));
  first.read("first", 300);
  const Plugin again("./second.so");
  again.bind(30);
  again.read("again", 400);
}
