//! The loop optimiser as a loadable plugin.

skewer_framework::export_plugin!(skewer_loops::register);
