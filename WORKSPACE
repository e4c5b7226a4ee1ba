workspace(name = "fakenpu")

load("//tools/workspace:offline.bzl", "fakenpu_offline_stand_ins")

fakenpu_offline_stand_ins()

load("//tools/workspace:deps.bzl", "fakenpu_deps")

fakenpu_deps()
