#pragma omp declare target
int whoami(void);
int levels_after_region(void);
void share_teams(int *owners, int n);
void sum_reversed(int *tile, int n, int *sum, int *parts);
int sum_in_parallel(int n);
int take_ticket(int *next);
void count(int *counter);
#pragma omp end declare target
