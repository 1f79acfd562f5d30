//! The scalar passes as a loadable plugin.

skewer_framework::export_plugin!(skewer_sccp::register);
