//! The pipelines as a loadable plugin.

skewer_framework::export_plugin!(skewer_pipelines::register);
