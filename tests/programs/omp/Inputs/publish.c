#pragma omp declare target
void publish_elsewhere(int **slot, int *variable) {
  *slot = variable;
}
#pragma omp end declare target
