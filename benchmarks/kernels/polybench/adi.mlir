// Heat diffusion by alternating directions: each half step solves one tridiagonal system a line.
func.func @kernel(%u: memref<${N}x${N}xf64>, %v: memref<${N}x${N}xf64>, %p: memref<${N}x${N}xf64>,
                  %q: memref<${N}x${N}xf64>)
    attributes {no_inline} {
  %two = arith.constant 2.0 : f64
  %one = arith.constant 1.0 : f64
  %zero = arith.constant 0.0 : f64
  %points = arith.constant ${N}.0 : f64
  %steps = arith.constant ${T}.0 : f64
  %prod = arith.mulf %points, %points fastmath<contract> : f64
  %rate_y = arith.divf %prod, %steps fastmath<contract> : f64
  %rate_x = arith.mulf %two, %rate_y fastmath<contract> : f64
  %neg_rate_x = arith.negf %rate_x fastmath<contract> : f64
  %side_x = arith.divf %neg_rate_x, %two fastmath<contract> : f64
  %neg_rate_y = arith.negf %rate_y fastmath<contract> : f64
  %side_y = arith.divf %neg_rate_y, %two fastmath<contract> : f64
  %centre_x = arith.addf %one, %rate_x fastmath<contract> : f64
  %centre_y = arith.addf %one, %rate_y fastmath<contract> : f64
  affine.for %t = 0 to ${T} {
    // Implicit along columns, from u to v. Elimination leaves x[j] = p[j] x[j + 1] + q[j].
    affine.for %i = 1 to ${N - 1} {
      affine.store %one, %v[0, %i] : memref<${N}x${N}xf64>
      affine.store %zero, %p[%i, 0] : memref<${N}x${N}xf64>
      %v_0i = affine.load %v[0, %i] : memref<${N}x${N}xf64>
      affine.store %v_0i, %q[%i, 0] : memref<${N}x${N}xf64>
      affine.for %j = 1 to ${N - 1} {
        %neg_side_x = arith.negf %side_x fastmath<contract> : f64
        %p_i_jm1 = affine.load %p[%i, %j - 1] : memref<${N}x${N}xf64>
        %prod2 = arith.mulf %side_x, %p_i_jm1 fastmath<contract> : f64
        %sum = arith.addf %prod2, %centre_x fastmath<contract> : f64
        %quot = arith.divf %neg_side_x, %sum fastmath<contract> : f64
        affine.store %quot, %p[%i, %j] : memref<${N}x${N}xf64>
        %neg_side_y = arith.negf %side_y fastmath<contract> : f64
        %u_j_im1 = affine.load %u[%j, %i - 1] : memref<${N}x${N}xf64>
        %prod3 = arith.mulf %neg_side_y, %u_j_im1 fastmath<contract> : f64
        %prod4 = arith.mulf %two, %side_y fastmath<contract> : f64
        %sum2 = arith.addf %one, %prod4 fastmath<contract> : f64
        %u_ji = affine.load %u[%j, %i] : memref<${N}x${N}xf64>
        %prod5 = arith.mulf %sum2, %u_ji fastmath<contract> : f64
        %sum3 = arith.addf %prod3, %prod5 fastmath<contract> : f64
        %u_j_ip1 = affine.load %u[%j, %i + 1] : memref<${N}x${N}xf64>
        %prod6 = arith.mulf %side_y, %u_j_ip1 fastmath<contract> : f64
        %diff = arith.subf %sum3, %prod6 fastmath<contract> : f64
        %q_i_jm1 = affine.load %q[%i, %j - 1] : memref<${N}x${N}xf64>
        %prod7 = arith.mulf %side_x, %q_i_jm1 fastmath<contract> : f64
        %diff2 = arith.subf %diff, %prod7 fastmath<contract> : f64
        %p_i_jm1_2 = affine.load %p[%i, %j - 1] : memref<${N}x${N}xf64>
        %prod8 = arith.mulf %side_x, %p_i_jm1_2 fastmath<contract> : f64
        %sum4 = arith.addf %prod8, %centre_x fastmath<contract> : f64
        %quot2 = arith.divf %diff2, %sum4 fastmath<contract> : f64
        affine.store %quot2, %q[%i, %j] : memref<${N}x${N}xf64>
      }
      affine.store %one, %v[${N - 1}, %i] : memref<${N}x${N}xf64>
      affine.for %j_back = 0 to ${N - 2} {
        %j = affine.apply affine_map<(back) -> (${N - 2} - back)>(%j_back)
        %p_ij = affine.load %p[%i, %j] : memref<${N}x${N}xf64>
        %v_jp1_i = affine.load %v[%j + 1, %i] : memref<${N}x${N}xf64>
        %prod2 = arith.mulf %p_ij, %v_jp1_i fastmath<contract> : f64
        %q_ij = affine.load %q[%i, %j] : memref<${N}x${N}xf64>
        %sum = arith.addf %prod2, %q_ij fastmath<contract> : f64
        affine.store %sum, %v[%j, %i] : memref<${N}x${N}xf64>
      }
    }
    // Implicit along rows, from v to u.
    affine.for %i = 1 to ${N - 1} {
      affine.store %one, %u[%i, 0] : memref<${N}x${N}xf64>
      affine.store %zero, %p[%i, 0] : memref<${N}x${N}xf64>
      %u_i0 = affine.load %u[%i, 0] : memref<${N}x${N}xf64>
      affine.store %u_i0, %q[%i, 0] : memref<${N}x${N}xf64>
      affine.for %j = 1 to ${N - 1} {
        %neg_side_y = arith.negf %side_y fastmath<contract> : f64
        %p_i_jm1 = affine.load %p[%i, %j - 1] : memref<${N}x${N}xf64>
        %prod2 = arith.mulf %side_y, %p_i_jm1 fastmath<contract> : f64
        %sum = arith.addf %prod2, %centre_y fastmath<contract> : f64
        %quot = arith.divf %neg_side_y, %sum fastmath<contract> : f64
        affine.store %quot, %p[%i, %j] : memref<${N}x${N}xf64>
        %neg_side_x = arith.negf %side_x fastmath<contract> : f64
        %v_im1_j = affine.load %v[%i - 1, %j] : memref<${N}x${N}xf64>
        %prod3 = arith.mulf %neg_side_x, %v_im1_j fastmath<contract> : f64
        %prod4 = arith.mulf %two, %side_x fastmath<contract> : f64
        %sum2 = arith.addf %one, %prod4 fastmath<contract> : f64
        %v_ij = affine.load %v[%i, %j] : memref<${N}x${N}xf64>
        %prod5 = arith.mulf %sum2, %v_ij fastmath<contract> : f64
        %sum3 = arith.addf %prod3, %prod5 fastmath<contract> : f64
        %v_ip1_j = affine.load %v[%i + 1, %j] : memref<${N}x${N}xf64>
        %prod6 = arith.mulf %side_x, %v_ip1_j fastmath<contract> : f64
        %diff = arith.subf %sum3, %prod6 fastmath<contract> : f64
        %q_i_jm1 = affine.load %q[%i, %j - 1] : memref<${N}x${N}xf64>
        %prod7 = arith.mulf %side_y, %q_i_jm1 fastmath<contract> : f64
        %diff2 = arith.subf %diff, %prod7 fastmath<contract> : f64
        %p_i_jm1_2 = affine.load %p[%i, %j - 1] : memref<${N}x${N}xf64>
        %prod8 = arith.mulf %side_y, %p_i_jm1_2 fastmath<contract> : f64
        %sum4 = arith.addf %prod8, %centre_y fastmath<contract> : f64
        %quot2 = arith.divf %diff2, %sum4 fastmath<contract> : f64
        affine.store %quot2, %q[%i, %j] : memref<${N}x${N}xf64>
      }
      affine.store %one, %u[%i, ${N - 1}] : memref<${N}x${N}xf64>
      affine.for %j_back = 0 to ${N - 2} {
        %j = affine.apply affine_map<(back) -> (${N - 2} - back)>(%j_back)
        %p_ij = affine.load %p[%i, %j] : memref<${N}x${N}xf64>
        %u_i_jp1 = affine.load %u[%i, %j + 1] : memref<${N}x${N}xf64>
        %prod2 = arith.mulf %p_ij, %u_i_jp1 fastmath<contract> : f64
        %q_ij = affine.load %q[%i, %j] : memref<${N}x${N}xf64>
        %sum = arith.addf %prod2, %q_ij fastmath<contract> : f64
        affine.store %sum, %u[%i, %j] : memref<${N}x${N}xf64>
      }
    }
  }
  return
}
