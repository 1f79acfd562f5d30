//! The gomp dialect as a loadable plugin.

skewer_framework::export_plugin!(skewer_omp::register);
