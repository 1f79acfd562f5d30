//! The lowering of tensors as a loadable plugin.

skewer_framework::export_plugin!(skewer_tensors::register);
