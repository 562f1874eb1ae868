# hwloc describes the machine's topology.  The function that is looked for came with version 2.0.
AC_DEFUN([TIMEM_HWLOC], [TIMEM_LIBRARY([hwloc], [HWLOC], [hwloc.h], [hwloc],
  [hwloc_topology_set_type_filter], [the topology cannot be described (it needs hwloc 2.0)])])
