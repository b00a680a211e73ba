/* Loads MPI late and privately, as an interpreter does. */
#include <dlfcn.h>
#include <stddef.h>

int main(int argc, char** argv) {
  void* module = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
  if (module == NULL) return 2;
  return ((int (*)(void))dlsym(module, "main"))();
}
