/* A dynamic 32-bit program. It ends with status 7 if ld.so has loaded the probe's empty stand-in. */
#define _GNU_SOURCE
#include <link.h>
#include <string.h>

static int is_probe(struct dl_phdr_info* info, size_t size, void* unused) {
  (void)size, (void)unused;
  return strstr(info->dlpi_name, "libhangsight_probe") != NULL;
}

int main(void) { return dl_iterate_phdr(is_probe, NULL) ? 7 : 0; }
