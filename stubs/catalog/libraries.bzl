"""The libraries that export the catalogue's functions, and the other paths by which programs include its headers."""

_ACL_RUNTIME = ["acl/acl_base_rt.h", "acl/acl_platform.h", "acl/acl_rt*.h"]

# NAME stands for libNAME.so. It exports the functions of its `headers`, and `needs` other libraries (DT_NEEDED).
# The first library that exports a function is its home.
LIBRARIES = {
    "ascend_hal": struct(headers = ["ascend_hal.h"], needs = []),
    "ra": struct(headers = ["hccp.h"], needs = []),
    "tsdclient": struct(headers = ["tsd/*"], needs = []),
    "opapi": struct(headers = ["aclnnop/*"], needs = []),
    "dcmi": struct(headers = ["dcmi_*.h"], needs = []),
    "runtime": struct(headers = ["rt_external*.h", "runtime/*"], needs = []),
    "acl_rt_impl": struct(headers = [], needs = []),
    "acl_rt": struct(headers = _ACL_RUNTIME, needs = ["runtime"]),
    "acl_tdt_queue": struct(headers = ["acl/acl_tdt_queue.h"], needs = ["acl_rt", "runtime"]),
    "acl_tdt_channel": struct(headers = ["acl/acl_tdt.h"], needs = ["acl_rt", "runtime"]),
    "ascend_dump": struct(headers = ["acl/acl_dump.h", "adump_*.h", "adx_*.h"], needs = ["runtime"]),
    "profapi": struct(headers = ["profiling/*"], needs = []),
    "msprofiler": struct(headers = ["acl/acl_prof.h"], needs = ["profapi"]),
    "hccl": struct(headers = ["hccl/*"], needs = ["acl_rt", "runtime"]),
    "p2p_transfer": struct(headers = ["p2p.h"], needs = ["acl_rt", "runtime"]),
    # Programs link only this for any acl* call, and look rt* up through its handle.
    "ascendcl": struct(headers = ["acl/*"], needs = ["acl_rt", "runtime"]),
}

# With our own calls, which are recorded and scripted like the vendor's. Their facade is linked into the core's library.
ALL_LIBRARIES = dict(LIBRARIES, fakenpu = struct(headers = ["fakenpu/*"], needs = []))

# A toolkit's users put several of its folders on the include path, and its versions move headers about. Here one
# folder serves them all: (a glob over our headers, the folder in which they also appear).
HEADER_ALIASES = [
    ("adump_*.h", "dump/"),
    ("adx_*.h", "dump/"),
    ("ascend_hal.h", "driver/"),
    ("rt_external*.h", "runtime/"),
    ("runtime/*.h", "runtime/runtime/"),
    ("runtime/*.h", "experiment/runtime/runtime/"),
    ("runtime/rts/*.h", "rts/"),
    ("runtime/rts/*.h", "runtime/runtime/rts/"),
    ("acl/error_codes/rt_error_codes.h", ""),
    ("profiling/*.h", ""),
    ("profiling/*.h", "toolchain/"),
]
