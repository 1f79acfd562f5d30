//! The ssa dialect as a loadable plugin.

skewer_framework::export_plugin!(skewer_ssa::register);
