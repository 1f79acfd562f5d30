// The helpers that are compiled apart from the kernels. They are named and called as Fortran's are.
typedef void helper(const int *length, double *to, const double *from);
helper far_copy_, far_blend_, far_through_work_, far_twice_, far_overrun_, far_counted_;
