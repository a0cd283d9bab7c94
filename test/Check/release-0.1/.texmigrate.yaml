version: 1
flags: [-Iinclude, -DUSE_CUDA]
exclude: [old/]
strategy: auto
textures:
  table: global
runtime: shim
global-memory: device
shim-dir: src/support
installed-shim: false
