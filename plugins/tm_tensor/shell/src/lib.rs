//! The `tm_tensor` dialect as a loadable plugin.

skewer_framework::export_plugin!(skewer_tm_tensor::register);
