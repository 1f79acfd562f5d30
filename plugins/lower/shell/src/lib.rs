//! The lowering to ssa as a loadable plugin.

skewer_framework::export_plugin!(skewer_lower::register);
