// The ranks that an MPI launcher starts on one node share its CPUs. Each program says how many threads it would use.
// RUN: env SKEWER_OPTIONS=ignore-cost clang -O2 -fpass-plugin=%plugin -Werror %s -o %t
// RUN: unset OMP_NUM_THREADS && cpus=$(%t) && share=$((cpus > 1 ? cpus / 2 : 1))
// DEFINE: %{open-mpi} = mpirun.openmpi --allow-run-as-root --oversubscribe --mca plm_rsh_agent false
// DEFINE: %{each-gets} = sort -u | grep -x

// RUN: %{open-mpi} -n 2 --bind-to none %t | %{each-gets} $share
// RUN: %{open-mpi} -n 2 --bind-to none sh -c '%t; true' | %{each-gets} $share
// RUN: %{open-mpi} -n 1 --bind-to none %t | %{each-gets} $cpus
// RUN: %{open-mpi} -n 2 --bind-to hwthread:overload-allowed %t | %{each-gets} 1
// RUN: mpirun.mpich -n 2 %t | %{each-gets} $share
// RUN: mpirun.mpich -n $((2 * cpus)) %t | %{each-gets} 1
// RUN: mpirun.mpich -n 2 -genv OMP_NUM_THREADS 5 %t | %{each-gets} 5

// RUN: env SLURM_STEP_TASKS_PER_NODE='9999(x2),1' SLURM_NODEID=1 %t | %{each-gets} 1
// RUN: env SLURM_STEP_TASKS_PER_NODE='9999(x2),1' SLURM_NODEID=2 %t | %{each-gets} $cpus

#include <stdio.h>

unsigned skewer_nest_threads(void);
double x[300][300];

int main(void) {
  for (int i = 0; i < 300; i++)
    for (int j = 0; j < 300; j++)
      x[i][j] = x[i][j] / 3 + j;
  printf("%u\n", skewer_nest_threads());
}
