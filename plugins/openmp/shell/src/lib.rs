//! The OpenMP passes as a loadable plugin.

skewer_framework::export_plugin!(skewer_openmp::register);
