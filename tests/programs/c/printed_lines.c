// Every line that a kernel prints arrives whole, before the host's next, and as the host prints it.
#include <assert.h>
#include <openacc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FORMATS(name)                                                                              \
  "%5d|%-*ld|%.*f|%.3s|%8s|%c|%%|%zu|%#hhx|%+.2e|%s|%s\n", -7, 6, -(1L << 40), 2, 3.14159, name,     \
      "ab", 'x', (size_t)-1, 300, 1e-300, "", "12345678"

int main(void) {
  int count = acc_get_device_type() == acc_device_nvidia ? 1000000 : 2000;
  char name[3] = {'x', 'y', 'z'}, line[200], expected[200];
  FILE *file = tmpfile();
  dup2(fileno(file), STDOUT_FILENO);
  printf("first\n");
#pragma acc parallel loop async(1)
  for (int i = 0; i < count; i++)
    printf("cell %d is %g\n", i, i * 0.5);
#pragma acc serial copyin(name) async(1)
  printf(FORMATS(name));
#pragma acc wait(1)
  printf("last\n");
  fflush(stdout);

  rewind(file);
  char *seen = calloc(count, 1);
  assert(!strcmp(fgets(line, sizeof line, file), "first\n"));
  for (int k = 0, i; k < count; k++) {
    assert(sscanf(fgets(line, sizeof line, file), "cell %d", &i) == 1 && !seen[i]++);
    snprintf(expected, sizeof expected, "cell %d is %g\n", i, i * 0.5);
    assert(!strcmp(line, expected));
  }
  snprintf(expected, sizeof expected, FORMATS(name));
  assert(!strcmp(fgets(line, sizeof line, file), expected));
  assert(!strcmp(fgets(line, sizeof line, file), "last\n"));
}
