//! The poly dialect as a loadable plugin.

skewer_framework::export_plugin!(skewer_poly::register);
