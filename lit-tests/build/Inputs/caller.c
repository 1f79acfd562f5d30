#include <stdio.h>
#include <stdlib.h>

#include "kernels.h"
/* Twice, to try its guard. */
#include "kernels.h"

int main(void) {
    double values[] = {1, 2, 3, 4};
    skewer_memref_1d_f64 view = {values, values, 0, {4}, {1}};
    scale(4, values, values, 0, 4, 1);
    _mlir_ciface_scale(0.5, &view);
    printf("%g %g %g %g\n", values[0], values[1], values[2], values[3]);

    skewer_memref_2d_f32 all;
    _mlir_ciface_filled(&all, 1.5f);
    printf("%dx%d of %g\n", (int)all.sizes[0], (int)all.sizes[1], all.aligned[all.offset + all.strides[0] + 2]);
    free(all.allocated);

    skewer_results_several results;
    _mlir_ciface_several(&results, -5);
    printf("%d %g %d\n", results.result0, results.result1, results.result2);

    mlir_show_it(11);
    mlir_switch(12);
    return 0;
}
