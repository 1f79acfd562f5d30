// As much of a plugin as the loader reads before it trusts one.
struct Versions {
  unsigned interface, mlir;
};
unsigned absent(void);

struct Versions skewerPluginVersions(void) { return (struct Versions){INTERFACE, MLIR}; }
