// A region reaches all the members that it maps of one struct, deferred or not.
#include <stdlib.h>

typedef struct {
  float y[12];
  int n;
  short x[12];
} State;

struct {
  int *first;
  double scale;
  int *last;
} *ends;

static int follows_first_member(void) {
  int to = 0, from = 2;
  ends = malloc(sizeof *ends);
  ends->first = &to, ends->scale = 3, ends->last = &from;
#pragma omp target map(ends->first[0 : 1]) map(to : ends->last[0 : 1], ends->scale)
  *ends->first = ends->scale * *ends->last;
  free(ends);
  return to == 6;
}

int main(void) {
  State own = {.n = 10, .x = {[9] = 3}}, *p = malloc(sizeof *p);
  *p = own;
#pragma omp target parallel for map(p->y[0 : 10]) map(to : p->x, p->n) nowait
  for (int i = 0; i < p->n; i++)
    p->y[i] = p->x[i];
#pragma omp target parallel for map(own.y[0 : 10]) map(to : own.x, own.n) nowait
  for (int i = 0; i < own.n; i++)
    own.y[i] = own.x[i];
#pragma omp taskwait
  int is_right = p->y[9] == 3 && own.y[9] == 3;
  free(p);
  return !is_right || !follows_first_member();
}
