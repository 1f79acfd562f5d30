//! The pass that applies plugins' lowerings, as a loadable plugin.

skewer_framework::export_plugin!(skewer_convert::register);
