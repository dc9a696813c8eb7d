// A ring of cells shared among MPI ranks, each on its own device. Every step moves the values one
// cell along, so each rank needs its neighbour's last cell.
//
//   OMPI_CC=gwcc mpicc -acc -O2 halo.c && mpirun -n 2 ./a.out
#include <mpi.h>
#include <openacc.h>
#include <stdio.h>

enum { CELLS = 1000, STEPS = 30 };

// Ranks on one machine take its devices in turn.
static void pick_device(void) {
  MPI_Comm machine;
  int local_rank;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  MPI_Comm_rank(machine, &local_rank);
  MPI_Comm_free(&machine);
  acc_device_t type = acc_get_device_type();
  acc_set_device_num(local_rank % acc_get_num_devices(type), type);
}

// Cell 0 is the halo. With a CUDA-aware MPI, `host_data use_device(cells)` replaces the updates.
static void exchange(int *cells, int rank, int ranks) {
#pragma acc update self(cells[CELLS : 1])
  MPI_Sendrecv(&cells[CELLS], 1, MPI_INT, (rank + 1) % ranks, 0, &cells[0], 1, MPI_INT,
               (rank + ranks - 1) % ranks, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
#pragma acc update device(cells[0 : 1])
}

int main(int argc, char **argv) {
  int rank, ranks;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  pick_device();

  int cells[CELLS + 1], moved[CELLS + 1];
  for (int i = 0; i <= CELLS; i++)
    cells[i] = rank * CELLS + i - 1;
#pragma acc data copy(cells) create(moved)
  for (int step = 0; step < STEPS; step++) {
    exchange(cells, rank, ranks);
#pragma acc parallel loop
    for (int i = 1; i <= CELLS; i++)
      moved[i] = cells[i - 1];
#pragma acc parallel loop
    for (int i = 1; i <= CELLS; i++)
      cells[i] = moved[i];
  }

  int wrong = 0, ring = ranks * CELLS;
  for (int i = 1; i <= CELLS; i++)
    wrong += cells[i] != (rank * CELLS + i - 1 - STEPS + ring) % ring;
  printf("rank %d of %d on device %d: %d wrong cells\n", rank, ranks,
         acc_get_device_num(acc_get_device_type()), wrong);
  MPI_Finalize();
  return wrong != 0;
}
