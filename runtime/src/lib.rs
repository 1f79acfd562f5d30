//! A small OpenMP runtime with libgomp's ABI.
